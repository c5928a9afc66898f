"""A person's rulings, which no judge overrides."""

from pydantic import BaseModel, ConfigDict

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

    def named(self) -> set[str]:
        """Every ID that a ruling is about."""
        paired = (item for pair in (*self.must_merge, *self.keep_apart) for item in pair)
        return {*paired, *self.never_remove, *self.priorities}
