"""A list of items from a file of any format."""

import re
from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.files.bullets import is_bullet_list, read_bullets
from twopass.files.decoding import decode, name_of, numbered_lines, read_bytes
from twopass.files.delimited import read_rows, starts_with_header
from twopass.files.json_lists import read_json_lines, read_json_list
from twopass.files.layout import Format, Layout, format_by_extension
from twopass.files.survivors import without_added_columns
from twopass.files.tables import records_of
from twopass.intake.limits import MAX_ITEMS
from twopass.models.result import Result

_ZIP_MAGIC, _OLD_OFFICE_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(["{\[\]]|null|[-\d.]+\s*,))')
_FENCE_START = re.compile(r"\s*```\w*[ \t]*\n")


def read_items(path: Path | str, layout: Layout | None = None) -> list[Any]:
    """Strings or dicts, as `deduplicate` takes them. A saved result gives its survivors."""
    found = read_items_or_result(path, layout)
    return found.survivors if isinstance(found, Result) else found


def read_items_or_result(path: Path | str, layout: Layout | None = None) -> list[Any] | Result:
    layout, name = layout or Layout(), name_of(path)
    data = read_bytes(path)
    if data.startswith(_OLD_OFFICE_MAGIC):
        raise InputError(f"{name} is an old or password-protected Office file; save it as plain .xlsx or .csv")
    known = format_by_extension(path)
    # .txt says little: Excel saves tables under it, and people paste anything into it.
    stated = layout.format or (None if known == "lines" else known)
    format = "xlsx" if data.startswith(_ZIP_MAGIC) else stated
    if format == "xlsx":
        from twopass.files.workbooks import read_sheet  # openpyxl is slow to import, and brings numpy

        items: list[Any] | Result = records_of(read_sheet(data, name, layout), name, layout)
    else:
        text = _unfenced(decode(data, layout.encoding, name, layout.flag("encoding")))
        if not text.strip():
            raise InputError(f"{name} is empty")
        format = format or _format_of(text, name, layout)
        items = _parse(text, format, name, layout)
    if isinstance(items, Result):
        return items
    if len(items) > MAX_ITEMS:
        raise InputError(f"{name} has more items than the limit of {MAX_ITEMS:,}")
    return [without_added_columns(item, is_delimited=format in ("csv", "tsv")) for item in items]


def _parse(text: str, format: Format, name: str, layout: Layout) -> list[Any] | Result:
    if format == "json" or (format == "jsonl" and text.lstrip().startswith("[")):
        return read_json_list(text, name, layout)
    if format == "jsonl":
        return read_json_lines(text, name)
    if format == "markdown":
        return read_bullets(text, name, layout)
    if format == "lines":
        return [line.strip() for _, line in numbered_lines(text, name)]
    return records_of(read_rows(text, name, layout, is_tsv=format == "tsv"), name, layout)


def _format_of(text: str, name: str, layout: Layout) -> Format:
    if layout.list_key or _JSON_START.match(text):
        return "json"
    if layout.delimiter or layout.header_row is not None or starts_with_header(text, layout):
        return "csv"
    lines = [line for _, line in numbered_lines(text, name)]
    if is_bullet_list(lines):
        return "markdown"
    if len(lines) > 1 and all("\t" in line.strip() for line in lines):
        raise InputError(f"{name} has a tab in every line; say {layout.flag('format')} tsv, or lines")
    return "lines"


def _unfenced(text: str) -> str:
    """A list copied from a chat may still be in its code fence. Lines keep their numbers."""
    start, rest = _FENCE_START.match(text), text.rstrip()
    if start and rest.endswith("\n```") and text.count("```") == 2:
        return "\n" * start[0].count("\n") + rest[start.end() : -3]
    return text
