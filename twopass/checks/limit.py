"""How long a prompt the model takes, from those that it has and has not taken."""

from collections.abc import Sequence
from typing import NamedTuple, Self

_CLOSE_ENOUGH, _MARGIN = 0.15, 0.05


class Limit(NamedTuple):
    """The room for items, in estimated tokens, lies between these two."""

    fits: float
    overflows: float

    @classmethod
    def of(cls, answered: Sequence[int], overflowed: Sequence[int], taken: int) -> Self | None:
        """`taken` is what the prompt needs besides items. One overflow sets no limit, as it may be a false alarm."""
        if len(overflowed) < 2:
            return None
        smallest, second, *_ = sorted(overflowed)
        ceiling = smallest if smallest > max(answered, default=0) else second
        floor = max((size for size in answered if size < ceiling), default=0)
        return cls(max(floor - taken, 0), max(ceiling - taken, 0))

    @property
    def is_settled(self) -> bool:
        return self.overflows - self.fits <= _CLOSE_ENOUGH * self.overflows

    @property
    def worth_trying(self) -> float:
        return (self.fits + self.overflows) / 2

    @property
    def safe(self) -> float:
        return min(self.fits, (1 - _MARGIN) * self.overflows) or self.worth_trying
