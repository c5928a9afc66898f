"""The pairs that a scorer has checked: by row, to look up one, and in arrays, to work on many."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.index import Indices
from twopass.evidence.pairs import Evidence, Pair, sides_of
from twopass.evidence.vectors import Vectors


class Table(NamedTuple):
    """Parallel arrays, in which a pair stands once, with the lower row first."""

    rows: Indices
    others: Indices
    scores: Vectors
    breadths: NDArray[np.float64]
    """How much more the row covers than the other."""

    def where(self, wanted: np.ndarray) -> "Table":
        return Table(self.rows[wanted], self.others[wanted], self.scores[wanted], self.breadths[wanted])


class Checked:
    def __init__(self) -> None:
        self.of: defaultdict[int, dict[int, Evidence]] = defaultdict(dict)
        """`of[a][b]` has `a` as its first."""
        self.table = _table([], [])

    def add(self, found: dict[Pair, Evidence]) -> None:
        for (a, b), evidence in found.items():
            self.of[a][b], self.of[b][a] = evidence, evidence.reversed()
        more = _table(list(found), list(found.values()))
        self.table = Table(*(np.concatenate([old, new]) for old, new in zip(self.table, more, strict=True)))

    def lacks(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        return ~is_among(pair_codes(a, b), pair_codes(self.table.rows, self.table.others))


def pair_codes(a: Indices, b: Indices) -> Indices:
    """One number for a pair, in either order."""
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def is_among(codes: Indices, known: Indices) -> NDArray[np.bool_]:
    """What `np.isin` gives, several times sooner."""
    known = np.sort(np.append(known, -1))
    return np.asarray(known[np.searchsorted(known, codes, side="right") - 1] == codes)


def _table(pairs: Sequence[Pair], found: Sequence[Evidence]) -> Table:
    rows, others = sides_of(pairs)
    scores = np.array([each.same for each in found], np.float32)
    return Table(rows, others, scores, np.array([each.first_covers - each.second_covers for each in found], float))
