"""A record that knows where it stood in its table."""

from collections.abc import Mapping
from typing import Any


class TableRow(dict[str, Any]):
    """A dict in every other respect, so that a message can name the row that a person sees."""

    def __init__(self, cells: Mapping[str, Any], number: int | None = None) -> None:
        super().__init__(cells)
        self.number = number
