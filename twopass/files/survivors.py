"""Writes the survivors of a result to a file, in the format of its extension."""

import csv
import gzip
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.files.escaping import NOTE, escape_formula, escape_markdown, unescape_formula
from twopass.files.layout import EXTENSIONS, Format, format_by_extension
from twopass.files.workbooks import cell_text, fit_cell, write_sheet
from twopass.files.writing import write_atomically
from twopass.intake.fields import canonical
from twopass.intake.items import contents_of
from twopass.intake.values import value_at
from twopass.models.content import text_of
from twopass.models.plain import plain
from twopass.models.rows import TableRow
from twopass.result import Result
from twopass.rollups import ABSORBED, ABSORBED_TEXT, ADDED, PRIORITY, SUPPORT, USUAL, RollUp, record_of


def check_columns(path: Path | str, roll_up: RollUp) -> Format:
    """Return the format that a name's extension stands for, or refuse one that cannot hold the roll-up."""
    if not (format := format_by_extension(path)):
        raise InputError(f"cannot tell the format of {path}; end its name in one of {', '.join(EXTENSIONS)}")
    if format in ("lines", "markdown") and (roll_up.sums or roll_up.collects or roll_up.columns):
        raise InputError(f"{path} has no columns to choose, sum or collect; write .csv, .xlsx or .json")
    return format


def write_survivors(
    result: Result,
    path: Path | str,
    *,
    top: int | None = None,
    sums: Sequence[str] = (),
    collects: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> None:
    """Write the survivors, or the best `top`.

    `sums` and `collects` name fields to aggregate over each group, and `columns` chooses and orders what is written.
    """
    format = check_columns(path, roll_up := RollUp(top, sums, collects, columns))
    try:
        content = _serialize(result, format, roll_up)
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    data = content.encode() if isinstance(content, str) else content
    write_atomically(path, gzip.compress(data) if str(path).lower().endswith(".gz") else data)


def without_added_columns(item: Any, *, is_delimited: bool) -> Any:
    """Remove the columns and escapes that `write_survivors` added. Any other item is left alone."""
    if not isinstance(item, dict) or not any(canonical(str(name)) in ADDED for name in item):
        return item
    own = {name: value for name, value in item.items() if canonical(name) not in ADDED}
    own = {unescape_formula(name): unescape_formula(value) for name, value in own.items()} if is_delimited else own
    return TableRow(own, item.number) if isinstance(item, TableRow) else own


def _serialize(result: Result, format: Format, roll_up: RollUp) -> str | bytes:
    rolled = roll_up.records(result)
    if format in ("lines", "markdown"):
        contents = contents_of(result)
        texts = {item: " ".join(text_of(contents[item]).split()) for item in rolled}
        return "".join(f"{text}\n" if format == "lines" else _bullet(text, rolled[i]) for i, text in texts.items())

    records, columns = list(rolled.values()), roll_up.columns_in(result.items)
    if format in ("json", "jsonl"):
        records = [
            {name: value_at(each, key) for name, key in columns.items()} if columns else each for each in records
        ]
        if format == "json":
            return json.dumps(plain(records), ensure_ascii=False, indent=2) + "\n"
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in plain(records))

    own = (name for item in result.items for name in record_of(item))
    columns = columns or {name: name for name in (*own, *USUAL, *(name for each in records[:1] for name in each))}
    separators = dict.fromkeys(roll_up.fields_in(result.items)[1], "; ") | {ABSORBED: ", ", ABSORBED_TEXT: " | "}
    flat = (record | {name: _joined(record[name], by) for name, by in separators.items()} for record in records)
    rows: list[list[Any]] = [[*columns], *([value_at(cells, key) for key in columns.values()] for cells in flat)]
    if format == "xlsx":
        return write_sheet(rows)
    return _delimited(rows, "\t" if format == "tsv" else ",")


def _bullet(text: str, record: dict[str, Any]) -> str:
    """Format a survivor in Markdown, with a note of its priority, what it absorbed and its support."""
    support = f"support {record[SUPPORT]:,}" if record[SUPPORT] not in (1, None) else ""
    parts = [record[PRIORITY], *(f"absorbed “{absorbed}”" for absorbed in record[ABSORBED_TEXT]), support]
    note = escape_markdown("; ".join(filter(None, parts)))
    return f"- {escape_markdown(text)}\n" + (f"  > {NOTE} {note}\n" if note else "")


def _joined(parts: list[Any], separator: str) -> str:
    return fit_cell(separator.join(" ".join(cell_text(part).split()) for part in parts))


def _delimited(rows: list[list[Any]], delimiter: str) -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([escape_formula(cell_text(cell)) for cell in row] for row in rows)
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # without the mark, Excel garbles accents
