"""Which rows might form a group, by average linkage, and which of them should lead it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.checked import Table
from twopass.evidence.compute import multiplied
from twopass.evidence.index import Indices, by_label
from twopass.evidence.linkage import linked_groups
from twopass.evidence.similarity import Similarity
from twopass.evidence.vectors import Vectors
from twopass.grouping import parts

THRESHOLD = 0.3
"""The mean pair score at which two groups join."""

_BREADTH_WEIGHT, _BLOCKS_AT_ONCE = 0.1, 16
_DIGITS = 6
"""Rounding errors must not choose between two that are equally fit."""


class Proposals(NamedTuple):
    """Parallel arrays. A group's members stand together, the fittest first."""

    members: Indices
    groups: Indices
    """Each one's group is known by its fittest."""
    leaders: Indices
    """The one that each should go to."""
    scores: Vectors

    def are_together(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        """Whether each pair of places lies within one group. -1 is the place of a row in no group."""
        groups = np.append(self.groups, -1)
        return np.asarray((groups[a] == groups[b]) & (a >= 0))


def proposals(blocks: Sequence[Indices], similarity: Similarity, checked: Table, followers: Indices) -> Proposals:
    """No group reaches beyond its block, whose rows are sorted. `followers` counts each row's."""
    block_of = np.full(len(followers), -1)
    for number, rows in enumerate(blocks):
        block_of[rows] = number
    checked = checked.where(block_of[checked.rows] == block_of[checked.others])
    checked_by_block = map(checked.where, by_label(block_of[checked.rows], len(blocks)))
    # All of a part is scored before any is linked, since threads get nowhere while Python code runs beside them.
    quick = chain.from_iterable(
        multiplied(partial(_scores_within, similarity), part) for part in parts(blocks, _BLOCKS_AT_ONCE)
    )
    found = [Proposals(followers[:0], followers[:0], followers[:0], checked.scores[:0])]
    for rows, scores, known in zip(blocks, quick, checked_by_block, strict=True):
        known = known._replace(rows=np.searchsorted(rows, known.rows), others=np.searchsorted(rows, known.others))
        found.append(_in_block(rows, scores, known, similarity, followers[rows]))
    return Proposals(*map(np.concatenate, zip(*found, strict=True)))


def _scores_within(similarity: Similarity, rows: Indices) -> Vectors:
    return similarity.scores(rows[:, None], rows[None, :])


def _in_block(rows: Indices, scores: Vectors, checked: Table, similarity: Similarity, followers: Indices) -> Proposals:
    """`checked` holds places in `rows`."""
    scores[checked.rows, checked.others] = scores[checked.others, checked.rows] = checked.scores
    scores = similarity.discounted(scores, rows[:, None], rows[None, :])
    np.fill_diagonal(scores, 0)
    group_of = linked_groups(scores, THRESHOLD)
    # A leader should be central and cover the others, and one that already has followers should keep them.
    weight = _BREADTH_WEIGHT if similarity.preset == "ideas" else 1
    fitness = _centrality(scores, group_of) + weight * _breadth(checked, group_of) + np.log1p(followers)
    is_fixed = similarity.encoded.is_fixed[rows]
    members = np.lexsort((-fitness.round(_DIGITS), ~is_fixed, group_of))
    members = members[np.bincount(group_of)[group_of[members]] > 1]
    fittest = members[np.searchsorted(group_of[members], group_of[members])]
    # Fixed rows come first in their group, and each of them leads.
    leaders = np.where(is_fixed[members], members, fittest)
    if len(fixed := members[is_fixed[members]]):
        are_together = group_of[members, None] == group_of[fixed]
        closest = fixed[np.where(are_together, scores[members[:, None], fixed], -1).argmax(axis=1)]
        leaders = np.where(is_fixed[fittest] & ~is_fixed[members], closest, leaders)
    return Proposals(rows[members], rows[fittest], rows[leaders], scores[members, leaders])


def _centrality(scores: Vectors, group_of: Indices) -> NDArray[np.float64]:
    """Each row's mean score with the rest of its group."""
    together = group_of[:, None] == group_of
    return np.asarray((scores * together).sum(axis=1) / np.maximum(together.sum(axis=1) - 1, 1))


def _breadth(checked: Table, group_of: Indices) -> NDArray[np.float64]:
    """By how much each row covers more than those of its group that it was checked with."""
    rows, others, _, breadths = checked.where(group_of[checked.rows] == group_of[checked.others])
    both, count = np.append(rows, others), len(group_of)
    return np.bincount(both, np.append(breadths, -breadths), count) / np.maximum(np.bincount(both, minlength=count), 1)
