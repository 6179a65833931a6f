"""Column summaries against NumPy's own, and the dropping of idle columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from companion import columns

TALL = np.random.default_rng(0).normal(size=(5000, 60))  # several blocks


@pytest.mark.parametrize("X", [TALL, TALL.T, TALL[:1], TALL[::3, ::2].astype("f4")])
def test_sums_and_ranges(X):
    sums = columns.column_sums(X)
    assert sums.dtype == X.dtype
    assert_allclose(sums, X.sum(axis=0, dtype=float), atol=1e-3)
    assert_array_equal(columns.column_ranges(X), [X.min(axis=0), X.max(axis=0)])


def test_ranges_notice_one_late_negative_pixel():
    X = TALL.clip(0)
    X[-1, 7] = -1
    assert_array_equal(columns.column_ranges(X)[0], X.min(axis=0))


@pytest.mark.parametrize("row", [0, 2500, -1])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_ranges_refuse_a_bad_value_in_any_block(row, value):
    X = TALL.clip(0)
    X[row, 7] = value
    with pytest.raises(ValueError, match="NaN" if np.isnan(value) else "infinity"):
        columns.column_ranges(X)


def test_the_bulk_ignores_the_tails_but_not_a_rare_feature():
    sample = np.array([[-1e9, *range(7), 1e9], [0] * 8 + [1]]).T
    low, median, high, width = columns.column_bulk(sample, tail=1)
    assert (low[0], median[0], high[0]) == (0, 3, 6)
    assert width.tolist() == [6, np.inf]


def test_widening_undoes_narrowing():
    X = np.array([[0.0, 1, 0, 2], [0, 3, 0, 4]])
    narrow, kept = columns.narrow(X, X.any(axis=0))
    assert narrow.tolist() == [[1, 2], [3, 4]]
    assert_array_equal(columns.widen(narrow, kept, 4), X)


@pytest.mark.parametrize(
    ("T", "is_useful"), [(5, [True, True]), (5, [False, False]), (2**22, [True, False])]
)
def test_data_stays_whole_if_it_is_large_or_nothing_sets_a_column_apart(T, is_useful):
    X = np.zeros((T, 2))
    same, kept = columns.narrow(X, np.array(is_useful))
    assert same is X
    assert kept.tolist() == [0, 1]


@pytest.mark.parametrize("is_useful", [[True, True, True], [True, False, True]])
def test_rows_are_contiguous_even_from_a_data_frame(is_useful):
    by_column = np.ones((5, 3), order="F")
    assert columns.narrow(by_column, np.array(is_useful))[0].flags.c_contiguous
