"""The two RBM classifiers against PyTorch and scikit-learn."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from torch.nn import functional

from benchmarks import torch_peers
from benchmarks.cases import Race, Runner, case
from benchmarks.data import digits, n_lit
from benchmarks.floor import matrix_products
from companion import PerClassRBMClassifier, RBMClassifier, gibbs
from companion.rbm_classifiers import fit_offsets

D, K, BATCH = 784, 10, 128

#: Hidden units and epochs, at each size.
WITH_LABELS = {"small": (20, 20), "book": (100, 3), "full": (500, 1)}
PER_CLASS = {"small": (10, 10), "book": (20, 3), "full": (20, 1)}

Predictor = Callable[[np.ndarray], np.ndarray]


def _accuracy(size: str, dtype: str) -> Callable[[Predictor], float]:
    X, y = digits(size, dtype, "test")
    return lambda predict: float(np.mean(predict(X) == y))


def _label_scores(x: torch.Tensor, *parameters: torch.Tensor) -> torch.Tensor:
    W, c, U, d = parameters
    shifted = functional.linear(x, W, c)[:, None] + U  # U is (K, H): long inner loops
    return functional.softplus(shifted).sum(dim=2) + d


def _label_predictor(*parameters: torch.Tensor) -> Predictor:
    def scores(X: torch.Tensor) -> torch.Tensor:
        # In chunks, which stay in cache and are quicker than one pass.
        return torch.cat([_label_scores(x, *parameters) for x in X.split(256)])

    return lambda X: torch_peers.predict(scores, X)


def _torch_label_rbm(X: np.ndarray, y: np.ndarray, H: int, n_epochs: int) -> Predictor:
    """Train the same model from the same kind of start, on centred inputs."""
    torch.manual_seed(0)
    centre = torch.from_numpy(X).mean(dim=0)
    start = [torch.randn(H, D) / math.sqrt(D), torch.full((H,), -min(4, math.log(H)))]
    start += [max(0.1, 10 / H) * torch.randn(K, H), torch.zeros(K)]
    W, c, U, d = (tensor.to(centre.dtype).requires_grad_() for tensor in start)
    torch_peers.train_adam(
        [{"params": [W], "weight_decay": 1e-5}, {"params": [c, U, d]}],
        lambda x, y: functional.cross_entropy(_label_scores(x - centre, W, c, U, d), y),
        (X, y),
        learning_rate=0.01,
        batch_size=BATCH,
        n_epochs=n_epochs,
    )
    return _label_predictor(W, c - W @ centre, U, d)


def _prediction_race(
    ours: Predictor, peer: Predictor, X: np.ndarray, y: np.ndarray, width: int
) -> Race:
    def accuracy(labels: np.ndarray) -> float:
        return float(np.mean(labels == y))

    return Race(
        ours=Runner(lambda: ours(X), accuracy),
        peers={"PyTorch": Runner(lambda: peer(X), accuracy)},
        measure="accuracy",
        tolerance=0.001,
        better="equal",
        floor=matrix_products(X.dtype.name, [(width, D, len(X))]),
    )


@case("classification RBM, fit")
def label_units_fit(size: str, dtype: str) -> Race:
    (X, y), (H, n_epochs) = digits(size, dtype), WITH_LABELS[size]
    model = RBMClassifier(H, n_epochs=n_epochs, random_state=0)
    accuracy = _accuracy(size, dtype)
    n_updates, n = round(n_epochs * len(X) / BATCH), n_lit(X)
    return Race(
        ours=Runner(lambda: model.fit(X, y).predict, accuracy),
        peers={
            "PyTorch": Runner(lambda: _torch_label_rbm(X, y, H, n_epochs), accuracy)
        },
        measure="accuracy",
        tolerance=0.005 if size == "full" else 0.03,
        floor=matrix_products(dtype, [(BATCH, n, H), (H, BATCH, n)], n_updates),
    )


@case("classification RBM, predict", kind="predict")
def label_units_predict(size: str, dtype: str) -> Race:
    (X, y), H = digits(size, dtype), WITH_LABELS[size][0]
    model = RBMClassifier(H, n_epochs=20, random_state=0).fit(X[:256], y[:256])
    if size == "full":
        X, y = digits(size, dtype, "test")
    arrays = model.W_, model.c_, model.U_.T.copy(), model.d_
    peer = _label_predictor(*map(torch.from_numpy, arrays))
    return _prediction_race(model.predict, peer, X, y, H)


def _peer_per_class(
    train: Callable[[np.ndarray], Any], X: np.ndarray, y: np.ndarray
) -> Predictor:
    """Train a peer's RBM on four fifths of each class, and fit offsets on the rest."""
    held_out = np.arange(len(X)) % 5 == 0
    rbms = [train(X[~held_out & (y == k)]) for k in range(K)]

    def scores(X: np.ndarray) -> np.ndarray:
        return -np.array([gibbs.free_energy(W, b, c, X) for W, b, c in rbms]).T

    beta, d = fit_offsets(scores(X[held_out]).astype(float), y[held_out])
    return lambda X: (beta * scores(X) + d).argmax(axis=1)


def _per_class(H: int, n_epochs: int, X: np.ndarray, y: np.ndarray) -> Any:
    return PerClassRBMClassifier(H, n_epochs=n_epochs, random_state=0).fit(X, y)


@case("one RBM per class, fit")
def per_class_fit(size: str, dtype: str) -> Race:
    (X, y), (H, n_epochs) = digits(size, dtype), PER_CLASS[size]
    accuracy = _accuracy(size, dtype)
    batch = min(100, len(X) * 4 // (5 * K))

    def with_sklearn(V: np.ndarray) -> list[np.ndarray]:
        rbm = BernoulliRBM(H, batch_size=batch, n_iter=n_epochs, random_state=0).fit(V)
        return [rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_]

    def with_torch(V: np.ndarray) -> list[np.ndarray]:
        torch.manual_seed(0)
        b = torch.from_numpy(V).mean(dim=0).logit(1e-3)
        W, c = 0.01 * torch.randn(H, D, dtype=b.dtype), b.new_zeros(H)
        for (v0,) in torch_peers.minibatches([V], 100, n_epochs):
            q0 = functional.linear(v0, W, c).sigmoid_()
            p = torch.addmm(b, torch.rand_like(q0).lt_(q0), W).sigmoid_()
            v1 = torch.rand_like(p).lt_(p)
            q1, step = functional.linear(v1, W, c).sigmoid_(), 0.3 / len(v0)
            W.addmm_(q0.T, v0, alpha=step).addmm_(q1.T, v1, alpha=-step)
            b.add_((v0 - v1).sum(dim=0), alpha=step)
            c.add_((q0 - q1).sum(dim=0), alpha=step)
        return [W.numpy(), b.numpy(), c.numpy()]

    n = sum(n_lit(X[y == k]) for k in range(K)) // K
    products = [(2 * batch, n, H), (batch, H, n), (H, 2 * batch, n)]
    return Race(
        ours=Runner(lambda: _per_class(H, n_epochs, X, y).predict, accuracy),
        peers={
            "scikit-learn": Runner(
                lambda: _peer_per_class(with_sklearn, X, y), accuracy
            ),
            "PyTorch": Runner(lambda: _peer_per_class(with_torch, X, y), accuracy),
        },
        measure="accuracy",
        tolerance=0.01 if size == "full" else 0.03,
        floor=matrix_products(dtype, products, round(0.8 * n_epochs * len(X) / batch)),
    )


@case("one RBM per class, predict", kind="predict")
def per_class_predict(size: str, dtype: str) -> Race:
    (X, y), H = digits(size, dtype), PER_CLASS[size][0]
    model = _per_class(H, 10, X[:256], y[:256])
    if size == "full":
        X, y = digits(size, dtype, "test")
    W, b, c = (
        torch.from_numpy(np.array([getattr(rbm, name) for rbm in model.rbms_]))
        for name in ("W_", "b_", "c_")
    )
    d = torch.from_numpy(model.offsets_).to(W.dtype)

    def scores(x: torch.Tensor) -> torch.Tensor:
        a = functional.linear(x, W.flatten(0, 1), c.flatten()).unflatten(1, (K, H))
        unnormalised = x @ b.T + functional.softplus(a).sum(dim=2)
        return model.inverse_temperature_ * unnormalised + d

    return _prediction_race(
        model.predict, lambda X: torch_peers.predict(scores, X), X, y, K * (H + 1)
    )
