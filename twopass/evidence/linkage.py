"""From pairs to groups. SciPy's functions for this take longer to import than a short list takes to judge."""

import numpy as np

from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors

_AS_GOOD = 1 - 1e-9
"""Rounding must not tell equal means apart, or a chain of best matches could run in a circle."""


def linked_groups(scores: Vectors, least: float) -> Indices:
    """For each row, the lowest row of its group by average linkage, which is cut at the mean score `least`.

    It follows best matches until two are each other's. Joining those first gives the same groups.
    """
    sums = np.maximum(scores, scores.T, dtype=np.float64)  # rounding may tell the two orders apart
    np.fill_diagonal(sums, 0)
    sizes = dict.fromkeys(np.flatnonzero(sums.max(axis=1) >= least).tolist(), 1)  # of the groups that may still grow
    weights, parents, chain = np.ones(len(sums)), np.arange(len(sums)), list[int]()
    while sizes:
        chain = chain or [next(iter(sizes))]
        last = chain[-1]
        pulls = sums[last] * weights  # its mean score with each group, times its own size
        best = int(pulls.argmax())
        if pulls.item(best) < least * sizes[last] or best not in sizes:
            del sizes[chain.pop()]
            weights[last] = 0
        elif len(chain) > 1 and pulls.item(chain[-2]) >= _AS_GOOD * pulls.item(best):
            kept, gone = sorted((chain.pop(), chain.pop()))
            sums[kept] = sums[:, kept] = sums[kept] + sums[gone]
            sizes[kept] += sizes.pop(gone)
            sums[kept, kept], weights[kept], weights[gone], parents[gone] = 0, 1 / sizes[kept], 0, kept
        else:
            chain.append(best)
    return _roots(parents)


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
