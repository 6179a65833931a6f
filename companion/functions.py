"""The logistic family and the cross-entropy, written so that nothing overflows.

Every function keeps the precision and the memory order of its argument.
Sums over a few classes are much faster when each class is contiguous, so
models pass their scores as ``(W @ X.T).T``.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def exp_limit(a: Array) -> int:
    """Return a bound, for the precision of `a`, soon after which exp overflows."""
    return 80 if a.dtype == np.float32 else 700


def sigmoid(a: Array | float, out: Array | None = None) -> Array:
    r"""Logistic function :math:`\sigma(a) = 1 / (1 + e^{-a})`, entry by entry.

    Parameters
    ----------
    a : ndarray of any shape
    out : ndarray shaped like `a`, optional
        Where to write the result; it may be `a` itself.

    Returns
    -------
    ndarray, shaped like `a`
        Never exactly zero, so its logarithm is finite.

    Examples
    --------
    >>> sigmoid(np.array([0.0, np.log(3)]))
    array([0.5 , 0.75])
    """
    work = np.asarray(np.multiply(a, -1.0, out=out))
    limit = exp_limit(work)
    np.exp(work.clip(-limit, limit, out=work), out=work)
    work += 1
    return np.divide(1, work, out=work)[()]


def softplus(a: Array | float) -> Array:
    r"""Smooth ramp :math:`\ln(1 + e^a)`, entry by entry.

    Parameters
    ----------
    a : ndarray of any shape

    Returns
    -------
    ndarray, shaped like `a`
    """
    return np.maximum(a, 0) + np.log1p(np.exp(-np.abs(a)))


def log_sigmoid(a: Array | float) -> Array:
    r"""Softminus :math:`\rho(a) = \ln \sigma(a)`, entry by entry.

    Parameters
    ----------
    a : ndarray of any shape

    Returns
    -------
    ndarray, shaped like `a`
    """
    return np.minimum(a, 0) - np.log1p(np.exp(-np.abs(a)))


def logsumexp(z: Array, axis: int | None = -1) -> Array:
    r"""Smooth maximum :math:`\ln \sum_k e^{z_k}` along one axis.

    Parameters
    ----------
    z : ndarray
        May hold ``-inf``, if each sum has at least one finite term.
    axis : int or None
        The axis to sum over; None sums over everything.

    Returns
    -------
    ndarray, shaped like `z` without `axis`
    """
    largest = np.max(z, axis=axis, keepdims=True)
    return np.log(np.exp(z - largest).sum(axis=axis)) + largest.squeeze(axis)


def softmax(z: Array, axis: int = -1) -> Array:
    r"""Probabilities :math:`e^{z_k} / \sum_j e^{z_j}` along one axis.

    Parameters
    ----------
    z : ndarray
        Scores.
    axis : int
        The axis that runs over the classes.

    Returns
    -------
    ndarray, shaped like `z`
    """
    weights = np.exp(z - np.max(z, axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def cross_entropy(scores: Array, labels: Array) -> tuple[float, Array]:
    r"""Mean of :math:`-\ln p_{t, y_t}` and its gradient in the scores.

    See :ref:`ch-logistic`.

    Parameters
    ----------
    scores : ndarray of shape (T, K) or (T, 1)
        A single column is the score of class 1, with class 0's pinned at zero.
    labels : ndarray of int, shape (T,)
        Classes, counted from zero.

    Returns
    -------
    loss : float
    gradient : ndarray, shaped like `scores`
        The errors :math:`\mathbf{p}_t - \mathbf{y}_t`, divided by T.
    """
    T, K = scores.shape
    if K == 1:
        sign = np.where(labels, -1, 1).astype(scores.dtype)[:, None]
        losses = softplus(sign * scores)  # of the wrong class's score
        wrong = -np.expm1(-losses)  # and that class's probability
        return float(losses.sum()) / T, wrong * sign / T

    shifted = scores - scores.max(axis=1, keepdims=True)
    gradient = np.exp(shifted)
    total = gradient.sum(axis=1, keepdims=True)
    true_class = np.arange(T), labels
    loss = float(np.log(total).sum() - shifted[true_class].sum()) / T
    gradient /= total * T
    gradient[true_class] -= 1 / T
    return loss, gradient
