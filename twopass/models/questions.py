"""What the graph asks a judge, and what comes back."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, NotRequired, TypedDict, TypeVar

from twopass.models.calls import Call
from twopass.models.content import Content
from twopass.models.verdicts import Profile, Rank, Verdict

T = TypeVar("T")
Node = Literal["resolve_overlaps", "repair", "prioritize", "order", "contradictions"]
Concern = Literal["pair", "unlike", "removed", "overlooked", "explain"]

FIXED_AN_ITEM = 3
"""How many accepted or pinned items pass 1 shows with each item, where it cannot show them all."""


class Ask(TypedDict):
    """One item that needs an answer."""

    id: str
    compare_with: list[str]
    """Other items that must be shown with it."""
    concern: NotRequired[Concern]
    """Why it is asked about again.

    In pass 1: "pair", whether the one item of `compare_with` covers it; "unlike", the same, in a question of its own;
    "removed", whether it should go, in a question of its own. In ranking: "overlooked", if its category has no primary
    item; "explain", if its place needs a reason.
    """
    may_remove: NotRequired[bool]
    proposal: NotRequired[Verdict]
    """For a pair, the verdict that a yes means."""
    followers: NotRequired[dict[str, Verdict]]
    """For a pair, what becomes of other items if this one is kept."""
    place: NotRequired[int]
    """Where a prompt should show it, so that it stands beside those like it."""
    like: NotRequired[str]
    """The item of this question into which the evidence would put it."""
    is_folded: NotRequired[bool]
    """That is so sure that a prompt may show the two on one line."""


def shown_by(asks: Iterable[Ask]) -> list[str]:
    """The IDs that a question made of these asks shows."""
    return list(dict.fromkeys(item for ask in asks for item in (ask["id"], *ask["compare_with"])))


@dataclass(frozen=True)
class Question:
    node: Node
    context: str
    asks: list[Ask]
    cards: Mapping[str, Content]
    """The content of at least every item shown, by ID."""

    @cached_property
    def shown(self) -> list[str]:
        return shown_by(self.asks)

    @property
    def arranged(self) -> "Question":
        return replace(self, asks=sorted(self.asks, key=lambda ask: ask.get("place", math.inf)))

    @property
    def is_of_pairs(self) -> bool:
        """Each ask is one item, with the one other that it may go into."""
        return all("proposal" in ask for ask in self.asks)


@dataclass(frozen=True)
class Capacity:
    """How much one question may hold."""

    items: int = sys.maxsize
    tokens: float = math.inf
    whole_list: bool = False
    """The judge needs every item of the list, so its batches are put to it one after another, by one worker."""
    grouped_items: int | None = None
    """In place of `items` in pass 1, for a judge that names only the duplicates."""


def packed(lines: Iterable[T], tokens_of: Callable[[T], int], capacity: Capacity) -> list[list[T]]:
    """Cut lines, as they come, into batches that are as full as the capacity allows. One too long goes alone."""
    batches, used = list[list[T]](), 0
    for line in lines:
        used += (tokens := tokens_of(line))
        if not batches or len(batches[-1]) >= capacity.items or used > capacity.tokens:
            batches.append([])
            used = tokens
        batches[-1].append(line)
    return batches


class Conflict(NamedTuple):
    item: str
    rivals: list[str]
    """The items that cannot hold together with it. Most items have none."""
    why: str = ""


@dataclass
class Answer:
    """Rows as the judge gave them. They may be missing, repeated or wrong: the graph checks."""

    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)
    ranks: list[tuple[str, Rank]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    too_long: bool = False
    """The question did not fit the model's context."""
    halt: "Halt | None" = None
    conflicts: list[Conflict] = field(default_factory=list)
    refusal: str | None = None
    """Why the judge will not answer for these items. They are not put to it again."""
    order: list[str] = field(default_factory=list)
    """The items shown, the best first."""
    reasons: dict[str, str] = field(default_factory=dict)
    """For their places in that order."""
    profiles: dict[str, Profile] = field(default_factory=dict)
    group_names: dict[str, str] = field(default_factory=dict)
    """By each group's representative."""
    slips: int = 0
    """How many entries of a model's groups cannot be right, whatever the items say."""


class Halt(TypedDict):
    """Why the judge will answer nothing more."""

    kind: Literal["budget", "judge_unavailable"]
    message: str


ModelWork = Literal["encode", "read"]
"""The work of a local model."""


class Progress(TypedDict):
    """Written to the graph's `custom` stream when a batch has been answered, or a local model has done a task."""

    event: Literal["progress"]
    node: Node | ModelWork
    done: int
    total: int
