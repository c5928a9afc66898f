"""Reads JSON objects that stand for a list: a table by column, as pandas writes it, or items by ID."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from twopass.files.headers import count_names
from twopass.files.layout import Layout
from twopass.intake.fields import canonical
from twopass.intake.values import text_in

Records = list[dict[Any, Any]]


def as_records(value: dict[Any, Any], layout: Layout, *, is_whole: bool) -> Records | None:
    """Return the records that an object stands for, or None if it is only a container."""
    return _from_lists(value, layout) or _from_objects(value, layout) or _from_texts(value, layout, is_whole=is_whole)


def _from_lists(value: dict[Any, Any], layout: Layout) -> Records | None:
    if not all(isinstance(part, list) for part in value.values()):
        return None
    if value.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in value["data"]):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    are_columns = len(value) > 1 and len(set(map(len, value.values()))) == 1 and count_names(map(str, value), layout)
    if are_columns and not any(isinstance(cell, dict) for column in value.values() for cell in column):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return None


def _from_objects(value: dict[Any, Any], layout: Layout) -> Records | None:
    """Read an object of objects, by row or by column. A few plain values, such as a version, may stand beside."""
    parts = {key: part for key, part in value.items() if isinstance(part, dict) and part}
    if 2 * len(parts) <= len(value) or any(isinstance(part, list) for part in value.values()) or _wraps_a_list(parts):
        return None
    inner = next(iter(parts.values())).keys()
    is_rectangle = all(part.keys() == inner for part in parts.values())
    if is_rectangle and _are_columns(parts.keys(), inner, layout):
        rows = {index: {column: part[index] for column, part in parts.items()} for index in inner}
        return list(rows.values()) if all(str(index).isdecimal() for index in inner) else _with_keys(rows)
    worded = Counter(key for part in parts.values() for key, cell in part.items() if isinstance(cell, str))
    is_shared = max(worded.values(), default=0) > (0 if is_rectangle else max(1, len(parts) / 2))
    return _with_keys(parts) if is_shared and len(parts) > 1 else None


def _from_texts(value: dict[Any, Any], layout: Layout, *, is_whole: bool) -> Records | None:
    if len(value) < 2 or count_names(map(str, value), layout) or not all(isinstance(v, str) for v in value.values()):
        return None
    if _are_numbered(value):
        return [{"id": key, "text": text} for key, text in value.items()]
    return [{"title": key, "text": text} for key, text in value.items()] if is_whole else None


def _wraps_a_list(parts: dict[Any, dict[Any, Any]]) -> bool:
    """Whether one value inside holds most of the text, as under "data" in an API's answer."""
    nested = [cell for part in parts.values() for cell in part.values() if isinstance(cell, list | dict)]
    return 2 * max((len(text_in(cell)) for cell in nested), default=0) > len(text_in(parts))


def _are_columns(outer: Collection[Any], inner: Collection[Any], layout: Layout) -> bool:
    """Whether the outer keys name columns. Items' keys have fewer usual names, then numbers, then are more."""

    def likeness_to_ids(keys: Collection[Any]) -> tuple[int, bool, int]:
        return -count_names(map(str, keys), layout), _are_numbered(keys), len(keys) * (len(outer) > 1)

    return likeness_to_ids(inner) > likeness_to_ids(outer)


def _are_numbered(keys: Collection[Any]) -> bool:
    return all(any(map(str.isdecimal, str(key))) for key in keys)


def _with_keys(records: dict[Any, dict[Any, Any]]) -> Records:
    has_own = any(canonical(str(field)) == "id" for record in records.values() for field in record)
    return [{"key" if has_own else "id": key} | record for key, record in records.items()]
