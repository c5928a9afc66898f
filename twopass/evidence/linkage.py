"""From pairs to groups. SciPy's functions for this take longer to import than a short list takes to judge."""

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors

_TOO_SMALL_TO_MATTER = 1e-13


def linked_groups(scores: Vectors, least: float) -> Indices:
    """Average linkage: the first row of each row's group.

    The two closest groups join for as long as their mean score is at least `least`. To join at once all that are
    each other's closest gives the same groups.
    """
    rows, firsts, sizes = np.arange(len(scores)), np.arange(len(scores)), np.ones(len(scores))
    means = np.maximum(scores, scores.T, dtype=np.float64)  # rounding may tell the two orders apart
    means -= _TOO_SMALL_TO_MATTER * (rows[:, None] ^ rows)  # equals pair off, where they would all choose the first
    np.fill_diagonal(means, -np.inf)
    while len(rows) > 1:
        places, best = np.arange(len(rows)), means.argmax(axis=1)
        is_open = means[places, best] >= least
        kept = np.flatnonzero(is_open & (best[best] == places) & (places < best))
        gone = best[kept]
        firsts[rows[gone]], is_open[gone] = rows[kept], False
        sizes[kept] += sizes[gone]
        _join(means, kept, gone, sizes[gone] / sizes[kept])
        left = np.flatnonzero(is_open)
        means, rows, sizes = means.take(left, axis=0).take(left, axis=1), rows[left], sizes[left]
    return _roots(firsts)


def count_joins(a: Indices, b: Indices) -> int:
    """By how many the rows become fewer if every pair joins its two groups (single linkage)."""
    firsts = np.arange(np.max([a, b], initial=0) + 1)
    while len(a):
        np.minimum.at(firsts, np.maximum(a, b), np.minimum(a, b))
        firsts = _roots(firsts)
        are_apart = firsts[a] != firsts[b]
        a, b = firsts[a[are_apart]], firsts[b[are_apart]]
    return int(np.count_nonzero(firsts != np.arange(len(firsts))))


def _roots(parents: Indices) -> Indices:
    """Where each row ends up if it follows its parent, and that one its own."""
    while (parents != (higher := parents[parents])).any():
        parents = higher
    return parents


def _join(means: NDArray[np.float64], kept: Indices, gone: Indices, shares: NDArray[np.float64]) -> None:
    """`shares` is how much of each joined group comes from the one that is gone."""
    joined = means[kept] * (1 - shares[:, None]) + means[gone] * shares[:, None]
    among = joined[:, kept] * (1 - shares) + joined[:, gone] * shares
    joined[:, kept] = np.maximum(among, among.T)
    means[kept], means[:, kept] = joined, joined.T
