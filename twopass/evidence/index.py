"""Candidate indexes: add vectors, and find the nearest to others by cosine."""

import math
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.evidence.compute import multiplied
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import slices

Indices = NDArray[np.intp]

_PAIRS_AT_ONCE, _PAIRS_SEARCHED_EXACTLY, _FEW = 700**2, 3_000**2, 500
_CELL_SIZE, _SAMPLED_A_CELL, _SMALL_SAMPLE = 200, 50, 10_000
_SHARES_OF_SAMPLE = 0.15, 0.2, 0.3, 0.5, 1
"""For each round of training. Rough centres move as far on a part of a large sample as on all of it."""
_CELLS_SEARCHED, _CELLS_FOR_ONE_NEIGHBOUR = 6, 2
_CENTRES_A_CELL = 30
"""Among centres, small cells find as many of the nearest as large ones, in half the time."""
_QUERIES_AT_ONCE = 4_000
_NARROW, _COLUMNS_A_PASS = 2**6, 10
"""A narrow row's column fits in six bits. Sorting ten columns costs about as much as one pass for a maximum."""


class CandidateIndex(Protocol):
    def add(self, vectors: Vectors) -> None:
        """Rows are numbered in the order in which they were added."""

    def nearest(self, queries: Vectors, count: int) -> Indices:
        """For each query, the closest rows, the best first. -1 fills the places for which none was found."""


class ExactIndex:
    """Compares every query with every vector."""

    def __init__(self) -> None:
        self._vectors: list[Vectors] = []

    def add(self, vectors: Vectors) -> None:
        self._vectors.append(vectors)

    def nearest(self, queries: Vectors, count: int) -> Indices:
        vectors = self._all()
        parts = np.array_split(queries, 1 + len(queries) * len(vectors) // _PAIRS_AT_ONCE)
        return np.vstack(multiplied(lambda part: _largest(part @ vectors.T, count)[0], parts))

    def _all(self) -> Vectors:
        if len(self._vectors) > 1:
            self._vectors = [np.vstack(self._vectors)]
        return self._vectors[0]


class CellIndex(ExactIndex):
    """Sorts the vectors into cells, and searches only the cells near a query, so time grows about linearly.

    Where the cells are many, they are themselves searched in this way.
    """

    def __init__(self, cell_size: int = _CELL_SIZE) -> None:
        super().__init__()
        self._cell_size = cell_size

    def nearest(self, queries: Vectors, count: int) -> Indices:
        vectors = self._all()
        # Few queries do not repay the sorting into many cells.
        cells = math.isqrt(len(vectors) * min(len(queries), len(vectors))) // self._cell_size
        centres = _centres(vectors, max(cells, 1))
        probes = _nearest_centres(queries, centres, _CELLS_SEARCHED if count > 1 else _CELLS_FOR_ONE_NEIGHBOUR)
        homes = probes[:, 0] if queries is vectors else _nearest_centres(vectors, centres, 1).ravel()
        found = np.full((probes.size, count), -1, np.int32)
        cosines = np.full((probes.size, count), -np.inf, np.float32)
        members_of, asked_of = by_label(homes, len(centres)), by_label(probes.ravel(), len(centres))

        def search(cell: int) -> None:
            members, asked = members_of[cell], asked_of[cell]
            held = vectors[members]
            for asking in np.array_split(asked, 1 + len(asked) * max(len(held), held.shape[1]) // _PAIRS_AT_ONCE):
                best, scores = _largest(queries[asking // probes.shape[1]] @ held.T, count)
                found[asking, : best.shape[1]], cosines[asking, : best.shape[1]] = members[best], scores

        def best_of_all_cells(part: slice) -> Indices:
            best, scores = _largest(cosines.reshape(len(queries), -1)[part], count)
            rows = np.take_along_axis(found.reshape(len(queries), -1)[part], best, axis=1)
            return np.where(np.isfinite(scores), rows, -1).astype(np.intp)

        multiplied(search, range(len(centres)))
        return np.vstack(multiplied(best_of_all_cells, slices(len(queries), _QUERIES_AT_ONCE)))


def nearest(queries: Vectors, among: Vectors, count: int, cell_size: int = _CELL_SIZE) -> Indices:
    """One search, in the index that suits its size."""
    is_small = len(among) * len(queries) <= _PAIRS_SEARCHED_EXACTLY or min(len(among) / 4, len(queries)) <= _FEW
    index: CandidateIndex = ExactIndex() if is_small else CellIndex(cell_size)
    index.add(among)
    return index.nearest(queries, count)


def _nearest_centres(queries: Vectors, centres: Vectors, count: int) -> Indices:
    return nearest(queries, centres, count, _CENTRES_A_CELL)


def _largest(cosines: Vectors, count: int) -> tuple[Indices, Vectors]:
    """The columns of each row's largest, and their values. Of equals the first wins. It may use up `cosines`."""
    is_narrow = cosines.shape[1] <= min(_NARROW, _COLUMNS_A_PASS * count)
    return (_largest_by_sorting if is_narrow else _largest_in_passes)(cosines, count)


def _largest_by_sorting(cosines: Vectors, count: int) -> tuple[Indices, Vectors]:
    """Positive floats sort as their bits do. With the column in the spare ones, that is far quicker than `argsort`."""
    keys = np.subtract(cosines.max(initial=0) + 1, cosines, dtype=np.float64).view(np.int64)
    keys &= -_NARROW
    keys |= np.arange(cosines.shape[1])
    keys.sort()
    columns = keys[:, :count] % _NARROW
    return columns, np.take_along_axis(cosines, columns, axis=1)


def _largest_in_passes(cosines: Vectors, count: int) -> tuple[Indices, Vectors]:
    """For a few places, taking the maximum again and again beats partitioning."""
    shape, rows = (len(cosines), min(count, cosines.shape[1])), np.arange(len(cosines))
    columns, values = np.empty(shape, np.intp), np.empty(shape, np.float32)
    for place in range(shape[1]):
        columns[:, place] = best = cosines.argmax(axis=1)
        values[:, place], cosines[rows, best] = cosines[rows, best], -np.inf
    return columns, values


def _centres(vectors: Vectors, cells: int) -> Vectors:
    """Spherical k-means on a sample."""
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: cells * _SAMPLED_A_CELL]]
    centres = sample[:cells]
    for share in _SHARES_OF_SAMPLE:
        part = sample[: max(int(share * len(sample)), _SMALL_SAMPLE)]
        entries = np.ones(len(part), np.float32), _nearest_centres(part, centres, 1).ravel().clip(0)
        centres = unit(sparse.csr_array((*entries, np.arange(len(part) + 1)), (len(part), cells)).T @ part)
    return centres


def by_label(labels: Indices, count: int) -> list[Indices]:
    """The places of each label below `count`. Those of -1 are left out."""
    labels = (labels + 1).astype(np.min_scalar_type(count))  # NumPy sorts up to 16 bits in linear time
    places, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=count + 1)).tolist()
    return [places[start:end] for start, end in pairwise(ends)]
