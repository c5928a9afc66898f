"""When to stop asking a generator for more."""

from dataclasses import dataclass, field
from typing import Literal

from twopass.errors import InputError
from twopass.pool.novelty import idea_sizes
from twopass.result import Result

Stop = Literal["enough", "max_rounds", "nothing_new", "undecided"]


@dataclass
class Filling:
    """What `Pool.fill` did."""

    stopped: Stop
    """`undecided` means that items have no verdict, so that the count of ideas cannot be trusted."""
    held: int
    rounds: list[Result] = field(default_factory=list)
    """What each round's add gave."""
    distinct: int = 0
    """`held`, less the likely repeats among the suggestions. It is what `until` is compared with."""


@dataclass
class Goal:
    until: int
    max_rounds: int
    patience: int
    counts: list[int] = field(default_factory=list)
    """Of distinct ideas, at the start and after each round."""

    def __post_init__(self) -> None:
        if min(self.until, self.max_rounds) < 0 or self.patience < 1:
            raise InputError("until and max_rounds cannot be negative, and patience is at least 1")

    def reached(self, whole: Result, rounds: list[Result]) -> Filling | None:
        """Take note of the pool as it is after these rounds, and return the outcome if it is time to stop."""
        self.counts.append(len(idea_sizes(whole)))
        stop = self._stop(whole, len(rounds))
        return Filling(stop, len(whole.survivors), rounds, self.counts[-1]) if stop else None

    def _stop(self, whole: Result, rounds: int) -> Stop | None:
        if any(decision.decision == "unresolved" for decision in whole.decisions):
            return "undecided"
        if self.counts[-1] >= self.until:
            return "enough"
        if rounds >= self.patience and max(self.counts[-self.patience :]) <= self.counts[-self.patience - 1]:
            return "nothing_new"
        return "max_rounds" if rounds >= self.max_rounds else None
