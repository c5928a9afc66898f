"""What a reader is, and what it says of a pair."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

CONFIRMED = 0.25
"""How sure a reader must be. Below this it refuses a merge, however alike the two look."""
_CLEARLY_BROADER, _CONFLICTING, _CONTRADICTING = 0.4, 0.6, 0.97


class Reading(NamedTuple):
    """Each number is a chance, from 0 to 1."""

    overlap: float = 0
    """That the two are the same, or that one covers the other."""
    first_covers: float = 0
    """That the first can stand for the second: as the broader idea, or as the claim that says more."""
    second_covers: float = 0
    conflict: float = 0
    """That they cannot both hold."""
    seen: str = ""
    """What a person can check, in words that hold for either order."""
    are_variants: bool = False
    """They are two versions of one thing, as with "3%" and "8%", whether or not they conflict."""
    is_graded: bool = False
    """The chances are a model's estimates. A comparison of words says only yes or no."""

    @property
    def first_is_broader(self) -> bool:
        return self.first_covers - self.second_covers > _CLEARLY_BROADER

    @property
    def second_is_broader(self) -> bool:
        return self.second_covers - self.first_covers > _CLEARLY_BROADER

    @property
    def is_conflict(self) -> bool:
        return self.conflict >= _CONFLICTING

    @property
    def is_contradiction(self) -> bool:
        """Whether a conflict is sure enough to report. A likely one is enough to keep two items apart."""
        return self.conflict >= _CONTRADICTING

    @property
    def splits(self) -> bool:
        """Whether the two may not share a group even through a third."""
        return self.is_conflict or self.are_variants

    def reversed(self) -> "Reading":
        return self._replace(first_covers=self.second_covers, second_covers=self.first_covers)


class Reader(Protocol):
    @property
    def models(self) -> Sequence[str]:
        """The names of those that it has used."""

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """A reading of each pair of texts. It confirms none of which it has not seen all."""
