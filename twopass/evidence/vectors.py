"""Unit vectors, one a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vectors = NDArray[np.float32]

_PAIRS_AT_ONCE, _PAIRS_IN_THE_CACHE, _MOST_CELLS = 4_000, 500, 1_000_000


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[..., None], np.float32)


def sigmoid(logits: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def dots(matrix: Any, a: NDArray[np.intp], b: NDArray[np.intp]) -> Vectors:
    """Of the rows of a dense or sparse matrix: pair by pair, or of every combination if `a` is a column."""
    is_sparse = sparse.issparse(matrix)
    if a.ndim == 2:
        ones = matrix[a.ravel()]
        if is_sparse and np.array_equal(a.T, b):
            return _sparse_square(ones)
        products = ones @ (ones if np.array_equal(a.T, b) else matrix[b.ravel()]).T
        return np.asarray(products.toarray() if is_sparse else products)
    found, step = np.empty(len(a), np.float32), _PAIRS_AT_ONCE if is_sparse else _PAIRS_IN_THE_CACHE
    for part in (slice(start, start + step) for start in range(0, len(a), step)):
        ones, others = matrix[a[part]], matrix[b[part]]
        found[part] = ones.multiply(others).sum(axis=1) if is_sparse else np.vecdot(ones, others)
    return found


def _sparse_square(rows: sparse.csr_array) -> Vectors:
    """Rows that are alike share few columns, and those are multiplied sooner as a dense matrix."""
    is_shared = np.bincount(rows.indices) > 1
    count, width = rows.shape[0], np.count_nonzero(is_shared)
    if count * width > _MOST_CELLS:
        return np.asarray((rows @ rows.T).toarray())
    columns = np.where(is_shared, np.cumsum(is_shared) - 1, width)
    shared = sparse.csr_array((rows.data, columns[rows.indices], rows.indptr), (count, width + 1)).toarray()[:, :width]
    products = shared @ shared.T
    np.fill_diagonal(products, np.bincount(rows.tocoo().row, rows.data**2, count))
    return np.asarray(products)
