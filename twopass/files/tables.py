"""Turns the rows of a table into records."""

from collections.abc import Sequence

from twopass.errors import InputError
from twopass.files.headers import (
    NO_HEADER,
    NumberedRow,
    count_names,
    count_subheaders,
    drop_repeats_and_footer,
    find_header,
)
from twopass.files.layout import Layout
from twopass.intake.textless import spans
from twopass.models.rows import ItemList, TableRow

MAX_CELLS = 50_000_000


def records_of(rows: Sequence[NumberedRow], name: str, layout: Layout) -> ItemList:
    if not rows:
        raise InputError(f"{name} is empty")
    header = NO_HEADER if layout.header_row == 0 else find_header(rows, name, layout)
    below = [row for row in rows if row.number > header.number]
    body = drop_repeats_and_footer(header, below[count_subheaders(header, below) :])
    for row in body if header.cells else ():
        if row.extent > len(header.cells):
            raise InputError(
                f"{name}, row {row.number}: {row.extent} cells under a header of {len(header.cells)}; quote the cell "
                f"that holds a delimiter, or give {layout.flag('delimiter')} or {layout.flag('header-row')}"
            )
    notes = []
    if skipped := sorted({row.number for row in rows} - {header.number, *(row.number for row in body)}):
        notes.append(f"Left out, as titles, further headers or a footer: {spans('row', skipped)}.")
    if layout.header_row is None and not header.cells:
        notes.append(
            f"It has no header, since its first row is like the others; {layout.flag('header-row')} names one."
        )
    elif layout.header_row is None and len(header.filled) == 1 and not count_names(header.filled, layout):
        notes.append(f"“{header.filled[0]}” was taken for the header, and is no item.")
    return ItemList(records_under(header, body, name), notes)


def records_under(header: NumberedRow, body: Sequence[NumberedRow], name: str) -> list[TableRow]:
    columns = _columns(header, body)
    if len(columns) * len(body) > MAX_CELLS:
        raise InputError(f"{name} has more cells than the limit of {MAX_CELLS:,}")
    return [
        TableRow({title: cells[at] if at < len(cells) else "" for title, at in columns.items()}, number)
        for number, cells in body
    ]


def _columns(header: NumberedRow, body: Sequence[NumberedRow]) -> dict[str, int]:
    """Map a unique name to the position of each column that has a name or a value."""
    used = {at for row in (header, *body) for at, cell in enumerate(row.cells) if cell != ""}
    columns: dict[str, int] = {}
    for at in sorted(used):
        title = wanted = header.text(at) or f"column_{at + 1}"
        while title in columns:
            title = f"{wanted}_{at + 1}" if title == wanted else f"{title}_"
        columns[title] = at
    return columns
