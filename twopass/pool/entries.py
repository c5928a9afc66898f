"""The records that a pool stores: a header, and an entry for each item."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from twopass.models.corrections import Corrections
from twopass.models.decisions import Decision, Suggestion
from twopass.models.fields import Fields
from twopass.models.settings import Effort, Preset, Themes

_BYTES_IN_A_FLOAT = 4


class Entry(NamedTuple):
    record: Any
    wording: str
    """A digest of its compared text."""
    scope: str
    vector: bytes
    decision: Decision
    """Its `rank` is a judge's, if one ordered the pool."""
    batch: int
    """The number of the latest add that sent it."""

    @property
    def group(self) -> str:
        """The ID at the head of its group. A removed item heads one too, so that what repeats it is known."""
        return self.decision.absorbed_into or self.decision.id


Entries = dict[str, Entry]
"""By ID, in the order of arrival."""


class Encoding(BaseModel):
    """What made the vectors."""

    effort: Effort
    """Of the latest batch that was judged. The next may have another."""
    encoder: str
    signature: list[float] | None = None
    """Only of a caller's own embeddings."""


class Header(BaseModel):
    """What holds for the whole pool. The first batch sets it."""

    fields: Fields
    preset: Preset
    encoding: Encoding
    context: str = ""
    corrections: Corrections = Corrections()
    judge: str = "local"
    """Of the latest batch that needed one, like `models`."""
    models: list[str] = []
    is_prioritized: bool = True
    is_id_named: bool = False
    """The caller named the ID field, so it is no guess."""
    is_all_local: bool = False
    """No judge but the local one can have written a reason or a description in it."""
    batches: int = 0
    arrived: int = 0
    """How many items it has ever held. Those with no ID are numbered on from here, so no number is used twice."""
    ranked_by: str | None = None
    ordered: str | None = None
    """A digest of what that order was made for."""
    themes: Themes = None
    """The themes that were last asked for, when it held `themed_at` items."""
    themed_at: int = 0
    language: str = ""
    """The one that was last asked for."""
    name_groups: bool = False
    split: bool = False

    def left_open(self, decision: Decision) -> bool:
        """Whether the item lacks a verdict, or a priority that it should have."""
        return decision.decision == "unresolved" or (
            self.is_prioritized and decision.survives and not decision.priority
        )


class Version(NamedTuple):
    """A step in an item's history."""

    id: str
    """The ID that it had."""
    item: Any
    state: Literal["edited", "superseded", "current"]


class Held(NamedTuple):
    """All that a pool holds. A change to a pool is a function from one of these to the next."""

    header: Header
    entries: Entries
    suggestions: list[Suggestion]
    waiting: dict[str, Any]
    """The changed records that got no verdict, by ID."""
    versions: list[tuple[str, Version]]
    """The oldest first, each with the ID of the entry that stands in its place."""


def faults_in(entries: Entries) -> Iterator[str]:
    """Yield the ways in which the entries contradict each other, which only damage to the file can cause."""
    sizes = {len(entry.vector) for entry in entries.values()}
    if len(sizes) > 1 or any(size == 0 or size % _BYTES_IN_A_FLOAT for size in sizes):
        yield "a vector has the wrong length"
    for item, entry in entries.items():
        decision, head = entry.decision, entries.get(entry.group)
        if decision.id != item:
            yield f"{item!r} has the decision on {decision.id!r}"
        elif (decision.decision == "absorb") != (decision.absorbed_into is not None):
            yield f"the decision on {item!r} contradicts itself"
        elif decision.absorbed_into is not None and not (head and head.decision.survives):
            yield f"{item!r} went into {decision.absorbed_into!r}, which is not a survivor"


def survivors_in(entries: Entries) -> list[Any]:
    return [entry.record for entry in entries.values() if entry.decision.survives]


def groups_that_lost(before: Entries, after: Entries) -> set[str]:
    """Find the groups that a wording has left, whose descriptions may still speak of it."""
    return {
        entry.group
        for item, entry in before.items()
        if item not in after or (after[item].wording, after[item].group) != (entry.wording, entry.group)
    }
