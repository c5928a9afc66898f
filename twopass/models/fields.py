"""The record of which fields of the items were used for what."""

from typing import Literal

from pydantic import BaseModel

Role = Literal["key", "link", "email", "date", "person", "status", "label", "quantity", "weight", "flag", "nested"]


class Fields(BaseModel):
    """How the items were read."""

    id: str | None = None
    """None where the IDs are positions."""
    heading: str | None = None
    text: list[str] = []
    labelled: list[str] = []
    """The text fields that were compared together with their names, the fullest first."""
    within: list[str] = []
    """Items that differ in one of these were kept apart. A field may be compared as text too."""
    near: dict[str, float] = {}
    """Items whose numbers in one of these differ by more than its distance were kept apart."""
    left_out: dict[str, Role] = {}
    """The other fields that hold anything, with what each was taken for. Empty if the caller named the text fields."""
    weight: str | None = None
    category: str | None = None
