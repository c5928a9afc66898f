"""The pairs that a scorer has checked, in arrays. A long list has millions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.index import Indices
from twopass.evidence.pairs import Evidence
from twopass.evidence.vectors import Vectors

_NO_PAIR = -1


class Table(NamedTuple):
    """Parallel arrays."""

    rows: Indices
    others: Indices
    scores: Vectors
    breadths: NDArray[np.float64]
    """How much more the row covers than the other."""

    def where(self, wanted: np.ndarray) -> "Table":
        return Table(self.rows[wanted], self.others[wanted], self.scores[wanted], self.breadths[wanted])

    def turned(self, wanted: np.ndarray) -> "Table":
        """With the two sides of these pairs swapped."""
        rows, others = np.where(wanted, [self.others, self.rows], [self.rows, self.others])
        return Table(rows, others, self.scores, np.where(wanted, -self.breadths, self.breadths))


class Checked:
    def __init__(self) -> None:
        self.table = Table(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32), np.zeros(0))
        """A pair stands once, with the lower row first."""
        self._found: list[Evidence] = []
        self._index = PairIndex(self.table.rows)

    def add(self, rows: Indices, others: Indices, found: list[Evidence]) -> None:
        scores = np.array([each.same for each in found], np.float32)
        more = rows, others, scores, [each.first_covers - each.second_covers for each in found]
        self.table = Table(*(np.concatenate([old, new]) for old, new in zip(self.table, more, strict=True)))
        self._found += found
        self._index = PairIndex(pair_codes(self.table.rows, self.table.others))

    def lacks(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        return ~self._index.has(a, b)

    def between(self, a: Indices, b: Indices) -> tuple[Table, Iterator[Evidence]]:
        """Both have `a` first. Every pair must have been checked."""
        places, is_turned = self._index.places(a, b), a > b
        found = zip(map(self._found.__getitem__, places.tolist()), is_turned.tolist(), strict=True)
        return self.table.where(places).turned(is_turned), (each.reversed() if turn else each for each, turn in found)


class PairIndex:
    """Finds many pairs at once, several times sooner than `np.isin`."""

    def __init__(self, codes: Indices) -> None:
        order = np.argsort(codes)
        self._codes, self._places = np.append(_NO_PAIR, codes[order]), np.append(_NO_PAIR, order)

    def places(self, a: Indices, b: Indices) -> Indices:
        codes = pair_codes(a, b)
        order, at = np.argsort(codes), np.empty_like(codes)  # in order, each search stays near the one before
        at[order] = np.searchsorted(self._codes, codes[order], side="right") - 1
        return np.where(self._codes[at] == codes, self._places[at], _NO_PAIR)

    def has(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        return np.asarray(self.places(a, b) != _NO_PAIR)


def pair_codes(a: Indices, b: Indices) -> Indices:
    """One number for a pair, in either order."""
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def sides_of_codes(codes: Indices) -> tuple[Indices, Indices]:
    return codes >> 32, codes & 0xFFFFFFFF
