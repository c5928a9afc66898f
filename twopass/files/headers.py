"""Which row of a table holds the column names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import median, median_low
from typing import Any, NamedTuple

from twopass.errors import InputError
from twopass.files.layout import Layout
from twopass.intake.fields import canonical

TOP_ROWS = 30
_USUAL_NAMES = {"id", "name", "title", "text", "description", "summary", "idea", "claim", "item", "content"}
_NUMBER_OR_SENTENCE = re.compile(r"[-+]?[\d.,]+|.+ .+ .+[.!]", re.DOTALL)


class Row(NamedTuple):
    number: int
    """As an editor or a spreadsheet shows it."""
    cells: list[Any]

    @property
    def filled(self) -> list[str]:
        return [str(cell) for cell in self.cells if cell != ""]

    @property
    def extent(self) -> int:
        return max(column for column, cell in enumerate(self.cells, 1) if cell != "")


def rows_with_content(rows: Iterable[Row]) -> list[Row]:
    """Without blank rows and stray spaces."""
    tidied = (Row(n, [cell.strip() if isinstance(cell, str) else cell for cell in cells]) for n, cells in rows)
    return [row for row in tidied if row.filled]


def count_names(cells: Iterable[str], layout: Layout) -> int:
    """How many of these cells are what a column of items is commonly called, or what the user called one."""
    known = _USUAL_NAMES | set(map(canonical, layout.columns))
    return sum(canonical(cell) in known or bool(re.fullmatch(r"\w+[ _]id", cell.strip().lower())) for cell in cells)


def find_header(rows: Sequence[Row], name: str, layout: Layout) -> Row:
    """A wrong choice would lose items silently, so in doubt this asks."""
    flag = layout.flag("header-row")
    if layout.header_row is not None:
        if stated := next((row for row in rows if row.number == layout.header_row), None):
            return stated
        raise InputError(f"{name} has nothing in row {layout.header_row}, which {flag} names")

    top = rows[:TOP_ROWS]
    named = max(top, key=lambda row: (count_names(row.filled, layout) * _is_all_labels(row), len(row.filled)))
    if count_names(named.filled, layout) and _is_all_labels(named) and _has_only_titles_above(named, top, layout):
        return named
    usual_extent = median_low(row.extent for row in top)
    first = next((row for row in _table_starts(top) if row.extent >= usual_extent), top[0])
    if _has_only_titles_above(first, top, layout) and (count_names(first.filled, layout) or _is_header(first, top)):
        return first
    raise InputError(
        f"{name}: cannot tell whether row {first.number} holds the column names; "
        f"give their row with {flag}, or {flag} 0 if there is none"
    )


def _table_starts(rows: Sequence[Row]) -> Iterator[Row]:
    """The rows that follow a gap or are wider than all before them, as a header under a title is."""
    widest = previous = 0
    for row in rows:
        if len(row.filled) > widest or row.number > previous + 1:
            yield row
        widest, previous = max(widest, len(row.filled)), row.number


def _has_only_titles_above(header: Row, rows: Sequence[Row], layout: Layout) -> bool:
    """The more signs that this is the header, the more the skipped rows may look like items."""
    above = rows[: rows.index(header)]
    if not above:
        return True
    widest, width = max(len(row.filled) for row in above), len(header.filled)
    is_set_off = above[-1].number < header.number - 1
    match count_names(header.filled, layout):
        case 0:
            return widest < width and (is_set_off or widest == 1)
        case 1:
            return widest < width or (widest == width and is_set_off) or widest == len(above) == 1
    return True


def _is_all_labels(row: Row) -> bool:
    return not any(map(_NUMBER_OR_SENTENCE.fullmatch, (cell[-200:] for cell in row.filled)))


def _is_header(row: Row, rows: Sequence[Row]) -> bool:
    """For a row with no familiar name: whether it is unlike the rows of items under it."""
    if len(row.filled) > 1 or len(rows) == 1:
        is_numbered_like_items = all(re.search(r"\d", other.filled[0]) for other in (row, rows[-1]))
        has_prose = any(len(cell.split()) > 4 and not cell.endswith(("?", ":")) for cell in row.filled)
        return _is_all_labels(row) and not is_numbered_like_items and not has_prose
    # A single column gives no sign but length: one word, or a question, above phrases.
    words = median(len(other.filled[0].split()) for other in rows if other is not row)
    is_only_question = [other for other in rows if other.filled[0].endswith("?")] == [row]
    return is_only_question or (len(row.filled[0].split()) == 1 and words > 2)
