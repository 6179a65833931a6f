"""Logistic and softmax regression."""

import warnings

import numpy as np

from .base import Classifier, TrainingWarning, progress
from .checks import check_choice, check_integer, check_number
from .columns import column_ranges, is_small, narrow, widen
from .functions import Array
from .linear_loss import BLOCK_SIZE, LinearLoss, outlier_limits
from .optimize import Solution, lbfgs, pack, unpack
from .optimize.whitening import INTERCEPT_SCALE, Whitening


def automatic_alpha(X: Array, *, per_feature: bool = False) -> float | Array:
    """Return a ridge strength that suits the units and the number of examples.

    Read as a Gaussian prior on the weights, it expects scores with a standard
    deviation of about three, whatever the scale of the data.

    Parameters
    ----------
    X : ndarray of shape (T, D)
    per_feature : bool
        Whether each feature has a unit of its own, as in a table.

    Returns
    -------
    float, or ndarray of shape (D,) if `per_feature`
    """
    least, most = column_ranges(X)
    unit = (most - least).astype(float)
    varies = unit > 0
    if not varies.any():
        return 1.0
    typical = float(np.median(unit[varies]))
    unit[~varies] = typical
    sample = X[:: 1 + len(X) // 1000]
    total_variance = max(float(np.sum(sample.var(axis=0) / unit**2)), 1 / len(X))
    strength = total_variance / (9 * len(X))
    if not per_feature:
        return typical**2 * strength
    low, high = outlier_limits(sample, 2)  # lest one wild value silence its column
    return np.minimum(unit, high - low) ** 2 * strength


class LinearScores(Classifier):
    """A classifier whose scores are linear in X, however its weights are learnt."""

    alpha: float | str
    fit_intercept: bool
    tol: float
    max_iter: int
    verbose: bool

    def _check_settings(self) -> None:
        if isinstance(self.alpha, str):
            check_choice(self.alpha, "alpha", ["auto"])
        else:
            check_number(self.alpha, "alpha")
        check_choice(self.fit_intercept, "fit_intercept", [True, False])
        check_number(self.tol, "tol")
        check_integer(self.max_iter, "max_iter")

    def _record(self, solution: Solution) -> None:
        self.history_ = np.array(solution.history)
        self.n_iter_ = len(solution.history) - 1
        if not solution.converged:
            warnings.warn(
                f"The objective was still falling after max_iter={self.max_iter} "
                "iterations; raise max_iter or alpha.",
                TrainingWarning,
                stacklevel=4,
            )

    def _store(self, W: Array, d: Array, centre: Array) -> None:
        """Keep the weights, and the intercept that suits data not centred."""
        self.coef_ = W
        shift = W.reshape(len(W), -1) @ centre.astype(float)
        self.intercept_ = (d - shift).astype(W.dtype)

    @property
    def _chunk_size(self) -> int:  # type: ignore[override]
        return max(BLOCK_SIZE // self.n_features_in_, 32)

    def _scores(self, X: Array) -> Array:
        W = self.coef_.reshape(len(self.coef_), -1)
        scores = X.reshape(len(X), -1) @ np.ascontiguousarray(W.T, X.dtype)
        scores += self.intercept_
        return scores


class LinearClassifier(LinearScores):
    r"""Logistic regression (two classes) or softmax regression (more).

    Class k scores :math:`z_k = \langle \mathbf{W}_k, \mathbf{X} \rangle + d_k`,
    and `fit` minimises the mean cross-entropy plus
    :math:`\frac{\alpha}{2} \sum_k \lVert \mathbf{W}_k \rVert^2`.
    See :ref:`ch-logistic` and :ref:`ch-fitting`.

    Parameters
    ----------
    alpha : float or "auto"
        Strength of the penalty. "auto" follows the scale of the data and falls
        as 1/T. For a table, of shape (T, D), it gives each column its own
        strength, so that the columns' units do not matter.
    fit_intercept : bool
        Whether to learn the offsets d, which are not penalised.
    tol : float
        Stop once no entry of the gradient exceeds this, in coordinates that do
        not depend on the units of X.
    max_iter : int
        Most L-BFGS steps; running out gives a `TrainingWarning`.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    coef_ : ndarray of shape (1 or K, D) or (1 or K, M, N)
        With two classes, class 0's score is pinned at zero.
    intercept_ : ndarray of shape (1,) or (K,)
    classes_ : ndarray of shape (K,)
    alpha_ : float or ndarray of shape (D,)
        The strength used.
    history_ : ndarray
        The objective at the start and after each step.
    n_iter_ : int
        The number of steps taken.
    n_parameters_ : int
        The number of weights and offsets.

    Examples
    --------
    >>> model = LinearClassifier().fit([[0], [1], [3], [4]], ["a", "a", "b", "b"])
    >>> model.predict([[0.5], [5]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        alpha: float | str = "auto",
        *,
        fit_intercept: bool = True,
        tol: float = 1e-5,
        max_iter: int = 2000,
        verbose: bool = False,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    def _fit(self, X: Array, labels: Array) -> float:
        self._check_settings()
        rows = X.reshape(len(X), -1)
        if isinstance(self.alpha, str):
            self.alpha_ = automatic_alpha(rows, per_feature=X.ndim == 2)
        else:
            self.alpha_ = float(self.alpha)
        kept = np.arange(rows.shape[1])
        if is_small(X):  # a feature that is always zero keeps a weight of zero
            rows, kept = narrow(rows, np.asarray(rows.any(axis=0)))
        ridge = self.alpha_ if isinstance(self.alpha_, float) else self.alpha_[kept]
        loss = LinearLoss(rows, labels, bool(self.fit_intercept))
        whitening, alpha = Whitening(loss.sample, ridge), np.asarray(ridge, X.dtype)
        K, D = len(loss.prior), rows.shape[1]
        start = [np.zeros((K, D), X.dtype), loss.prior / INTERCEPT_SCALE]

        def objective(theta: Array) -> tuple[float, Array]:
            U, d = unpack(theta, start)
            W = whitening.weights(U)
            value, G, g = loss(W, d * INTERCEPT_SCALE)
            pull = alpha * W
            value += float(np.vdot(pull, W)) / 2
            return value, pack([whitening.gradient(G + pull), g * INTERCEPT_SCALE])

        with progress(self.verbose, None, "objective") as callback:
            solution = lbfgs(
                objective,
                pack(start),
                tol=self.tol,
                max_steps=self.max_iter,
                callback=callback,
            )
        self._record(solution)
        U, d = unpack(solution.theta, start)
        W = whitening.weights(U)
        self._store(W, d * INTERCEPT_SCALE, loss.centre)
        self.coef_ = widen(W, kept, X[0].size).reshape(K, *X.shape[1:])
        self.n_parameters_ = K * (X[0].size + bool(self.fit_intercept))
        return self.history_[-1] - float(np.vdot(alpha * W, W)) / 2
