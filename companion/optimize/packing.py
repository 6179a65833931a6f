"""Several parameter arrays as one flat vector, which is all an optimiser sees."""

from collections.abc import Sequence

import numpy as np

from ..functions import Array


def pack(arrays: Sequence[Array]) -> Array:
    """Copy arrays of any shapes, end to end, into one new vector."""
    return np.concatenate(arrays, axis=None)


def unpack(theta: Array, like: Sequence[Array]) -> list[Array]:
    """Undo `pack` without copying.

    Parameters
    ----------
    theta : ndarray of shape (n,)
    like : sequence of ndarray
        Arrays whose shapes to use; their sizes add up to n.

    Returns
    -------
    list of ndarray
        Views: a change to `theta` shows in them, and the reverse.

    Examples
    --------
    >>> parameters = [np.eye(2), np.zeros(3)]
    >>> W, d = unpack(pack(parameters) + 1, parameters)
    >>> d
    array([1., 1., 1.])
    """
    views, start = [], 0
    for array in like:
        views.append(theta[start : start + array.size].reshape(array.shape))
        start += array.size
    return views
