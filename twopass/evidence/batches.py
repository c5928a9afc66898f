"""Cuts a list into batches so that similar items stay together."""

import heapq
import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.candidates import Neighbours
from twopass.evidence.vectors import Indices
from twopass.models.questions import Capacity

LINKS_AN_ITEM = 5


class Compared:
    """Which rows have shared a batch."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._rounds: list[Indices] = []

    def add(self, batches: Iterable[list[int]]) -> None:
        """A round gives each row one batch number, so a row that appears again starts another round."""
        for number, batch in enumerate(batches):
            if number == 0 or (self._rounds[-1][batch] >= 0).any():
                self._rounds.append(-1 - np.arange(self._rows))
            self._rounds[-1][batch] = number

    def were_compared(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        never = np.zeros(np.broadcast_shapes(a.shape, b.shape), bool)
        return reduce(operator.or_, (batch_of[a] == batch_of[b] for batch_of in self._rounds), never)


def uncompared_batches(
    near: Neighbours, compared: Compared, capacity: Capacity, tokens: Sequence[int] = ()
) -> list[list[int]]:
    """Batches that bring together neighbours that were not compared."""
    near = near.where(~compared.were_compared(near.rows, near.others))
    return pack(np.union1d(near.rows, near.others).tolist(), near, capacity, tokens, leave_out_lone=True)


def pack(
    rows: list[int], near: Neighbours, capacity: Capacity, tokens: Sequence[int], *, leave_out_lone: bool = False
) -> list[list[int]]:
    return deal(
        [clump for clump in clumps(rows, near, capacity, tokens) if len(clump) > leave_out_lone], capacity, tokens
    )


def clumps(rows: list[int], near: Neighbours, capacity: Capacity, tokens: Sequence[int]) -> list[list[int]]:
    """Single linkage with a cap on size: joins the closest pairs first, while they fit."""
    clump_of = {row: [row] for row in rows}
    weight = {row: tokens[row] if tokens else 0 for row in rows}  # a clump's, under its first row
    order = np.lexsort((near.places(), -near.scores))  # near-copies tie, and each one's best link should come first
    for a, b in zip(near.rows[order].tolist(), near.others[order].tolist(), strict=True):
        larger, smaller = clump_of[a], clump_of[b]
        if larger is smaller or len(larger) + len(smaller) > capacity.items:
            continue
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        if weight[larger[0]] + weight[smaller[0]] <= capacity.tokens:
            weight[larger[0]] += weight[smaller[0]]
            larger += smaller
            for row in smaller:
                clump_of[row] = larger
    return [clump_of[row] for row in rows if clump_of[row][0] == row]


def deal(clumps: Sequence[list[int]], capacity: Capacity, tokens: Sequence[int]) -> list[list[int]]:
    """The largest first, each to the emptiest batch."""
    batches: list[list[int]] = [[] for _ in range(math.ceil(sum(map(len, clumps)) / capacity.items))]
    emptiest = [(0.0, number, 0) for number in range(len(batches))]
    for clump in sorted(clumps, key=len, reverse=True):
        (_, number, used), weight = emptiest[0], sum(tokens[row] for row in clump) if tokens else 0
        if len(batches[number]) + len(clump) <= capacity.items and used + weight <= capacity.tokens:
            heapq.heappop(emptiest)
        else:
            number, used = len(batches), 0
            batches.append([])
        batches[number] += clump
        used += weight
        heapq.heappush(emptiest, (max(len(batches[number]) / capacity.items, used / capacity.tokens), number, used))
    return [sorted(batch) for batch in batches if batch]
