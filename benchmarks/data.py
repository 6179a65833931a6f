"""The digits that every family is timed on."""

from functools import cache

import numpy as np

from companion.studies.image_splits import LOADERS

N_EXAMPLES = {"small": 256, "book": 2560, "full": 60_000}

#: Which images stand for the digits. Choose before preparing any case.
images = "mnist"


@cache
def _load(split: str, full: bool) -> tuple[np.ndarray, np.ndarray]:
    X, y = LOADERS[images](split, full=full)
    order = np.random.default_rng(0).permutation(len(X))
    return X[order].reshape(len(X), -1), y[order].astype(np.int64)


def digits(
    size: str, dtype: str, split: str = "train", *, binary: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return MNIST digits as flat rows in [0, 1], with their labels.

    Parameters
    ----------
    size : {"small", "book", "full"}
        256 or 2,560 bundled training digits, or all 60,000.
    dtype : {"float32", "float64"}
    split : {"train", "test"}
        The test split, bundled or full, is returned whole.
    binary : bool
        Threshold the pixels at one half.

    Returns
    -------
    X : ndarray of shape (T, 784)
    y : ndarray of shape (T,)
    """
    X, y = _load(split, size == "full")
    if split == "train":
        X, y = X[: N_EXAMPLES[size]], y[: N_EXAMPLES[size]]
    return (X > 0.5 if binary else X).astype(dtype), y


def n_lit(X: np.ndarray) -> int:
    """Count the pixels that are not always zero: only they need any work."""
    return int(np.count_nonzero(X.any(axis=0)))
