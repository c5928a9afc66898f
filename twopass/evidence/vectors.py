"""Unit vectors, one a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.grouping import slices

Vectors = NDArray[np.float32]

_PAIRS_AT_ONCE, _PAIRS_IN_THE_CACHE, _MOST_CELLS = 6_000, 500, 1_000_000


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[..., None], np.float32)


def sigmoid(logits: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def dots(matrix: Any, a: NDArray[np.intp], b: NDArray[np.intp]) -> Vectors:
    """Of the rows of a dense or sparse matrix: pair by pair, or of every combination if `a` is a column.

    It may also be a stack of columns.
    """
    is_sparse = sparse.issparse(matrix)
    if a.ndim == 3:
        return np.stack([dots(matrix, *block) for block in zip(a, b, strict=True)])
    if a.ndim == 2:
        rows, others = a.ravel(), b.ravel()
        if is_sparse:
            return _sparse_products(matrix, rows, others)
        ones = matrix[rows]
        return np.asarray(ones @ (ones if np.array_equal(rows, others) else matrix[others]).T)
    found = np.empty(len(a), np.float32)
    for part in slices(len(a), _PAIRS_AT_ONCE if is_sparse else _PAIRS_IN_THE_CACHE):
        ones, others = matrix[a[part]], matrix[b[part]]
        found[part] = ones.multiply(others).sum(axis=1) if is_sparse else np.vecdot(ones, others)
    return found


def _sparse_products(matrix: sparse.csr_array, rows: NDArray[np.intp], others: NDArray[np.intp]) -> Vectors:
    """A few rows share few columns. Those are multiplied as a dense matrix, in a third of the time that SciPy takes."""
    if np.array_equal(rows, others):
        owners, columns, values = _entries(matrix, rows)
        is_shared = np.bincount(columns) > 1
        if len(rows) * (width := np.count_nonzero(is_shared) + 1) <= _MOST_CELLS:
            cells = np.zeros(len(rows) * width, np.float32)
            cells[owners * width + (np.cumsum(is_shared) * is_shared)[columns]] = values
            shared = cells.reshape(-1, width)[:, 1:]  # the first column took what no two rows share
            products = shared @ shared.T
            np.fill_diagonal(products, np.bincount(owners, values**2, len(rows)))
            return products
    return np.asarray((matrix[rows] @ matrix[others].T).toarray())


def _entries(matrix: sparse.csr_array, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], Any, Any]:
    """Each one's place among `rows`, its column and its value."""
    ends = matrix.indptr[1:][rows]  # -1 is the last row here too
    counts = ends - matrix.indptr[:-1][rows]
    entries = np.repeat(ends - np.cumsum(counts), counts) + np.arange(counts.sum())
    return np.repeat(np.arange(len(rows)), counts), matrix.indices[entries], matrix.data[entries]
