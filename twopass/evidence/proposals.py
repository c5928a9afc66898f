"""Which rows might form a group, by average linkage, and which of them should lead it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.checked import Table
from twopass.evidence.compute import multiplied
from twopass.evidence.index import Indices, by_label
from twopass.evidence.linkage import linked_groups
from twopass.evidence.similarity import Similarity
from twopass.evidence.vectors import Vectors

THRESHOLD = 0.3
"""The mean pair score at which two groups join."""

_BREADTH_WEIGHT = 0.1
_PAIRS_A_STACK, _FILLER, _LEAST_FILLED = 200_000, -1, 0.7
_ROWS_THAT_REPAY_SCIPY = 150_000
"""A shorter list has too few dense blocks to make up for the import."""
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
    block_of, stack_of, place_of = np.full((3, len(followers)), -1)
    stacks = list(_stacked(blocks))
    for number, stack in enumerate(stacks):
        places = np.flatnonzero(stack != _FILLER)
        rows = stack.ravel()[places]
        block_of[rows], stack_of[rows], place_of[rows] = stack[places // stack.shape[1], 0], number, places
    checked = checked.where(block_of[checked.rows] == block_of[checked.others])
    by_place = checked._replace(rows=place_of[checked.rows], others=place_of[checked.others])
    known = by_label(stack_of[checked.rows], len(stacks))

    def within(number: int) -> Proposals:
        return _in_stack(stacks[number], by_place.where(known[number]), similarity, followers)

    none = Proposals(followers[:0], followers[:0], followers[:0], checked.scores[:0])
    return Proposals(*map(np.concatenate, zip(none, *multiplied(within, range(len(stacks))), strict=True)))


def _stacked(blocks: Sequence[Indices]) -> Iterator[Indices]:
    """Blocks of about one length, filled up to the same. Alone, one would cost more in calls to NumPy than in work."""
    waiting = sorted(blocks, key=len)
    while waiting:
        width = len(waiting[-1])
        alike = len(waiting) - bisect_left(waiting, _LEAST_FILLED * width, key=len)
        stack = np.full((min(alike, 1 + _PAIRS_A_STACK // width**2), width), _FILLER)
        for line in stack:
            rows = waiting.pop()
            line[: len(rows)] = rows
        yield stack


def _in_stack(stack: Indices, checked: Table, similarity: Similarity, followers: Indices) -> Proposals:
    """`checked` holds places in the stack, which are counted through all its blocks."""
    scores, rows, width = _scores_within(stack, checked, similarity), stack.ravel(), stack.shape[1]
    group_of = linked_groups(scores, THRESHOLD, repays_import=len(followers) >= _ROWS_THAT_REPAY_SCIPY)
    groups = group_of.reshape(stack.shape)
    scores, together = scores.reshape(-1, width), (groups[:, :, None] == groups[:, None, :]).reshape(-1, width)
    sizes = np.bincount(group_of)[group_of]
    # A leader should be central and cover the others, and one that already has followers should keep them.
    centrality = np.vecdot(scores, together) / np.maximum(sizes - 1, 1)
    weight = _BREADTH_WEIGHT if similarity.preset == "ideas" else 1
    fitness = centrality + weight * _breadth(checked, group_of) + np.log1p(followers[rows])
    is_fixed = similarity.encoded.is_fixed[rows]
    members = np.lexsort((-fitness.round(_DIGITS), ~is_fixed, group_of))
    members = members[sizes[members] > 1]
    fittest = members[np.searchsorted(group_of[members], group_of[members])]
    # Fixed rows come first in their group. Each of them leads, and the others go to the closest.
    leaders, has_choice = np.where(is_fixed[members], members, fittest), is_fixed[fittest] & ~is_fixed[members]
    choosing = members[has_choice]
    may_lead = together[choosing] & is_fixed.reshape(stack.shape)[choosing // width]
    leaders[has_choice] = choosing // width * width + np.where(may_lead, scores[choosing], -1).argmax(axis=1)
    return Proposals(rows[members], rows[fittest], rows[leaders], scores[members, leaders % width])


def _scores_within(stack: Indices, checked: Table, similarity: Similarity) -> Vectors:
    """The checked score or else the quick one, discounted. A row has none with itself or with a filler."""
    a, b, width = stack[:, :, None], stack[:, None, :], stack.shape[1]
    scores = similarity.scores(a, b)
    by_place = scores.reshape(-1, width)
    by_place[checked.rows, checked.others % width] = by_place[checked.others, checked.rows % width] = checked.scores
    return np.asarray(similarity.discounted(scores * ((a != b) & (a != _FILLER) & (b != _FILLER)), a, b))


def _breadth(checked: Table, group_of: Indices) -> NDArray[np.float64]:
    """By how much each row covers more than those of its group that it was checked with."""
    rows, others, _, breadths = checked.where(group_of[checked.rows] == group_of[checked.others])
    both, count = np.append(rows, others), len(group_of)
    return np.bincount(both, np.append(breadths, -breadths), count) / np.maximum(np.bincount(both, minlength=count), 1)
