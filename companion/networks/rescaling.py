"""Inputs in any units, brought to those that the initial weights expect."""

import numpy as np

from ..columns import column_bulk, column_ranges, is_small, narrow
from ..functions import Array

_ALL = slice(None)


class Rescaled:
    """The examples ``(X - shift) * scale``, with a root mean square of about one.

    A feature's unit is its range: dividing by its standard deviation would magnify
    a pixel that is rarely lit. One common factor then sets the overall size. Wild
    values, such as a code for "missing", count in neither, and are clipped if they
    lie hundreds of times farther out than the rest.

    Parameters
    ----------
    X : ndarray of shape (T, D) or (T, M, N)
    centre : bool
        Whether to subtract the mean.
    compact : bool
        Whether features that never vary may be left out, which saves their work.

    Attributes
    ----------
    shift, scale : ndarray of shape (D,)
        The scale is zero for a feature that never varies.
    kept : ndarray of int
        The features that each example holds.

    Examples
    --------
    >>> Rescaled(np.array([[0.0, 1000, 7], [0.2, 3000, 7]] * 5))[:2].round(2)
    array([[-1.22, -1.22,  0.  ],
           [ 1.22,  1.22,  0.  ]])
    """

    def __init__(self, X: Array, centre: bool = True, compact: bool = False) -> None:
        self.dtype, self._X = X.dtype, np.ascontiguousarray(X).reshape(len(X), -1)
        least, most = column_ranges(self._X)
        few = X[:: len(X) // 64 + 1]
        _, median, _, widths = column_bulk(few, tail=round((len(few) - 1) / 20))
        median, spread = median.ravel(), _shared(widths)
        low = np.maximum(least, median - 5 * spread)
        high = np.minimum(most, median + 5 * spread)
        is_wild = (least < low).any() or (most > high).any()
        self._limits = (
            (median - 200 * spread, median + 200 * spread) if is_wild else None
        )

        ranges = high - low if centre else np.maximum(high, -low)
        unit = _shared(ranges.reshape(X.shape[1:]))
        varies = ranges > np.finfo(X.dtype).tiny ** 0.5
        self.scale = np.divide(1, unit, out=np.zeros_like(unit), where=varies)

        sample = self._X[:: len(X) // 512 + 1]  # enough for a mean and a size
        if is_wild:
            sample = sample.clip(low, high)
        self.shift = (centre * sample.mean(axis=0, dtype=float)).astype(X.dtype)
        size = float(np.linalg.norm(self._rescale(sample.copy()))) / sample.size**0.5
        self.scale /= max(size, len(X) ** -0.5)  # the sample may miss rare values
        # A large data set is rescaled a batch at a time, so it is never copied.
        self._is_done = is_small(X)
        rows, self.kept = narrow(self._X, varies | (not compact))
        if self._is_done:
            self._X = self._rescale(rows.copy() if rows is self._X else rows, self.kept)

    def __len__(self) -> int:
        return len(self._X)

    def __getitem__(self, rows: slice | Array) -> Array:
        if isinstance(rows, slice):
            batch = self._X[rows]
            return batch if self._is_done else self._rescale(batch.copy())
        batch = self._X.take(rows, axis=0)  # quicker than indexing
        return batch if self._is_done else self._rescale(batch)

    def _rescale(self, batch: Array, features: slice | Array = _ALL) -> Array:
        """Overwrite a batch that holds these features."""
        if self._limits:
            low, high = self._limits
            batch.clip(low[features], high[features], out=batch)
        batch -= self.shift[features]
        batch *= self.scale[features]
        return batch


def _shared(widths: Array) -> Array:
    """Flatten, giving a matrix entry the lesser of its row's and column's widest.

    So pixels share one unit, while the rows of a recording keep their own.
    """
    if widths.ndim > 1:
        widths = np.minimum(widths.max(0, keepdims=True), widths.max(1, keepdims=True))
    return widths.ravel()
