"""The cross-entropy of linear scores, which linear and bilinear models share."""

import numpy as np

from .columns import column_bulk, column_sums, row_slices
from .functions import Array, cross_entropy

#: Products with this many entries of X at a time stay in cache: twice as fast.
BLOCK_SIZE = 100_000

#: This many bytes stay in the outer cache between the two products of a step.
_CHUNK_BYTES = 2**23


def outlier_limits(sample: Array, reach: float) -> tuple[Array, Array]:
    """Return bounds for each column, `reach` times its usual spread beyond its bulk.

    Parameters
    ----------
    sample : ndarray of shape (n, D)

    Returns
    -------
    low, high : ndarray of shape (D,)
        Infinite for a column that mostly holds one value, such as a rare pixel.
    """
    tail = min(1 + len(sample) // 50, len(sample) // 4)
    low, _, high, width = column_bulk(sample, tail)
    return low - reach * width, high + reach * width


class LinearLoss:
    r"""Mean cross-entropy of :math:`\mathbf{W}(\mathbf{x} - \mathbf{m}) + \mathbf{d}`.

    Any centre m gives the same model, since d can absorb it. One near the mean
    uncouples d from W, so that descent takes far fewer steps.

    Parameters
    ----------
    X : ndarray of shape (T, D)
    labels : ndarray of int, shape (T,)
        Classes from 0 to K - 1, all present.
    fit_intercept : bool
        If false, m is zero and so is the gradient in d.

    Attributes
    ----------
    centre : ndarray of shape (D,)
    sample : ndarray of shape (n, D)
        Up to a thousand centred examples.
    prior : ndarray of shape (1,) or (K,)
        The best d when W is zero. Two classes need one score only.
    """

    def __init__(self, X: Array, labels: Array, fit_intercept: bool) -> None:
        T, D = X.shape
        self.labels, self.fit_intercept = labels, fit_intercept
        # The dearer a step, the more it pays to know the data well and take fewer.
        n = min(T, max(T // 10, 256), 1024)
        sample = X[np.linspace(0, T - 1, n).astype(int)]
        # One wild value must not set the centre or the units of the whole fit.
        sample = sample.clip(*outlier_limits(sample[:: 1 + len(sample) // 32], 300))
        low, high = sample.min(axis=0), sample.max(axis=0)
        mean = sample.mean(axis=0, dtype=float).clip(low, high)  # exact if constant
        self.centre = (mean * fit_intercept).astype(X.dtype)
        self.sample = sample - self.centre

        # Subtracting W m from the scores saves a copy of X, but a large offset
        # would drown the signal in rounding.
        self._shift = self.centre
        if (np.abs(self.centre) > 4 * (high - low)).any():
            X, self._shift = X - self.centre, np.zeros_like(self.centre)
        self._X = np.ascontiguousarray(X)

        logs = np.log(np.bincount(labels))
        prior = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()
        self.prior = (prior * fit_intercept).astype(X.dtype)
        self._chunks = row_slices(T, max(_CHUNK_BYTES // X[0].nbytes, 32))
        # A product with one vector copies nothing, so it gains nothing from blocks.
        self._block_rows = max(BLOCK_SIZE // D, 32) if len(prior) > 1 else T

    def __call__(self, W: Array, d: Array) -> tuple[float, Array, Array]:
        """Return the loss and its gradients in W (K, D) and in d (K,)."""
        columns = np.ascontiguousarray(W.T)  # BLAS is quickest with this layout
        offsets, loss = d - W @ self._shift, 0.0
        G, total_error = np.zeros(W.shape, W.dtype), np.zeros(len(W), W.dtype)
        for chunk in self._chunks:
            X = self._X[chunk]
            blocks = row_slices(len(X), self._block_rows)
            share = len(X) / len(self._X)
            scores = np.empty((len(X), len(W)), W.dtype)
            for block in blocks:
                np.matmul(X[block], columns, out=scores[block])
            scores = np.asfortranarray(scores)  # and the softmax with this one
            scores += offsets
            mean, errors = cross_entropy(scores, self.labels[chunk])
            errors *= share
            loss += mean * share
            total_error += column_sums(errors)
            for block in reversed(blocks):  # the last ones are in the inner cache
                G += errors[block].T @ X[block]
        G -= total_error[:, None] * self._shift
        return loss, G, total_error * self.fit_intercept
