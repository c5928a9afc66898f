"""A person's rulings, which no judge overrides."""

from collections.abc import Set

from pydantic import BaseModel, ConfigDict, Field

from twopass.models.verdicts import Priority


class Corrections(BaseModel):
    """Rulings by item ID. One that names an item which is not in the list is skipped, with a finding."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    must_merge: list[tuple[str, str]] = []
    """Pairs of an item and the item that it goes into."""
    keep_apart: list[tuple[str, str]] = []
    never_remove: list[str] = []
    priorities: dict[str, Priority] = {}
    texts: dict[str, str] = {}
    """For IDs that were positions: each item's text, by which it is found again in a list that has changed."""
    anchors: list[str] = Field([], exclude_if=lambda anchors: not anchors)
    """Items of `must_merge` that a group formed around. They are still judged, and what goes into them follows."""

    def named(self) -> set[str]:
        """Every ID that a ruling is about."""
        paired = (item for pair in (*self.must_merge, *self.keep_apart) for item in pair)
        return {*paired, *self.never_remove, *self.priorities}

    def __or__(self, later: "Corrections") -> "Corrections":
        return Corrections(
            must_merge=list(dict.fromkeys(self.must_merge + later.must_merge)),
            keep_apart=list(dict.fromkeys(self.keep_apart + later.keep_apart)),
            never_remove=list(dict.fromkeys(self.never_remove + later.never_remove)),
            priorities=self.priorities | later.priorities,
            texts=self.texts | later.texts,
            anchors=list(dict.fromkeys(self.anchors + later.anchors)),
        )

    def without(self, items: Set[str]) -> "Corrections":
        """The rulings that are about none of these."""
        return Corrections(
            must_merge=[pair for pair in self.must_merge if items.isdisjoint(pair)],
            keep_apart=[pair for pair in self.keep_apart if items.isdisjoint(pair)],
            never_remove=[item for item in self.never_remove if item not in items],
            priorities={item: priority for item, priority in self.priorities.items() if item not in items},
            texts=self.texts,
            anchors=[item for item in self.anchors if item not in items],
        )
