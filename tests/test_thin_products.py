"""Products in blocks against NumPy's own."""

import numpy as np
import pytest

from companion.thin_products import matmul


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
@pytest.mark.parametrize("dtypes", ["ff", "dd", "fd"])
@pytest.mark.parametrize(
    ("m", "k", "n"),
    [
        (3, 4, 5),
        (131, 784, 20),
        (20, 131, 784),
        (30, 2000, 30),
        (1, 900, 2000),
        (9, 200_000, 1),
        (100, 200, 100),
    ],
)
def test_any_shape_layout_and_precision(m, k, n, dtypes, orders):
    rng = np.random.default_rng(0)
    # Small whole numbers add up exactly, in any order.
    A, B = (
        rng.integers(-3, 4, shape).astype(dtype, order)
        for shape, dtype, order in zip([(m, k), (k, n)], dtypes, orders, strict=True)
    )
    np.testing.assert_array_equal(matmul(A, B), A @ B, strict=True)
