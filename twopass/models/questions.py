"""What the graph asks a judge, and what comes back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from twopass.models.cards import Card
from twopass.models.result import Call
from twopass.models.verdicts import Rank, Verdict

Node = Literal["resolve_overlaps", "repair", "prioritize"]
Concern = Literal["undecided", "alike", "merged", "removed"]

FIXED_AN_ITEM = 3
"""How many accepted or pinned items pass 1 shows with each item, where it cannot show them all."""


class Ask(TypedDict):
    """One item that needs an answer."""

    id: str
    compare_with: list[str]
    """Other items that must be shown with it."""
    concern: NotRequired[Concern]
    """In repair, why it is asked about."""
    may_remove: NotRequired[bool]


def shown_by(asks: Iterable[Ask]) -> list[str]:
    """The IDs that a question made of these asks shows."""
    return list(dict.fromkeys(item for ask in asks for item in (ask["id"], *ask["compare_with"])))


@dataclass(frozen=True)
class Question:
    node: Node
    context: str
    asks: list[Ask]
    cards: Mapping[str, Card]
    """Holds at least every item shown."""

    @property
    def shown(self) -> list[str]:
        return shown_by(self.asks)


@dataclass
class Answer:
    """Rows as the judge gave them. They may be missing, repeated or wrong: the graph checks."""

    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)
    ranks: list[tuple[str, Rank]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    too_long: bool = False
    """The question did not fit the model's context."""
    halt: "Halt | None" = None


class Halt(TypedDict):
    """Why the judge will answer nothing more."""

    kind: Literal["budget", "judge_unavailable"]
    message: str


class Progress(TypedDict):
    """Written to the graph's `custom` stream when a batch has been answered."""

    event: Literal["progress"]
    node: Node
    done: int
    total: int
