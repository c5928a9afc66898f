"""What a pair scorer says about two documents."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from twopass.evidence.index import Indices
from twopass.evidence.similarity import Similarity

Pair = tuple[int, int]

UNCONFIRMED = 0.15
"""The most that a pair scores which needs positive evidence and has none. Too little to merge, enough to suggest."""
SURE = 0.85
CLEARLY_BROADER = 0.4


class Evidence(NamedTuple):
    """Each number runs from 0 to 1."""

    same: float
    """That the two belong in one group. It is 1 only for copies."""
    first_covers: float = 0
    second_covers: float = 0
    conflict: float = 0
    """That they cannot both hold."""
    seen: str = ""
    """What a reader can check, in words that hold for either order."""
    is_checked: bool = True
    """False if the model that should have read the pair had done all the work allowed."""
    splits: bool = False
    """The two may not share a group even through a third: "3%" and "8%" under "cap rents"."""

    @property
    def first_is_broader(self) -> bool:
        return self.first_covers - self.second_covers > CLEARLY_BROADER

    @property
    def second_is_broader(self) -> bool:
        return self.second_covers - self.first_covers > CLEARLY_BROADER

    @property
    def is_conflict(self) -> bool:
        return self.conflict >= SURE

    def described(self, shared_words: list[str]) -> str:
        if self.same in (0, 1):
            return f"{self.seen[0].upper()}{self.seen[1:]}."
        words = f"both have “{'”, “'.join(shared_words)}”" if shared_words else "they share no word"
        return f"Score {int(self.same * 100) / 100:.2f}: {self.seen}{'; ' * bool(self.seen)}{words}."

    def reversed(self) -> "Evidence":
        if self.first_covers == self.second_covers:
            return self
        return Evidence(self.same, self.second_covers, self.first_covers, *self[3:])


def sides_of(pairs: Iterable[Pair]) -> Indices:
    """All the firsts, and all the seconds."""
    return np.fromiter(chain.from_iterable(pairs), np.intp).reshape(-1, 2).T


class PairScorer(Protocol):
    def score(self, pairs: Sequence[Pair], similarity: Similarity, *, exploring: bool = False) -> list[Evidence]:
        """Pairs come in the order of their importance. `exploring` ones are of use, but no merge waits for them."""
