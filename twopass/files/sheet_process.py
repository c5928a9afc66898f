"""A script that parses a workbook: a pickled request on standard input, a pickled answer on standard output.

The parser allocates a sheet's whole rectangle and aborts when memory runs out, and a file of 5 KB can ask for
gigabytes. So it runs in a process of its own, which limits its memory and imports nothing of twopass.
"""

import io
import pickle
import sys
from datetime import date
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum


def parse(data: bytes, wanted: str | None, max_bytes: int, max_cells: int, max_columns: int) -> dict[str, Any]:
    """Return the numbered rows of each sheet by title. Sheets that are not wanted, or else hidden, have None."""
    if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > max_bytes:
        raise ValueError(f"it unpacks to more than the limit of {max_bytes:,} bytes")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    found, cells = dict.fromkeys(sheet.name for sheet in sheets), 0
    if wanted is None:
        titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or list(found)
    else:
        titles = [title for title in found if title.casefold().split() == wanted.casefold().split()]
    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        height, width = (index + 1 for index in sheet.end or (-1, -1))
        cells += height * width
        if cells > max_cells or width > max_columns:
            raise ValueError(f"the sheet {title!r} reaches row {height:,} and column {width:,}, which is too large")
        rows: Any = enumerate(sheet.to_python(skip_empty_area=False, preserve_errors=True), 1)
        found[title] = [(number, list(map(_value, row))) for number, row in rows if row.count("") < len(row)]
    return found


def _value(cell: Any) -> Any:
    """Convert a cell to text, a number or a date. Times are not ISO 8601, whose "T" would make them count as words."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    if isinstance(cell, CellError):
        return cell.value
    return cell if type(cell) in (int, bool, date) else str(cell)


if __name__ == "__main__":
    max_memory, *request = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":  # other systems do not enforce this limit
        import resource

        inherited, hard = resource.getrlimit(resource.RLIMIT_AS)
        if not 0 <= inherited < max_memory:
            resource.setrlimit(resource.RLIMIT_AS, (max_memory, hard))
    pickle.dump(parse(*request), sys.stdout.buffer)
