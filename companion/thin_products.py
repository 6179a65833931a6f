"""Matrix products with one short side, such as those of a layer of 20 units."""

import numpy as np

from .functions import Array

# OpenBLAS multiplies without first copying its operands if the product has at most
# this many multiplications and, for a transposed right operand, this many entries.
_MOST_TERMS, _MOST_ENTRIES = 10**6, 1200
_THIN = 32
_MOST_BLOCKS = 6  # a larger product gains more from BLAS's threads


def matmul(A: Array, B: Array) -> Array:
    """Return ``A @ B``, for shapes (m, k) and (k, n), in blocks if it is thin.

    The copy that the blocks avoid is a third of a thin product's time.
    """
    m, n = len(A), B.shape[-1]
    if not _MOST_TERMS < A.size * n <= _MOST_BLOCKS * _MOST_TERMS or min(m, n) > _THIN:
        return A @ B
    if m < n and not B.flags.c_contiguous:
        return matmul(B.T, A.T).T
    product = np.empty((m, n), np.result_type(A, B))
    if m >= n:
        rows = max(min(_MOST_TERMS // B.size, _MOST_ENTRIES // n), 8) // 8 * 8
        for i in range(0, m, rows):
            np.matmul(A[i : i + rows], B, out=product[i : i + rows])
    else:
        columns = max(_MOST_TERMS // A.size, 64) // 64 * 64
        for j in range(0, n, columns):
            np.matmul(A, B[:, j : j + columns], out=product[:, j : j + columns])
    return product
