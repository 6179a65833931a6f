"""What both RBM classifiers ask of their data."""

from typing import Any

import numpy as np

from ..base import Classifier
from ..checks import check_unit_interval
from ..functions import Array


class UnitIntervalClassifier(Classifier):
    """A classifier whose inputs are the states or the means of binary units."""

    def _check_values(self, X: Array, name: str = "X") -> None:
        check_unit_interval(X, name)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


def is_binary(X: Array) -> bool:
    """Return whether every entry is zero or one."""
    return np.count_nonzero(X) == np.count_nonzero(X == 1)
