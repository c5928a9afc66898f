"""When to stop asking a generator for more."""

from dataclasses import dataclass, field
from typing import Literal

from twopass.errors import InputError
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


@dataclass(frozen=True)
class Goal:
    until: int
    max_rounds: int
    patience: int

    def __post_init__(self) -> None:
        if min(self.until, self.max_rounds) < 0 or self.patience < 1:
            raise InputError("until and max_rounds cannot be negative, and patience is at least 1")

    def stop(self, whole: Result, rounds: list[Result]) -> Stop | None:
        if any(decision.decision == "unresolved" for decision in whole.decisions):
            return "undecided"
        if len(whole.survivors) >= self.until:
            return "enough"
        if len(rounds) >= self.patience and not any(added.survivors for added in rounds[-self.patience :]):
            return "nothing_new"
        return "max_rounds" if len(rounds) >= self.max_rounds else None
