"""Excel workbooks, in and out."""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font

from twopass.errors import InputError
from twopass.files.cells import MAX_CELL_CHARS, as_text, is_like_formula, xml_safe
from twopass.files.decoding import check_unpacked_size
from twopass.files.headers import TOP_ROWS, Row, count_names, rows_with_content
from twopass.files.layout import Layout
from twopass.files.tables import check_cell_count
from twopass.intake.fields import canonical

_EXACT_BELOW = 10**15  # Excel rounds a longer number


def read_sheet(data: bytes, name: str, layout: Layout) -> tuple[list[Row], list[str]]:
    """Its rows, and a note if there are other sheets."""
    try:
        check_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = _choose(book.worksheets, name, layout)
            rows = rows_with_content(_rows(sheet, name))
            others = [repr(other.title) for other in book.worksheets if other is not sheet and any(_rows(other, name))]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever zipfile, the XML parser or its own lookups raise
        raise InputError(f"{name} is not a readable .xlsx workbook: {error}") from None
    width = max((row.extent for row in rows), default=0)
    check_cell_count(width * len(rows), name)
    notes = [f"The items are on the sheet {sheet.title!r}. Left out: {', '.join(others)}."] if others else []
    return [Row(number, cells + [""] * (width - len(cells))) for number, cells in rows], notes


def write_sheet(rows: Sequence[Sequence[Any]]) -> bytes:
    """The first row is the header."""
    values = [[_writable(value) for value in row] for row in rows]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("survivors")
    sheet.freeze_panes = "A2"
    for number, row in enumerate(values):
        sheet.append([_cell(sheet, value, is_header=number == 0) for value in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def _choose(sheets: Sequence[Any], name: str, layout: Layout) -> Any:
    titles, flag = ", ".join(repr(sheet.title) for sheet in sheets), layout.flag("sheet")
    if layout.sheet is not None:
        for sheet in sheets:
            if canonical(sheet.title) == canonical(layout.sheet):
                return sheet
        raise InputError(f"{name} has no {flag} {layout.sheet!r}; its sheets are {titles}")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    tops = {sheet: top for sheet in visible if (top := list(islice(_rows(sheet, name), TOP_ROWS)))}
    named = [sheet for sheet, top in tops.items() if any(count_names(row.filled, layout) for row in top)]
    likely = named or list(tops) or visible[:1]
    if len(likely) > 1:
        raise InputError(f"{name} has several sheets ({titles}); choose one with {flag}")
    return likely[0]


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # the size that a file states is often wrong
    cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values) + 1
        check_cell_count(cells, name)
        if any(value is not None for value in values):
            yield Row(number, list(map(_readable, values)))


def _readable(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if isinstance(value, str | int | float):
        return value
    # Not ISO 8601, whose "T" would make a column of times count as text.
    return "" if value is None else str(value)


def _writable(value: Any) -> Any:
    is_exact_number = isinstance(value, int | float) and abs(value) < _EXACT_BELOW and math.isfinite(value)
    if is_exact_number or type(value) is date:
        return value
    text = xml_safe(as_text(value))
    if len(text) > MAX_CELL_CHARS:
        raise InputError(f"an Excel cell holds {MAX_CELL_CHARS:,} characters, not {len(text):,}; use .csv or .json")
    return text or None


def _cell(sheet: Any, value: Any, *, is_header: bool) -> Any:
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl takes "=…" for a formula and "#N/A" for an error
        if is_like_formula(value):
            cell.quotePrefix = True  # and so would Excel, once the cell was edited
    if is_header:
        cell.font = Font(bold=True)
    return cell
