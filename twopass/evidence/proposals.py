"""Which rows might form a group, by average linkage, and which of them should lead it."""

from collections.abc import Iterator, Sequence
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


class Proposal(NamedTuple):
    """Parallel lists of a group's members, the fittest first."""

    members: list[int]
    leaders: list[int]
    """The one that each should go to."""
    scores: list[float]


def proposals(
    blocks: Sequence[Indices], similarity: Similarity, checked: Table, followers: Indices
) -> Iterator[Proposal]:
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
    for rows, scores, known in zip(blocks, quick, checked_by_block, strict=True):
        known = known._replace(rows=np.searchsorted(rows, known.rows), others=np.searchsorted(rows, known.others))
        yield from _in_block(rows, scores, known, similarity, followers[rows])


def _scores_within(similarity: Similarity, rows: Indices) -> Vectors:
    return similarity.scores(rows[:, None], rows[None, :])


def _in_block(
    rows: Indices, scores: Vectors, checked: Table, similarity: Similarity, followers: Indices
) -> Iterator[Proposal]:
    """`checked` holds places in `rows`."""
    scores[checked.rows, checked.others] = scores[checked.others, checked.rows] = checked.scores
    scores = similarity.discounted(scores, rows[:, None], rows[None, :])
    np.fill_diagonal(scores, 0)
    groups, group_of = linked_groups(scores, THRESHOLD), -1 - np.arange(len(rows))
    for number, group in enumerate(groups):
        group_of[group] = number
    # A leader should be central and cover the others, and one that already has followers should keep them.
    weight = _BREADTH_WEIGHT if similarity.preset == "ideas" else 1
    fitness = _centrality(scores, group_of) + weight * _breadth(checked, group_of) + np.log1p(followers)
    is_fixed = similarity.encoded.is_fixed[rows]
    fittest_first = np.lexsort((-fitness.round(_DIGITS), ~is_fixed))
    for places in by_label(group_of[fittest_first].clip(-1), len(groups)):
        members = fittest_first[places]
        leaders = members[: max(np.count_nonzero(is_fixed[members]), 1)]
        homes = leaders[scores[members[:, None], leaders].argmax(axis=1)]
        homes[: len(leaders)] = leaders
        yield Proposal(rows[members].tolist(), rows[homes].tolist(), scores[members, homes].tolist())


def _centrality(scores: Vectors, group_of: Indices) -> NDArray[np.float64]:
    """Each row's mean score with the rest of its group."""
    together = group_of[:, None] == group_of
    return np.asarray((scores * together).sum(axis=1) / np.maximum(together.sum(axis=1) - 1, 1))


def _breadth(checked: Table, group_of: Indices) -> NDArray[np.float64]:
    """By how much each row covers more than those of its group that it was checked with."""
    rows, others, _, breadths = checked.where(group_of[checked.rows] == group_of[checked.others])
    both, count = np.append(rows, others), len(group_of)
    return np.bincount(both, np.append(breadths, -breadths), count) / np.maximum(np.bincount(both, minlength=count), 1)
