"""Reads the items from a file of any format."""

from pathlib import Path

from click import unstyle

from twopass.errors import InputError
from twopass.files.decoding import check_line_count, decoded, name_of, read_bytes
from twopass.files.delimited import read_rows
from twopass.files.json_lists import is_like_json, read_json_lines, read_json_list
from twopass.files.layout import Format, Layout, format_by_extension
from twopass.files.pasted import detect_format, extract_payload, read_lines
from twopass.files.survivors import without_added_columns
from twopass.files.tables import records_of
from twopass.files.workbooks import read_sheet
from twopass.intake.limits import MAX_ITEMS
from twopass.intake.textless import with_text
from twopass.models.rows import ItemList
from twopass.result import Result
from twopass.rollups import ABSORBED

_ZIP_MAGIC, _OLD_OFFICE_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_items(path: Path | str, layout: Layout | None = None) -> ItemList:
    """Read strings or dicts for `deduplicate`, with `notes` on what was left out. A result gives its survivors."""
    found = read_items_or_result(path, layout)
    return ItemList(found.survivors) if isinstance(found, Result) else found


def read_items_or_result(path: Path | str, layout: Layout | None = None) -> ItemList | Result:
    return _read(read_bytes(path), name_of(path), format_by_extension(path), layout or Layout())


def items_in_text(text: str, name: str) -> ItemList:
    """Read a text, such as a model's reply, as a file with no extension would be read."""
    found = _read(text.encode(errors="replace"), name, None, Layout())
    return ItemList(found.survivors) if isinstance(found, Result) else found


def _read(data: bytes, name: str, by_extension: Format | None, layout: Layout) -> ItemList | Result:
    if data.startswith(_OLD_OFFICE_MAGIC):
        raise InputError(f"{name} is an old or password-protected Office file; save it as plain .xlsx or .csv")
    format = "xlsx" if data.startswith(_ZIP_MAGIC) else layout.format or by_extension
    notes: list[str] = []
    if format == "xlsx" and data:
        rows, notes = read_sheet(data, name, layout)
        found: ItemList | Result = records_of(rows, name, layout)
    else:
        text, notes = decoded(data, layout.encoding, name, layout.flag("encoding"))
        inner, outside = extract_payload(text)
        if inner != text and not (outside and (layout.format or format in ("csv", "tsv", "jsonl"))):
            text, notes = inner, notes + outside
            format = None if format == "markdown" else format  # a fence may hold any format
        if not text.strip():
            raise InputError(f"{name} is empty")
        format = layout.format or _choose_format(text, format, name, layout)
        found = _parse(text, format, name, layout, may_be_lines=by_extension != "markdown")
    if isinstance(found, Result):
        return found
    if len(found) > MAX_ITEMS:
        raise InputError(f"{name} has more items than the limit of {MAX_ITEMS:,}")
    own = [without_added_columns(item, is_delimited=format in ("csv", "tsv")) for item in found]
    kept, textless = with_text(own, layout.text_fields)
    items = ItemList((own[place] for place in kept), (f"{name}: {note}" for note in (*notes, *found.notes, *textless)))
    items.is_rolled_up = any(isinstance(item, dict) and item.get(ABSORBED) for item in found)
    return items


def _choose_format(text: str, by_name: Format | None, name: str, layout: Layout) -> Format:
    """Choose the format by name and content. People save a chat's answer under any name, and tables as .txt."""
    if by_name == "markdown" and is_like_json(text):
        return "json"
    if by_name == "json" and "```" in text and not is_like_json(text):
        return "markdown"
    return detect_format(text, name, layout) if by_name in (None, "lines") else by_name


def _parse(text: str, format: Format, name: str, layout: Layout, *, may_be_lines: bool) -> ItemList | Result:
    if format == "json" or (format == "jsonl" and text.lstrip().startswith("[")):
        return read_json_list(text, name, layout)
    if format == "jsonl":
        return read_json_lines(text, name)
    check_line_count(text, name)
    if format == "markdown":
        from twopass.files.documents import read_document

        if found := read_document(unstyle(text), name, layout):  # colour codes would hide a list's numbers
            return found
        if layout.unit or layout.format or not may_be_lines:
            remedy = f"for one item a line, say {layout.flag('format')} lines, or else {layout.flag('unit')} paragraphs"
            raise InputError(f"{name} has no {layout.unit or 'list, table or series of headings'}; {remedy}")
    if format in ("lines", "markdown"):
        return read_lines(text, name, is_exact=layout.format == "lines")
    return records_of(read_rows(text, name, layout, is_tsv=format == "tsv"), name, layout)
