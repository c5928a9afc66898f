"""From pairs to groups. SciPy's functions for this take longer to import than a short list takes to judge."""

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors

_UNITS = 2**32
"""Scores are summed as whole numbers of this fraction. Rounding could make best matches run in a circle."""
_DENSE = 10_000
"""With this many scores that reach the cut, a block holds a group of a hundred or so."""


def linked_groups(scores: Vectors, least: float, *, repays_import: bool = False) -> Indices:
    """Average linkage within each of a stack of blocks, cut at the mean score `least`.

    Rows are counted through the stack, and each gets the lowest row of its group. If the list is so long that it
    `repays_import`, the dense blocks go to SciPy.
    """
    blocks, width, _ = scores.shape
    if not repays_import:
        return _linked_in_steps(scores, least)
    is_dense, lowest = np.count_nonzero(scores >= least, axis=(1, 2)) >= _DENSE, np.empty((blocks, width), np.intp)
    lowest[~is_dense] = _linked_in_steps(scores[~is_dense], least).reshape(-1, width) % width
    for block in np.flatnonzero(is_dense):
        lowest[block] = _linked_by_scipy(scores[block], least)
    return np.asarray(lowest + width * np.arange(blocks)[:, None]).ravel()


def _linked_by_scipy(scores: Vectors, least: float) -> Indices:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    distances = 1 - squareform(np.maximum(scores, scores.T), checks=False).astype(np.float64)
    labels = fcluster(linkage(distances, "average"), 1 - least, "distance")
    _, lowest, groups = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(lowest[groups])


def _linked_in_steps(scores: Vectors, least: float) -> Indices:
    """Every step joins all the groups that are each other's best match, which ends as joining two at a time would.

    That is quick for many small groups. A large one takes a step for each member, so its time grows with the cube.
    """
    blocks, width, _ = scores.shape
    stack, parents, sizes = _in_units(scores), np.arange(blocks * width), np.ones((blocks, width))
    sums, size_of = stack.reshape(-1, width), sizes.ravel()
    best, best_pull = parents.copy(), np.zeros(len(parents))
    growing = searching = parents.copy()
    pulls = sums  # a group's mean score with each other one, times its own size; all sizes start at 1
    while True:
        closest = pulls.argmax(axis=1)
        best[searching] = searching // width * width + closest
        best_pull[searching] = pulls[np.arange(len(searching)), closest]
        growing = growing[best_pull[growing] >= least * _UNITS * size_of[growing]]
        kept = growing[(best[best[growing]] == growing) & (growing < best[growing])]
        if not len(kept):
            return _roots(parents)
        gone, (block, column) = best[kept], np.divmod(kept, width)
        sums[kept] += sums[gone]
        stack[block, :, column] += stack[block, :, gone % width]
        size_of[kept] += size_of[gone]
        sums[kept, column], size_of[gone], parents[gone] = 0, np.inf, kept
        growing = growing[parents[growing] == growing]
        # A mean is never above both its parts, so a best match stays the best until it is itself joined.
        has_grown = np.bincount(kept, minlength=len(parents)) > 0
        searching = growing[has_grown[parents[best[growing]]]]
        pulls = sums[searching]
        pulls /= sizes[searching // width]


def count_joins(a: Indices, b: Indices) -> int:
    """Single linkage: by how many the rows become fewer if every pair joins its two groups."""
    parents = np.arange(np.max([a, b], initial=0) + 1)
    while len(a):
        np.minimum.at(parents, np.maximum(a, b), np.minimum(a, b))
        parents = _roots(parents)
        are_apart = parents[a] != parents[b]
        a, b = parents[a[are_apart]], parents[b[are_apart]]
    return int(np.count_nonzero(parents != np.arange(len(parents))))


def downstream(a: Indices, b: Indices) -> Indices:
    """For each pair, the row at which it ends up if every row follows its lowest partner. Close pairs share one."""
    rows, places = np.unique([a, b], return_inverse=True)  # so that a few pairs of a long list cost little
    (lower, higher), parents = np.sort(places, axis=0), np.arange(len(rows))
    np.minimum.at(parents, higher, lower)
    return np.asarray(rows[_roots(parents)[higher]])


def _in_units(scores: Vectors) -> NDArray[np.float64]:
    """The same for either order of a pair, and none for a row with itself."""
    columns, units = np.arange(scores.shape[1], dtype=np.int32), np.maximum(scores, scores.mT, dtype=np.float64)
    np.rint(np.multiply(units, _UNITS, out=units), out=units)
    # Copies tie. If they all chose the first of them, each would take a step of its own.
    units += columns[:, None] ^ columns
    units[:, columns, columns] = 0
    return units


def _roots(parents: Indices) -> Indices:
    """Where each row ends up if it follows its parent, and that one its own."""
    while (parents != (higher := parents[parents])).any():
        parents = higher
    return parents
