"""Unit vectors, one a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vectors = NDArray[np.float32]

_PAIRS_AT_ONCE, _PAIRS_IN_THE_CACHE = 4_000, 500


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[..., None], np.float32)


def sigmoid(logits: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def dots(matrix: Any, a: NDArray[np.intp], b: NDArray[np.intp]) -> Vectors:
    """Of the rows of a dense or sparse matrix: pair by pair, or of every combination if `a` is a column."""
    is_sparse = sparse.issparse(matrix)
    if a.ndim == 2:
        ones = matrix[a.ravel()]
        products = ones @ (ones if np.array_equal(a.T, b) else matrix[b.ravel()]).T
        return np.asarray(products.toarray() if is_sparse else products)
    found, step = np.empty(len(a), np.float32), _PAIRS_AT_ONCE if is_sparse else _PAIRS_IN_THE_CACHE
    for part in (slice(start, start + step) for start in range(0, len(a), step)):
        ones, others = matrix[a[part]], matrix[b[part]]
        found[part] = ones.multiply(others).sum(axis=1) if is_sparse else np.vecdot(ones, others)
    return found
