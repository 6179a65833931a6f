"""Classify with one RBM for each class."""

import warnings
from typing import Any

import numpy as np

from .. import partition
from ..base import TrainingWarning, make_generator, progress
from ..checks import (
    check_choice,
    check_integer,
    check_size,
)
from ..functions import Array, cross_entropy, softplus
from ..optimize import count_epochs, lbfgs
from ..rbm import RBM
from .inputs import UnitIntervalClassifier, is_binary


class PerClassRBMClassifier(UnitIntervalClassifier):
    r"""One RBM for each class, joined by Bayes' theorem.

    Class k scores :math:`z_k = -\beta F_k(x) + d_k`. Bayes' theorem itself has
    :math:`\beta = 1` and :math:`d_k = \ln p(k) - \ln Z_k`: the partition functions
    differ, so they do not cancel. Inputs must lie in [0, 1]. See :ref:`ch-class-rbm`.

    Parameters
    ----------
    n_hidden : int
        H, the number of hidden units in each RBM.
    offsets : {"fitted", "exact", "ais"}
        Fit d and :math:`\beta` to the labels of a fifth of the examples, which
        the RBMs never see; or use Bayes' theorem, with each :math:`Z_k` summed exactly
        or estimated by annealing. These two need binary data.
    method, k, learning_rate, batch_size
        As in `RBM`.
    n_epochs : int, optional
        By default 20, or enough for 1,000 updates of each RBM if that is more.
    random_state : int, Generator or None
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    rbms_ : list of K RBM
        In the order of `classes_`.
    offsets_ : ndarray of shape (K,)
        d, in float64.
    inverse_temperature_ : float
        :math:`\beta`.
    history_ : list of K lists of float
        The `history_` of each RBM.
    n_parameters_ : int

    Examples
    --------
    >>> X, y = [[1, 1, 0, 0], [0, 0, 1, 1]] * 5, ["left", "right"] * 5
    >>> model = PerClassRBMClassifier(2, offsets="exact", random_state=0).fit(X, y)
    >>> model.predict([[1, 0, 0, 0]]).tolist()
    ['left']
    """

    def __init__(
        self,
        n_hidden: int = 20,
        *,
        offsets: str = "fitted",
        method: str = "cd",
        k: int = 1,
        learning_rate: float = 0.3,
        batch_size: int = 100,
        n_epochs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.offsets = offsets
        self.method = method
        self.k = k
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_epochs = n_epochs
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, X: Array, labels: Array) -> float | None:
        X = X.reshape(len(X), -1)
        self._check_offsets(X)
        rng = make_generator(self.random_state)
        self.rbms_, held_out = [], []
        with progress(self.verbose, len(self.classes_), "error") as advance:
            for k in range(len(self.classes_)):
                members = np.flatnonzero(labels == k)
                if self.offsets == "fitted":
                    # A class of under five lends an example without giving it up.
                    members, n_held = rng.permutation(members), len(members) // 5
                    held_out.append(members[: max(n_held, 1)])
                    members = members[n_held:]
                self.rbms_.append(self._fit_rbm(X[members], rng))
                if advance:
                    advance(self.rbms_[-1].history_[-1])
        self.history_ = [rbm.history_ for rbm in self.rbms_]
        self.n_parameters_ = sum(rbm.n_parameters_ + 1 for rbm in self.rbms_)

        if self.offsets == "fitted":
            self.n_parameters_ += 1
            rows = np.concatenate(held_out)
        else:
            rows = rng.permutation(len(X))[:1000]  # enough to see if it has learnt
        scores = np.concatenate(
            [
                -self._free_energies(X[chunk])
                for chunk in np.array_split(rows, len(rows) // self._chunk_size + 1)
            ],
            dtype=np.float64,
        )
        if self.offsets == "fitted":
            beta, d = fit_offsets(scores, labels[rows])
        else:
            priors = np.bincount(labels) / len(labels)
            beta, d = 1.0, np.log(priors) - self._log_partitions(rng)
        self.inverse_temperature_, self.offsets_ = beta, d
        return cross_entropy(beta * scores + d, labels[rows])[0]

    def _check_offsets(self, X: Array) -> None:
        """Refuse, before any training, offsets that could not be had after it."""
        check_choice(self.offsets, "offsets", ["fitted", "exact", "ais"])
        shape = check_integer(self.n_hidden, "n_hidden"), X.shape[1]
        if self.offsets == "exact":
            check_size(
                partition.count_factors(np.broadcast_to(0, shape)),
                partition.MAX_FACTORS,
                "Each class's exact ln Z",
                'Use fewer hidden units, or offsets="fitted" or "ais".',
            )
        if self.offsets != "fitted" and not is_binary(X):
            raise ValueError(
                f"offsets={self.offsets!r} compares probabilities, which only zeros "
                'and ones have. Binarise X, as in X > 0.5, or use offsets="fitted".'
            )

    def _fit_rbm(self, X: Array, rng: np.random.Generator) -> RBM:
        batch_size, n_epochs = self.batch_size, self.n_epochs
        if n_epochs is None:
            check_integer(batch_size, "batch_size")
            n_epochs = count_epochs(len(X), batch_size, 20, min_updates=1000)
        rbm = RBM(
            self.n_hidden,
            method=self.method,
            k=self.k,
            learning_rate=self.learning_rate,
            batch_size=batch_size,
            n_epochs=n_epochs,
            random_state=int(rng.integers(2**31)),
        )
        with warnings.catch_warnings():
            # A class that its mean describes well is no failure: fit judges the
            # classifier as a whole.
            warnings.simplefilter("ignore", TrainingWarning)
            return rbm.fit(X.reshape(-1, *self.input_shape_))

    def _log_partitions(self, rng: np.random.Generator) -> Array:
        if self.offsets == "exact":
            return np.array([rbm.log_partition() for rbm in self.rbms_])
        estimates = [rbm.estimate_log_partition(random_state=rng) for rbm in self.rbms_]
        reliable = np.array([estimate.reliable for estimate in estimates])
        if not reliable.all():
            warnings.warn(
                f"The estimates of ln Z for classes {self.classes_[~reliable].tolist()}"
                ' are not reliable; offsets="fitted" does not need them.',
                TrainingWarning,
                stacklevel=4,
            )
        return np.array([estimate.value for estimate in estimates])

    def _free_energies(self, X: Array) -> Array:
        """Return every class's free energy, (T, K), from one pass over the data."""
        K = len(self.rbms_)
        weights = [rbm.b_[None] for rbm in self.rbms_] + [rbm.W_ for rbm in self.rbms_]
        products = np.concatenate(weights, dtype=X.dtype) @ X.T
        a = products[K:].reshape(K, -1, len(X))
        a += np.array([rbm.c_ for rbm in self.rbms_])[:, :, None]
        return -(products[:K] + softplus(a).sum(axis=1)).T

    def _scores(self, X: Array) -> Array:
        energies = self._free_energies(X.reshape(len(X), -1))
        return self.offsets_.astype(X.dtype) - self.inverse_temperature_ * energies


def fit_offsets(scores: Array, labels: Array) -> tuple[float, Array]:
    r"""Fit the K + 1 numbers of the softmax regression :math:`\beta s_k + d_k`.

    Parameters
    ----------
    scores : ndarray of shape (T, K)
        Each class's score, known up to a constant of its own.
    labels : ndarray of int, shape (T,)

    Returns
    -------
    beta : float
        Not negative. A slight penalty keeps it finite on separable examples.
    d : ndarray of shape (K,)
    """
    means = scores.mean(axis=0)
    centred = scores - means
    centred -= centred.mean(axis=1, keepdims=True)  # no effect on a softmax
    spread = float(centred.std()) + 1e-9
    centred /= spread

    def objective(theta: Array) -> tuple[float, Array]:
        loss, delta = cross_entropy(theta[0] * centred + theta[1:], labels)
        slope = np.sum(delta * centred) + 1e-4 * theta[0]
        return loss + 0.5e-4 * theta[0] ** 2, np.r_[slope, delta.sum(axis=0)]

    lower = np.r_[0, np.full_like(means, -np.inf)]
    theta = lbfgs(objective, np.r_[1, np.zeros_like(means)], lower=lower).theta
    beta = float(theta[0]) / spread
    return beta, theta[1:] - beta * means
