"""Summaries of a table's columns, and training without those that say nothing."""

from functools import lru_cache

import numpy as np

from .checks import check_finite
from .functions import Array

_LARGEST_COPY = 2**26  # bytes


def row_slices(n_rows: int, size: int) -> list[slice]:
    """Cut a table into runs of `size` rows; the last may be short."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def column_sums(X: Array) -> Array:
    """Return ``X.sum(axis=0)`` as a product, which is several times quicker."""
    return _ones(len(X), X.dtype) @ X


_ones = lru_cache(maxsize=8)(np.ones)  # making them takes as long as a small product


def column_ranges(X: Array) -> tuple[Array, Array]:
    """Return the least and the greatest value, (D,), in each column of X, (T, D).

    It also does the work of `check_finite`, and reads X from memory only once.
    """
    size = max(2**19 // X[0].nbytes, 16) if X.flags.c_contiguous else len(X)
    least, most = X[0].copy(), X[0].copy()
    for rows in row_slices(len(X), size):
        block = X[rows]
        if not block.min() >= least.max():  # pixels soon skip this, having been zero
            np.minimum(least, block.min(axis=0), out=least)
        np.maximum(most, block.max(axis=0), out=most)
    check_finite(np.array([least, most]))
    return least, most


def column_bulk(sample: Array, tail: int) -> tuple[Array, Array, Array, Array]:
    """Describe each column without its `tail` least and `tail` greatest values.

    Returns
    -------
    low, median, high, width : ndarray, shaped like one row of `sample`
        The width is infinite for a column that mostly holds one value, such as a
        rare pixel: its rare values are all that it has to say.
    """
    ordered, quarter = np.sort(sample, axis=0), len(sample) // 4
    low, median, high = ordered[[tail, len(sample) // 2, -1 - tail]]
    varies = ordered[quarter] < ordered[-1 - quarter]
    return low, median, high, np.where(varies, high - low, np.inf)


def is_small(X: Array) -> bool:
    """Return whether a fit may keep its own copy of X."""
    return X.nbytes < _LARGEST_COPY


def narrow(X: Array, is_useful: Array) -> tuple[Array, Array]:
    """Return the useful columns of X, (T, D), and their indices.

    The border of an image is often blank. A large X stays whole, to save a copy.
    Each row of the result is contiguous, without which ``take`` is very slow.
    """
    if is_useful.all() or not is_useful.any() or not is_small(X):
        return np.ascontiguousarray(X), np.arange(X.shape[1])
    kept = np.flatnonzero(is_useful)
    return X.take(kept, axis=1), kept


def widen(W: Array, kept: Array, D: int) -> Array:
    """Return weights of shape (H, D) that are W in the columns `kept`, else zero."""
    wide = np.zeros((len(W), D), W.dtype)
    wide[:, kept] = W
    return wide
