"""Nearest-neighbour search: exact with NumPy, and for very long lists with an inverted-file index from faiss."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from twopass.evidence.vectors import Indices, Vectors
from twopass.grouping import slices

_MOST_PAIRS_COMPARED, _PAIRS_AT_ONCE = 20_000**2, 2_000_000
_CELLS_PROBED = 12


def nearest(
    queries: Vectors, among: Vectors, count: int, allowed: Callable[[slice], np.ndarray] | None = None
) -> Indices:
    """For each query, the rows of `among` with the highest cosine, the best first. -1 fills a place left empty.

    `allowed` gives, for some of the queries, a mask of the rows to prefer to all others.
    """
    count = min(count, len(among))
    if len(queries) * len(among) > _MOST_PAIRS_COMPARED and not allowed:
        return _approximate(queries, among, count)
    found = np.empty((len(queries), count), np.intp)
    for part in slices(len(queries), 1 + _PAIRS_AT_ONCE // len(among)):
        distances = -queries[part] @ among.T
        if allowed:
            distances[~allowed(part)] = np.inf
        best = np.sort(np.argpartition(distances, count - 1)[:, :count])
        found[part] = np.take_along_axis(best, np.take_along_axis(distances, best, 1).argsort(stable=True), 1)
    return found


def _approximate(queries: Vectors, among: Vectors, count: int) -> Indices:
    import faiss  # slow to import

    index: Any = faiss.index_factory(among.shape[1], f"IVF{math.isqrt(len(among))},Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.max_points_per_centroid, index.cp.min_points_per_centroid, index.nprobe = 64, 1, _CELLS_PROBED
    index.train(among)
    index.add(among)
    return np.asarray(index.search(queries, count)[1], np.intp)
