"""What became of each item, and the pairs that nearly merged."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from twopass.models.verdicts import Outcome, Priority, PrioritySource, Profile, Reason, Source

OTHER_THEME = "other"


class Decision(BaseModel):
    """What became of one item, and why."""

    id: str
    decision: Outcome
    absorbed_into: str | None = None
    reason: Reason | None = None
    priority: Priority | None = None
    justification: str = ""
    source: Source = "judge"
    priority_justification: str | None = None
    priority_source: PrioritySource | None = None
    similarity: float | None = None
    """For an absorbed item, the pair score from 0 to 1. Low marks a merge worth a look."""
    into_accepted: bool = False
    """`absorbed_into` names an item of the accepted set."""
    rank: int | None = None
    """A survivor's place. 1 is best, and there are no ties or gaps."""
    support: int | float | None = None
    """The size of a survivor's group, or the sum of `weight_field` over it."""
    rank_justification: str | None = None
    """With `rank_by`, what earned one of the best its place."""
    profile: Profile | None = None
    """What the `mechanism` strategy's judge made of it."""
    group_name: str | None = None
    """A survivor's short name, with `name_groups` or the `clusters` strategy."""
    summary: str | None = None
    """With `name_groups`, one wording of a survivor's group that keeps what its members add."""
    theme: str | None = None
    """With `themes`, the theme of its group."""
    parts: list[str] | None = None
    """With `split`, the separate things that it says. Empty if it says one."""
    also_supports: list[str] = []
    """With `split`, the other survivors that it counts towards."""
    change: int | float | None = None
    """In a pool, how much support a survivor gained in the latest add. Another item has its own gain, if any."""
    approved: bool = False
    """A person let it stand. That binds no later run."""

    @property
    def is_reviewed(self) -> bool:
        return self.approved or "person" in (self.source, self.priority_source)

    @property
    def survives(self) -> bool:
        return self.decision in ("keep", "unresolved")

    @property
    def supported(self) -> list[str]:
        """The survivors that it counts towards."""
        return [self.home, *self.also_supports] if self.home is not None else []

    @property
    def home(self) -> str | None:
        """The survivor that stands for it, perhaps itself. A removed item has none."""
        return self.id if self.survives else self.absorbed_into


class Suggestion(BaseModel):
    """Two survivors that nearly merged."""

    ids: tuple[str, str]
    """In input order."""
    score: float
    reason: str
    approved: bool = False
    """A person let the two stay apart. That binds no later run."""

    def about(self, ids: Iterable[str]) -> Self:
        """Return the same suggestion about these two items."""
        return self.model_copy(update={"ids": tuple(ids)})


class Theme(BaseModel):
    """Survivors that are about one thing, though they are no duplicates."""

    name: str
    survivors: list[str]
    """Their IDs, the best first."""
    support: int | float
    """The number of items in their groups, or the sum of `weight_field` over those."""
