"""Which fields of the items are the ID, the heading and the compared text."""

import math
import re
from collections.abc import Sequence
from typing import Any

from twopass.errors import InputError
from twopass.models.result import Fields

TEXT = "text"
"""The field under which an item that is a bare string is read."""

_NOT_WORDS = re.compile(
    r"""(?ix) true | false | null | none | nan | \#?n/?a
    | [-+]?[\d.,]+ e[-+]?\d+                        # 5E-01
    | [\d./-]+ [T\s] [\d:.+-]+ \s? (?:Z|UTC|[AP]M)?   # a date with a time
    """
)


def canonical(name: str) -> str:
    """A field name without the case and spacing that vary between saved files."""
    return "_".join(name.casefold().split())


def text_in(value: Any, *, with_numbers: bool = False) -> str:
    """All the strings in a JSON value, one to a line."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "\n".join(filter(None, [text_in(part, with_numbers=with_numbers) for part in parts]))
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    return str(value).removesuffix(".0") if with_numbers and is_number else ""


def choose_fields(records: Sequence[Any], id_field: str | None = None, text_fields: Sequence[str] = ()) -> Fields:
    rows = [{TEXT: record} if isinstance(record, str) else record for record in records]
    if not rows:
        return Fields()
    names = list(dict.fromkeys(name for row in rows for name in row))
    identifier = _named(id_field, names, "ID field") if id_field else _id_field(names)
    text = [_named(name, names, "text field") for name in text_fields] or _text_fields(rows, names, identifier)
    heading = next((name for wanted in ("name", "title") for name in text if canonical(name) == wanted), None)
    return Fields(id=identifier, heading=heading, text=list(dict.fromkeys(text)))


def _named(wanted: str, names: list[str], role: str) -> str:
    matches = [wanted] if wanted in names else [name for name in names if canonical(name) == canonical(wanted)]
    if not matches:
        raise InputError(f"no item has the {role} {wanted!r}; the fields are {', '.join(map(repr, names[:20]))}")
    return matches[0]


def _id_field(names: list[str]) -> str | None:
    candidates = [name for name in names if canonical(name) == "id"] or [name for name in names if _is_id(name)]
    return candidates[0] if len(candidates) == 1 else None


def _is_id(name: str) -> bool:
    return canonical(name) == "id" or canonical(name).endswith("_id")


def _text_fields(rows: list[dict[str, Any]], names: list[str], identifier: str | None) -> list[str]:
    others = [name for name in names if name != identifier and not _is_id(name)]
    # A CSV file gives numbers and dates as strings. They are no more text than they would be in JSON.
    worded = [name for name in others if any(_is_worded(text_in(row.get(name))) for row in rows)]
    return worded or [name for name in others if any(text_in(row.get(name)) for row in rows)]


def _is_worded(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NOT_WORDS.fullmatch(text)
