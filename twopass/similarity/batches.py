"""Cuts a list into batches so that similar items stay together."""

import heapq
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twopass.similarity.neighbours import Indices
from twopass.similarity.space import Neighbours, Space

_LINKS_AN_ITEM = 5


class Capacity(NamedTuple):
    items: int
    tokens: float = math.inf


def similar_batches(space: Space, rows: Indices, capacity: Capacity, tokens: Sequence[int] = ()) -> list[list[int]]:
    """`tokens` holds the size of every row of the space, if sizes matter."""
    members = rows.tolist()
    if len(rows) <= capacity.items and (not tokens or sum(tokens[row] for row in members) <= capacity.tokens):
        return [members] if members else []
    return _pack(members, best_few(space.neighbours(rows, rows), _LINKS_AN_ITEM), capacity, tokens)


def stranger_batches(
    space: Space,
    rows: Indices,
    met: Mapping[int, set[int]],
    floor: float,
    capacity: Capacity,
    tokens: Sequence[int] = (),
) -> list[list[int]]:
    """Batches that bring together neighbours who have not met. `met` holds the batches that each row was in."""
    near = best_few(space.neighbours(rows, rows), _LINKS_AN_ITEM)
    near = select(near, near.scores >= floor)
    pairs = zip(near.rows.tolist(), near.others.tolist(), strict=True)
    near = select(near, np.array([met.get(a, set()).isdisjoint(met.get(b, ())) for a, b in pairs], bool))
    return _pack(np.union1d(near.rows, near.others).tolist(), near, capacity, tokens, leave_out_lone=True)


def select(near: Neighbours, wanted: np.ndarray) -> Neighbours:
    return Neighbours(near.rows[wanted], near.others[wanted], near.scores[wanted])


def best_few(near: Neighbours, count: int) -> Neighbours:
    place = np.arange(len(near.rows)) - np.searchsorted(near.rows, near.rows)
    return select(near, place < count)


def _pack(
    rows: list[int], near: Neighbours, capacity: Capacity, tokens: Sequence[int], *, leave_out_lone: bool = False
) -> list[list[int]]:
    """Join the closest pairs first while they fit, then deal the clumps out, largest first, to the emptiest batch."""
    clump_of = {row: [row] for row in rows}
    weight = {row: tokens[row] if tokens else 0 for row in rows}  # a clump's, under its first row
    order = np.argsort(-near.scores, kind="stable")
    for a, b in zip(near.rows[order].tolist(), near.others[order].tolist(), strict=True):
        larger, smaller = clump_of[a], clump_of[b]
        if larger is smaller or len(larger) + len(smaller) > capacity.items:
            continue
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        if weight[larger[0]] + weight[smaller[0]] <= capacity.tokens:
            weight[larger[0]] += weight[smaller[0]]
            larger += smaller
            clump_of.update(dict.fromkeys(smaller, larger))

    clumps = [clump for row, clump in clump_of.items() if clump[0] == row and len(clump) > leave_out_lone]
    batches: list[list[int]] = [[] for _ in range(math.ceil(sum(map(len, clumps)) / capacity.items))]
    emptiest = [(0.0, number, 0) for number in range(len(batches))]
    for clump in sorted(clumps, key=len, reverse=True):
        _, number, used = emptiest[0]
        if len(batches[number]) + len(clump) <= capacity.items and used + weight[clump[0]] <= capacity.tokens:
            heapq.heappop(emptiest)
        else:
            number, used = len(batches), 0
            batches.append([])
        batches[number] += clump
        used += weight[clump[0]]
        heapq.heappush(emptiest, (max(len(batches[number]) / capacity.items, used / capacity.tokens), number, used))
    return [sorted(batch) for batch in batches if batch]
