"""The survivors of a result as a file, in the format of its extension."""

import csv
import gzip
import io
import json
from pathlib import Path
from typing import Any

from twopass.errors import InputError
from twopass.files.bullets import as_bullet
from twopass.files.cells import MAX_CELL_CHARS, as_text, guarded, unguarded
from twopass.files.layout import EXTENSIONS, Format, format_by_extension
from twopass.files.writing import write_atomically
from twopass.intake.fields import TEXT, canonical
from twopass.intake.items import contents_of
from twopass.models.content import heading_of, text_of
from twopass.models.plain import plain
from twopass.models.result import Result

# The prefix keeps them clear of a user's own columns, and lets a later run leave them out.
PRIORITY, ABSORBED, ABSORBED_TEXT = ADDED = ("twopass_priority", "twopass_absorbed", "twopass_absorbed_text")


def survivors_format(path: Path | str) -> Format:
    if found := format_by_extension(path):
        return found
    raise InputError(f"cannot tell the format of {path}; end its name in one of {', '.join(EXTENSIONS)}")


def write_survivors(result: Result, path: Path | str) -> None:
    try:
        content = _content(result, survivors_format(path))
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    data = content.encode() if isinstance(content, str) else content
    write_atomically(path, gzip.compress(data) if str(path).lower().endswith(".gz") else data)


def without_added_columns(item: Any, *, is_delimited: bool) -> Any:
    """An item of a survivors file as it was before it was written. Any other item is left alone."""
    if not isinstance(item, dict) or not any(canonical(name) in ADDED for name in item if "twopass" in name.lower()):
        return item
    own = {name: value for name, value in item.items() if canonical(name) not in ADDED}
    return {unguarded(name): unguarded(value) for name, value in own.items()} if is_delimited else own


def _content(result: Result, format: Format) -> str | bytes:
    contents, groups = contents_of(result), result.groups()
    added = {
        decision.id: {
            PRIORITY: decision.priority,
            ABSORBED: groups.get(decision.id, []),
            ABSORBED_TEXT: [
                heading_of(contents[item]) or text_of(contents[item]) for item in groups.get(decision.id, [])
            ],
        }
        for decision in result.decisions
        if decision.survives
    }
    if format == "lines":
        return "".join(" ".join(text_of(contents[item]).split()) + "\n" for item in added)
    if format == "markdown":
        return "".join(as_bullet(text_of(contents[item]), _note(columns)) for item, columns in added.items())

    originals = {decision.id: _record(item) for decision, item in zip(result.decisions, result.items, strict=True)}
    records = [originals[item] | columns for item, columns in added.items()]
    if format == "json":
        return json.dumps(plain(records), ensure_ascii=False, indent=2) + "\n"
    if format == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in plain(records))

    header = list(dict.fromkeys([*(name for record in originals.values() for name in record), *ADDED]))
    rows: list[list[Any]] = [header, *([cells.get(name) for name in header] for cells in map(_flattened, records))]
    if format == "xlsx":
        from twopass.files.workbooks import write_sheet

        return write_sheet(rows)
    return _delimited(rows, "\t" if format == "tsv" else ",")


def _record(item: Any) -> dict[str, Any]:
    record = item if isinstance(item, dict) else plain(item)  # a dict keeps its dates, for Excel
    return {TEXT: record} if isinstance(record, str) else {str(name): value for name, value in record.items()}


def _note(added: dict[str, Any]) -> str:
    return "; ".join(filter(None, [added[PRIORITY], *(f"absorbed “{text}”" for text in added[ABSORBED_TEXT])]))


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    def joined(parts: list[str], separator: str) -> str:
        text = separator.join(" ".join(part.split()) for part in parts)
        return text if len(text) <= MAX_CELL_CHARS else text[: MAX_CELL_CHARS - 1] + "…"

    return record | {ABSORBED: joined(record[ABSORBED], ", "), ABSORBED_TEXT: joined(record[ABSORBED_TEXT], " | ")}


def _delimited(rows: list[list[Any]], delimiter: str) -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([guarded(as_text(cell)) for cell in row] for row in rows)
    text = file.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # without the mark, Excel garbles accents
