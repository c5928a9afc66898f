"""From pairs to groups. SciPy's functions for this take longer to import than a short list takes to judge."""

import numpy as np

from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors

_UNITS = 2**32
"""Scores are summed as whole numbers of this fraction. Rounding could make best matches run in a circle."""


def linked_groups(scores: Vectors, least: float) -> Indices:
    """Average linkage within each of a stack of blocks, cut at the mean score `least`.

    Rows are counted through the stack, and each gets the lowest row of its group. Every step joins all the groups that
    are each other's best match, which ends as joining the best two at a time would.
    """
    blocks, width, _ = scores.shape
    columns, parents, sizes = np.arange(width), np.arange(blocks * width), np.ones((blocks, width))
    # Copies tie. If they all chose the first of them, each would take a step of its own.
    stack = np.rint(np.maximum(scores, scores.mT, dtype=np.float64) * _UNITS) + (columns[:, None] ^ columns)
    stack[:, columns, columns] = 0
    sums, size_of, growing, best = stack.reshape(-1, width), sizes.ravel(), parents.copy(), parents.copy()
    while True:
        pulls = sums[growing] / sizes[growing // width]  # its mean score with each group, times its own size
        closest = pulls.argmax(axis=1)
        best[growing] = growing // width * width + closest
        growing = growing[pulls[np.arange(len(growing)), closest] >= least * _UNITS * size_of[growing]]
        kept = growing[(best[best[growing]] == growing) & (growing < best[growing])]
        if not len(kept):
            return _roots(parents)
        gone, (block, column) = best[kept], np.divmod(kept, width)
        sums[kept] += sums[gone]
        stack[block, :, column] += stack[block, :, gone % width]
        size_of[kept] += size_of[gone]
        sums[kept, column], size_of[gone], parents[gone] = 0, np.inf, kept
        growing = growing[parents[growing] == growing]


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


def _roots(parents: Indices) -> Indices:
    """Where each row ends up if it follows its parent, and that one its own."""
    while (parents != (higher := parents[parents])).any():
        parents = higher
    return parents
