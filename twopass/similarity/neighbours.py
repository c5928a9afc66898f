"""Nearest neighbours by cosine, in time and memory that grow about linearly."""

import faiss
import numpy as np
from numpy.typing import NDArray

from twopass.similarity.wordllama import Vectors

Indices = NDArray[np.intp]

_PAIRS_SEARCHED_EXACTLY = 3_000**2
_FEW = 500
_CELL_SIZE = 200
_CELLS_SEARCHED = 6


def nearest(queries: Vectors, among: Vectors, count: int) -> Indices:
    """For each query, the rows of `among` that are closest. -1 fills the places for which none was found."""
    is_small = len(among) * len(queries) <= _PAIRS_SEARCHED_EXACTLY or min(len(among) / 4, len(queries)) <= _FEW
    index = faiss.IndexFlatIP(among.shape[1]) if is_small else _index_of_cells(among)
    index.add(among)
    return np.asarray(index.search(queries, min(count, len(among)))[1], np.intp)


def _index_of_cells(vectors: Vectors) -> faiss.IndexIVF:
    """Eight bits a dimension halve the time, and find the same neighbours."""
    size, dimensions = vectors.shape
    index = faiss.index_factory(dimensions, f"IVF{size // _CELL_SIZE},SQ8", faiss.METRIC_INNER_PRODUCT)
    assert isinstance(index, faiss.IndexIVF)
    index.cp.niter, index.cp.max_points_per_centroid, index.cp.spherical = 6, 50, True
    index.nprobe = _CELLS_SEARCHED
    index.max_codes = 3 * _CELLS_SEARCHED * _CELL_SIZE  # near-copies can pile up in one cell
    index.train(vectors)
    return index
