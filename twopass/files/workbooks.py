"""Reads and writes Excel workbooks."""

import io
import json
import pickle
import re
import subprocess
import sys
from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import MAX_UNPACKED_BYTES
from twopass.files.escaping import is_like_formula
from twopass.files.headers import TOP_ROWS, NumberedRow, count_names, rows_with_content
from twopass.files.layout import Layout
from twopass.files.tables import MAX_CELLS
from twopass.models.plain import plain

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARS = 1_048_576, 16_384, 32_767
BASE_MEMORY, MEMORY_PER_BYTE = 1_000_000_000, 50
_EXACT_BELOW = 10**15  # Excel rounds a longer number
_WIDEST_PIXELS = 450
_FIRST_DATE = date(1900, 3, 1)  # Excel has no dates before 1900, and takes 1900 for a leap year
# XlsxWriter escapes a literal "_x0020_", but not two that share an underscore. Such text is written in runs.
_OVERLAPPING_ESCAPES = re.compile(r"(_x[0-9A-Fa-f]{4}){2}_")


def read_sheet(data: bytes, name: str, layout: Layout) -> tuple[list[NumberedRow], list[str]]:
    """Return the rows of the sheet that holds the items, and a note that names the other sheets."""
    parsed = _parse(data, name, layout.sheet)
    titles, flag = ", ".join(map(repr, parsed)), layout.flag("sheet")
    if layout.sheet is not None and all(rows is None for rows in parsed.values()):
        raise InputError(f"{name} has no {flag} {layout.sheet!r}; its sheets are {titles}")
    sheets = {title: rows for title in parsed if (rows := rows_with_content(parsed[title] or []))}
    named = [title for title in sheets if any(count_names(row.filled, layout) for row in sheets[title][:TOP_ROWS])]
    likely = named or list(sheets)
    if not likely:
        raise InputError(f"{name} is empty")
    if len(likely) > 1:
        raise InputError(f"{name} has several sheets ({titles}); choose one with {flag}")
    others = [repr(title) for title, rows in parsed.items() if title not in likely and rows != []]
    notes = [f"The items are on the sheet {likely[0]!r}. Left out: {', '.join(others)}."] if others else []
    return sheets[likely[0]], notes


def _parse(data: bytes, name: str, sheet: str | None) -> Any:
    """Call `sheet_process.parse` in a child process, with memory in proportion to the file."""
    memory = BASE_MEMORY + MEMORY_PER_BYTE * len(data)
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_process.py"))]
    request = pickle.dumps((memory, data, sheet, MAX_UNPACKED_BYTES, MAX_CELLS, MAX_COLUMNS))
    child = subprocess.run(command, input=request, capture_output=True, check=False)
    if child.returncode == 0:
        return pickle.loads(child.stdout)
    error = child.stderr.decode(errors="replace").strip()
    cause = error.rpartition("\n")[2].split(": ", 1)[-1]  # the message of the exception
    if not error or "memory allocation" in error or "MemoryError" in error:
        cause = f"it needs more than the limit of {memory // 10**6:,} MB of memory"
    raise InputError(f"{name} is not a readable .xlsx workbook: {cause}; save the list as .csv")


def write_sheet(rows: Sequence[Sequence[Any]]) -> bytes:
    """Return a workbook of these rows, of which the first is the header. No cell becomes a formula or a link."""
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    for count, limit, unit in ((len(rows), MAX_ROWS, "rows"), (len(rows[0]), MAX_COLUMNS, "columns")):
        if count > limit:
            raise InputError(f"an Excel sheet holds {limit:,} {unit}, not {count:,}; use .csv or .json")
    with Workbook(file := io.BytesIO(), {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("survivors")
        sheet.freeze_panes(1, 0)
        # Without the quote prefix, Excel would make a formula of such a text once its cell was edited.
        style = cache(lambda bold, quoted: book.add_format({"bold": bold, "quote_prefix": quoted}))
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if _fits_typed_cell(value):
                    sheet.write(row, column, value)
                elif fit_cell(text := cell_text(value)) != text:
                    raise InputError(f"an Excel cell holds only {MAX_CELL_CHARS:,} characters; use .csv or .json")
                elif _OVERLAPPING_ESCAPES.search(text):
                    sheet.write_rich_string(
                        row, column, *re.split("(?<=_)(?=x)", text), style(row == 0, is_like_formula(text))
                    )
                elif text:
                    sheet.write_string(row, column, text, style(row == 0, is_like_formula(text)))
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
        sheet.autofit(_WIDEST_PIXELS)
    return file.getvalue()


def _fits_typed_cell(value: Any) -> bool:
    """Whether Excel can hold this value unchanged as a number, a truth value or a date."""
    if type(value) is date:
        return value >= _FIRST_DATE
    return isinstance(value, int | float) and abs(value) < _EXACT_BELOW


def cell_text(value: Any) -> str:
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def fit_cell(text: str) -> str:
    """Cut a text to the length of a cell. Excel counts UTF-16 units, so an emoji is two characters."""
    units = text.encode("utf-16-le")
    is_short = len(units) <= 2 * MAX_CELL_CHARS
    return text if is_short else units[: 2 * MAX_CELL_CHARS - 2].decode("utf-16-le", "ignore") + "…"
