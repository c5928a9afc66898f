"""Finds the row of column names in a table, and the other rows that are no items."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from statistics import median, median_low
from typing import Any, NamedTuple

from twopass.errors import InputError
from twopass.files.layout import Layout
from twopass.intake.fields import canonical

TOP_ROWS = 30
_USUAL_NAMES = {"id", "name", "title", "text", "description", "summary", "idea", "claim", "item", "content"}
_NUMBER_OR_SENTENCE = re.compile(r"[-+]?[\d.,]+|.+ .+ .+[.!]", re.DOTALL)
_EXCEL_BREAK = re.compile(r"(?:_x000[ABD]_|[\r\v])+\n?")
_NUMBER_LIKE = re.compile(r"(?:[A-Za-z]{1,10}[-_#]\w*|[-+#$€£]?)\d[\w.,:/+% -]{0,35}|\S+@\S+")
"""A number, a date, a key or an address."""
_MAX_SUBHEADERS, _SENTENCE_WORDS = 3, 5


class NumberedRow(NamedTuple):
    number: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[Any]

    @property
    def filled(self) -> list[str]:
        return [str(cell) for cell in self.cells if cell != ""]

    @property
    def extent(self) -> int:
        return max(column for column, cell in enumerate(self.cells, 1) if cell != "")

    def text(self, column: int) -> str:
        return str(self.cells[column]) if column < len(self.cells) else ""


NO_HEADER = NumberedRow(0, [])


def rows_with_content(rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    """Drop blank rows, strip the cells, and turn Excel's line breaks into line feeds."""
    tidied = (
        NumberedRow(n, [_EXCEL_BREAK.sub("\n", cell).strip() if isinstance(cell, str) else cell for cell in cells])
        for n, cells in rows
    )
    return [row for row in tidied if row.filled]


def count_names(cells: Iterable[str], layout: Layout) -> int:
    """Count the cells that are a common name for a column, or a name that the user gave."""
    known = _USUAL_NAMES | set(map(canonical, layout.columns))
    return sum(canonical(cell) in known or bool(re.fullmatch(r"\w+[ _]id", cell.strip().lower())) for cell in cells)


def find_header(rows: Sequence[NumberedRow], name: str, layout: Layout) -> NumberedRow:
    """Return the header row, or `NO_HEADER`. In doubt it refuses, since a wrong choice would lose items."""
    flag = layout.flag("header-row")
    if layout.header_row is not None:
        if stated := next((row for row in rows if row.number == layout.header_row), None):
            return stated
        raise InputError(f"{name} has nothing in row {layout.header_row}, which {flag} names")

    top = rows[:TOP_ROWS]
    named = max(top, key=lambda row: (count_names(row.filled, layout) * _is_all_labels(row), len(row.filled)))
    if count_names(named.filled, layout) and _is_all_labels(named) and _has_only_titles_above(named, top, layout):
        return named
    if _has_unnamed_index(top):
        return top[0]
    usual_extent = median_low(row.extent for row in top)
    first = next((row for row in _table_starts(top) if row.extent >= usual_extent), top[0])
    if _has_only_titles_above(first, top, layout) and (count_names(first.filled, layout) or _is_header(first, top)):
        return first
    if first is top[0] and _is_data_row(first, top[1:]):
        return NO_HEADER
    raise InputError(
        f"{name}: cannot tell whether row {first.number} holds the column names; "
        f"give their row with {flag}, or {flag} 0 if there is none"
    )


def count_subheaders(header: NumberedRow, below: Sequence[NumberedRow]) -> int:
    """Count the rows under a survey's header that name the columns again. They have no number where items do."""
    rest = below[_MAX_SUBHEADERS:TOP_ROWS] or below[2:]
    numeric = _numeric_columns(rest) if header.cells else []

    def is_subheader(row: NumberedRow) -> bool:
        pairs = [(row.text(at), header.text(at)) for at in numeric]
        if not pairs or any(_NUMBER_LIKE.fullmatch(cell) for cell, _ in pairs):
            return False
        names_again = any(cell and (_letters(cell) == _letters(name) or cell.startswith('{"')) for cell, name in pairs)
        return names_again or any(cell.casefold() in ("response", "open-ended response") for cell in row.filled)

    return len(list(takewhile(is_subheader, below[:_MAX_SUBHEADERS])))


def _has_unnamed_index(rows: Sequence[NumberedRow]) -> bool:
    """Whether a column is blank in the first row and then counts 0, 1, 2, as pandas saves its index."""
    index = ["", *map(str, range(len(rows) - 1))]
    return len(rows) > 2 and any([row.text(at) for row in rows] == index for at in range(len(rows[1].cells)))


def _numeric_columns(rows: Sequence[NumberedRow]) -> list[int]:
    width = max((len(row.cells) for row in rows), default=0)
    return [at for at in range(width) if all(_NUMBER_LIKE.fullmatch(row.text(at)) for row in rows)]


def _is_data_row(first: NumberedRow, rest: Sequence[NumberedRow]) -> bool:
    """Whether the row has a sentence, and a number wherever the rest do. A sentence alone could be a question."""
    numeric = _numeric_columns(rest) if len(rest) > 1 else []
    has_sentence = any(len(cell.split()) >= _SENTENCE_WORDS for cell in first.filled)
    return has_sentence and bool(numeric) and all(_NUMBER_LIKE.fullmatch(first.text(at)) for at in numeric)


def drop_repeats_and_footer(header: NumberedRow, body: Sequence[NumberedRow]) -> list[NumberedRow]:
    """Drop repeats of the header, and a footer: single cells after a gap, under full rows."""
    rows = [row for row in body if len(header.filled) < 2 or row.cells != header.cells]
    end = next((place for place, row in enumerate(rows) if len(row.filled) < 2), len(rows))
    is_footer = 1 < end < len(rows) and rows[end].number > rows[end - 1].number + 1
    return rows[:end] if is_footer and all(len(row.filled) == 1 == row.extent for row in rows[end:]) else rows


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def _table_starts(rows: Sequence[NumberedRow]) -> Iterator[NumberedRow]:
    """Yield the rows that follow a gap or are wider than all before them, as a header under a title is."""
    widest = previous = 0
    for row in rows:
        if len(row.filled) > widest or row.number > previous + 1:
            yield row
        widest, previous = max(widest, len(row.filled)), row.number


def _has_only_titles_above(header: NumberedRow, rows: Sequence[NumberedRow], layout: Layout) -> bool:
    """Whether the rows above can be skipped. The more known names the header has, the less this demands."""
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


def _is_all_labels(row: NumberedRow) -> bool:
    return not any(map(_NUMBER_OR_SENTENCE.fullmatch, (cell[-200:] for cell in row.filled)))


def _is_header(row: NumberedRow, rows: Sequence[NumberedRow]) -> bool:
    """Whether a row with no known name is unlike the rows of items under it."""
    below = [other for other in rows if other.number > row.number]
    numeric = _numeric_columns(below[_MAX_SUBHEADERS:] or below) if len(below) > 1 else []
    over_numbers = [row.text(at) for at in numeric if at or row.text(at)]
    if over_numbers and all(cell and not _NUMBER_LIKE.fullmatch(cell) for cell in over_numbers):
        return True  # names over numbers or dates, whatever its other cells say
    if len(row.filled) > 1 or len(rows) == 1:
        first = next(at for at, cell in enumerate(row.cells) if cell != "")
        is_numbered_like_items = all(re.search(r"\d", other.text(first)) for other in (row, rows[-1]))
        has_prose = any(len(cell.split()) > 4 and not cell.endswith(("?", ":")) for cell in row.filled)
        return _is_all_labels(row) and not is_numbered_like_items and not has_prose
    # A single column gives no sign but length: a word or two, or a question, above phrases.
    own, words = len(row.filled[0].split()), [len(other.filled[0].split()) for other in rows if other is not row]
    is_only_question = [other for other in rows if other.filled[0].endswith("?")] == [row]
    return (
        is_only_question or (own == 1 and median(words) > 2) or (own <= 3 and min(words) > own + 1 and len(words) > 2)
    )
