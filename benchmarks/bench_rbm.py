"""The RBM: training, features, sampling, and exact and annealed ln Z."""

import warnings
from functools import cache

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from torch.nn.functional import softplus

from benchmarks.cases import Race, Runner, case
from benchmarks.data import digits, n_lit
from benchmarks.floor import matrix_products
from benchmarks.torch_peers import minibatches
from companion import RBM, TrainingWarning, annealing, gibbs

N_HIDDEN = {"small": 16, "book": 100, "full": 500}
BATCH, RATE = 100, 0.02


def _pseudo_likelihood(parameters: list[np.ndarray], V: np.ndarray) -> float:
    """Mean ln p(one pixel | the others), over a fixed choice of pixels, times D."""
    flipped, where = V.copy(), (np.arange(len(V)), np.arange(len(V)) * 11 % 784)
    flipped[where] = 1 - flipped[where]
    W, b, c = parameters
    gap = gibbs.free_energy(W, b, c, V) - gibbs.free_energy(W, b, c, flipped)
    return -784 * float(np.logaddexp(0, gap).mean())


def _draw(probabilities: torch.Tensor) -> torch.Tensor:
    """Quicker than torch.bernoulli."""
    return torch.rand_like(probabilities).lt_(probabilities)


@cache
def _trained(n_hidden: int) -> RBM:
    V, _ = digits("book", "float32", binary=True)
    return RBM(n_hidden, k=1, n_epochs=4, random_state=0).fit(V)


def _model(n_hidden: int, dtype: str) -> tuple[RBM, list[torch.Tensor]]:
    """One trained model, as ours and as PyTorch's tensors W, b and c."""
    rbm = _trained(n_hidden)
    parameters = [array.astype(dtype) for array in (rbm.W_, rbm.b_, rbm.c_)]
    return RBM.from_parameters(*parameters), list(map(torch.from_numpy, parameters))


def _as_scikit_learn(rbm: RBM) -> BernoulliRBM:
    peer = BernoulliRBM(len(rbm.c_), random_state=0)
    peer.components_, peer.n_features_in_ = rbm.W_, len(rbm.b_)
    peer.intercept_visible_, peer.intercept_hidden_ = rbm.b_, rbm.c_
    return peer


@case("RBM, PCD-1")
def pcd(size: str, dtype: str) -> Race:
    """The same updates for all: 10 epochs, 2 epochs, or one of 10,000 digits."""
    V = digits(size, dtype, binary=True)[0][:10_000]
    held_out, _ = digits(size, dtype, "test", binary=True)
    H, n_epochs = N_HIDDEN[size], {"small": 10, "book": 2, "full": 1}[size]

    def ours() -> list[np.ndarray]:
        rbm = RBM(H, k=1, learning_rate=RATE, n_epochs=n_epochs, random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TrainingWarning)  # the run is that short
            rbm.set_params(schedule="constant").fit(V)
        return [rbm.W_, rbm.b_, rbm.c_]

    def scikit_learn() -> list[np.ndarray]:
        peer = BernoulliRBM(
            H, learning_rate=RATE, batch_size=BATCH, n_iter=n_epochs, random_state=0
        ).fit(V)
        return [peer.components_, peer.intercept_visible_, peer.intercept_hidden_]

    def pytorch() -> list[np.ndarray]:
        torch.manual_seed(0)
        b = torch.from_numpy(V).mean(dim=0).logit(eps=1e-4)
        W, c = 0.01 * torch.randn(H, 784, dtype=b.dtype), b.new_zeros(H)
        q1 = b.new_zeros(BATCH, H)
        for (v0,) in minibatches([V], BATCH, n_epochs):
            q0 = torch.addmm(c, v0, W.T).sigmoid_()
            v1 = _draw(torch.addmm(b, _draw(q1), W).sigmoid_())
            q1 = torch.addmm(c, v1, W.T).sigmoid_()
            W.addmm_(q0.T, v0, alpha=RATE / len(v0))
            W.addmm_(q1.T, v1, alpha=-RATE / BATCH)
            b.add_(v0.mean(dim=0) - v1.mean(dim=0), alpha=RATE)
            c.add_(q0.mean(dim=0) - q1.mean(dim=0), alpha=RATE)
        return [W.numpy(), b.numpy(), c.numpy()]

    def quality(parameters: list[np.ndarray]) -> float:
        return _pseudo_likelihood(parameters, held_out)

    D = n_lit(V)
    products = [(2 * BATCH, D, H), (BATCH, H, D), (H, 2 * BATCH, D)]
    return Race(
        ours=Runner(ours, quality),
        peers={
            "scikit-learn": Runner(scikit_learn, quality),
            "PyTorch": Runner(pytorch, quality),
        },
        measure="log pseudo-likelihood",
        tolerance=5,
        floor=matrix_products(dtype, products, n_epochs * len(V) // BATCH),
    )


@case("RBM, transform", kind="predict")
def transform(size: str, dtype: str) -> Race:
    V = digits(size, dtype, binary=True)[0][:10_000]
    rbm, (W, _, c) = _model(N_HIDDEN[size], dtype)
    peer = _as_scikit_learn(rbm)

    def pytorch() -> np.ndarray:
        return torch.addmm(c, torch.from_numpy(V), W.T).sigmoid_().numpy()

    return Race(
        ours=Runner(lambda: rbm.transform(V), np.mean),
        peers={
            "scikit-learn": Runner(lambda: peer.transform(V), np.mean),
            "PyTorch": Runner(pytorch, np.mean),
        },
        measure="mean feature",
        tolerance=1e-4,
        better="equal",
        floor=matrix_products(dtype, [(len(V), 784, len(c))]),
    )


@case("RBM, 30 Gibbs steps of 100 chains", kind="other")
def sampling(size: str, dtype: str) -> Race:
    start, n_steps = digits("small", dtype, binary=True)[0][:100], 30
    rbm, (W, b, c) = _model(N_HIDDEN[size], dtype)

    def scikit_learn() -> np.ndarray:
        peer, V = _as_scikit_learn(rbm), start
        for _ in range(n_steps):
            V = peer.gibbs(V.astype(dtype))
        return V

    def pytorch() -> np.ndarray:
        torch.manual_seed(0)
        V = torch.from_numpy(start)
        for _ in range(n_steps):
            hidden = _draw(torch.addmm(c, V, W.T).sigmoid_())
            V = _draw(torch.addmm(b, hidden, W).sigmoid_())
        return V.numpy()

    def ours() -> np.ndarray:
        return rbm.sample(start=start, n_steps=n_steps, random_state=0)

    products = [(100, 784, len(c)), (100, len(c), 784)]
    return Race(
        ours=Runner(ours, np.mean),
        peers={
            "scikit-learn": Runner(scikit_learn, np.mean),
            "PyTorch": Runner(pytorch, np.mean),
        },
        measure="share of ink",
        tolerance=0.02,
        better="equal",
        floor=matrix_products(dtype, products, n_steps),
    )


@case("RBM, exact ln Z", kind="other", target=10, dtypes=["float64"])
def exact(size: str, dtype: str) -> Race:
    H = {"small": 12, "book": 16, "full": 18}[size]
    rbm, (W, b, c) = _model(H, dtype)

    def pytorch() -> float:
        totals = []
        for numbers in torch.arange(2**H).split(128):
            hidden = (numbers[:, None] >> torch.arange(H) & 1).double()
            terms = hidden @ c + softplus(torch.addmm(b, hidden, W)).sum(dim=1)
            totals.append(terms.logsumexp(0))
        return float(torch.stack(totals).logsumexp(0))

    return Race(
        ours=Runner(rbm.log_partition, float),
        peers={"PyTorch": Runner(pytorch, float)},
        measure="ln Z",
        tolerance=1e-6,
        better="equal",
    )


@case("RBM, 60 AIS steps of 100 chains", kind="other")
def ais(size: str, dtype: str) -> Race:
    """Both sides anneal from the same independent pixels, with no search for modes."""
    rbm, (W, b, c) = _model(N_HIDDEN[size], dtype)
    means = 0.98 * digits("book", dtype, binary=True)[0].mean(axis=0) + 0.01
    n_steps = 60

    def ours() -> np.ndarray:
        rng, base = np.random.default_rng(0), (means[None], np.ones(1))
        return annealing.anneal(rbm.W_, rbm.b_, rbm.c_, *base, n_steps, 100, rng)

    def pytorch() -> np.ndarray:
        torch.manual_seed(0)
        base = torch.from_numpy(means).logit()
        V = _draw(base.sigmoid().repeat(100, 1))
        log_weights = (softplus(base).sum() + len(c) * np.log(2)).double().repeat(100)
        for step in range(n_steps):
            a, beta = torch.addmm(c, V, W.T), (step + 1) / n_steps
            hidden = _draw((step / n_steps * a).sigmoid_())
            log_weights += ((hidden * a).sum(dim=1) + V @ (b - base)) / n_steps
            V = _draw(torch.addmm(base.lerp(b, beta), hidden, W, alpha=beta).sigmoid_())
        return log_weights.numpy()

    products = [(100, 784, len(c)), (100, len(c), 784)]
    return Race(
        ours=Runner(ours, np.mean),
        peers={"PyTorch": Runner(pytorch, np.mean)},
        measure="mean log-weight",
        tolerance=2,
        better="equal",
        floor=matrix_products(dtype, products, n_steps),
    )
