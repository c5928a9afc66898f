"""Unit vectors, one a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.grouping import slices

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]

_PAIRS_AT_ONCE = 2_000


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[..., None], np.float32)


def dots(matrix: Any, a: Indices, b: Indices) -> Vectors:
    """Dot products of rows of a dense or sparse matrix: pair by pair, or of every combination if `a` is a column."""
    is_sparse = sparse.issparse(matrix)
    if a.ndim == 2:
        products = matrix[a.ravel()] @ matrix[b.ravel()].T
        return np.asarray(products.toarray() if is_sparse else products)
    found = np.empty(len(a), np.float32)
    for part in slices(len(a), _PAIRS_AT_ONCE):
        ones, others = matrix[a[part]], matrix[b[part]]
        found[part] = (ones * others).sum(axis=1) if is_sparse else np.vecdot(ones, others)
    return found
