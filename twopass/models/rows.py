"""Items that know where they came from. They are a plain list and plain dicts in every other respect."""

from collections.abc import Iterable, Mapping
from typing import Any


class TableRow(dict[str, Any]):
    """A row of a table with its number, so that a message can name the row that a person sees."""

    def __init__(self, cells: Mapping[str, Any], number: int | None = None) -> None:
        super().__init__(cells)
        self.number = number


class ItemList(list[Any]):
    """The items of a file or a DataFrame."""

    def __init__(self, items: Iterable[Any] = (), notes: Iterable[str] = (), frame: Any = None) -> None:
        super().__init__(items)
        self.notes = list(notes)
        """How it was read, and what was left out. A run repeats them as findings."""
        self.frame = frame
        """The rows that became these items."""
        self.is_rolled_up = False
        """It is a file of survivors, whose cells may speak for whole groups."""


def place_of(item: Any, position: int) -> str:
    return f"row {item.number}" if isinstance(item, TableRow) and item.number else f"item at position {position}"
