"""Which fields of the items are the ID, the heading and the compared text, and which keep items apart."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from twopass.errors import InputError
from twopass.intake.columns import metadata_in
from twopass.intake.values import text_in
from twopass.models.result import Fields, Role
from twopass.models.settings import Preset, Settings

TEXT = "text"
"""The field under which an item that is a bare string is read."""

_PART_OF_A_CLAIM: tuple[Role, ...] = ("person", "quantity", "flag", "label")
_NOT_WORDS = re.compile(
    r"""(?ix) true | false | null | none | nan | \#?n/?a
    | [-+]?[\d.,]+ e[-+]?\d+                        # 5E-01
    | [\d./-]+ [T\s] [\d:.+-]+ \s? (?:Z|UTC|[AP]M)?   # a date with a time
    """
)


def canonical(name: str) -> str:
    """A field name without the case and spacing that vary between saved files."""
    return "_".join(name.casefold().split())


def choose_fields(
    records: Sequence[Any],
    id_field: str | None = None,
    text_fields: Sequence[str] = (),
    within: Sequence[str] = (),
    preset: Preset = "ideas",
) -> Fields:
    rows, names = _as_table(records)
    if not rows:
        return Fields()
    apart = [_named(name, names, "within field") for name in within]
    identifier = _named(id_field, names, "ID field") if id_field else _id_field([n for n in names if n not in apart])
    text, left_out = [_named(name, names, "text field") for name in text_fields], dict[str, Role]()
    if not text:
        others = [name for name in names if name != identifier and name not in apart]
        roles = metadata_in(rows, [name for name in others if not _is_id(name)])
        left_out = {name: roles.get(name, "key") for name in others if name in roles or _is_id(name)}
        text = [name for name in others if name not in left_out and any(text_in(row.get(name)) for row in rows)]
        apart += [name for name, role in left_out.items() if preset == "claims" and role in _PART_OF_A_CLAIM]
    return Fields(
        id=identifier,
        heading=_heading_among(text),
        text=list(dict.fromkeys(text)),
        within=list(dict.fromkeys(apart)),
        left_out={name: role for name, role in left_out.items() if name not in apart},
    )


def with_ranking_fields(fields: Fields, records: Sequence[Any], settings: Settings) -> Fields:
    """A weight or a category is no part of what an item says, unless the user names it as text too."""
    wanted = {"weight field": settings.weight_field, "category field": settings.category_field}
    if not (records and any(wanted.values())):
        return fields
    names = _as_table(records)[1]
    weight, category = (name and _named(name, names, role) for role, name in wanted.items())
    changes: dict[str, Any] = {"weight": weight, "category": category}
    if not settings.text_fields:
        roles = {name: role for name, role in ((category, "status"), (weight, "weight")) if name}
        text = [name for name in fields.text if name not in roles] or fields.text
        within = fields.within if settings.within else [name for name in fields.within if name != weight]
        left_out = fields.left_out | {name: role for name, role in roles.items() if name not in (*text, *within)}
        changes |= {"text": text, "heading": _heading_among(text), "within": within, "left_out": left_out}
    return fields.model_copy(update=changes)


def field_named(wanted: str, records: Sequence[Any], role: str) -> str:
    """As the records spell it."""
    return _named(wanted, _as_table(records)[1], role)


def worded_fields(records: Sequence[Any], identifier: str | None) -> Fields:
    """Every field that holds words. Version 0.1 compared these, and its corrections know an item by them."""
    rows, names = _as_table(records)
    others = [name for name in names if name != identifier and not _is_id(name)]
    text = [name for name in others if any(_is_worded(text_in(row.get(name))) for row in rows)]
    return Fields(id=identifier, heading=_heading_among(text), text=text)


def _as_table(records: Sequence[Any]) -> tuple[list[dict[str, Any]], list[str]]:
    rows = [{TEXT: record} if isinstance(record, str) else record for record in records]
    return rows, list(dict.fromkeys(chain.from_iterable(rows)))


def _heading_among(text: list[str]) -> str | None:
    return next((name for wanted in ("name", "title") for name in text if canonical(name) == wanted), None)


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


def _is_worded(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _NOT_WORDS.fullmatch(text)
