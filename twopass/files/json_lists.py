"""The list in a JSON or JSON Lines text."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import numbered_lines, parse_json
from twopass.files.headers import count_names
from twopass.files.layout import Layout
from twopass.files.results import is_result, result_from
from twopass.intake.fields import canonical
from twopass.intake.limits import MAX_DEPTH
from twopass.intake.values import text_in
from twopass.models.result import Result
from twopass.models.rows import ItemList

EVERY_LIST = "*"

_TWO_OBJECT_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
_JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*(["'{\[\]]|null|[-\d.]+\s*,))""")
_AS_PYTHON_PRINTS = re.compile(r"\s*[\[{\s]+'")
_OUTWEIGHS, _KEYS_NAMED = 4, 20


def is_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def read_json_list(text: str, name: str, layout: Layout) -> ItemList | Result:
    if _TWO_OBJECT_LINES.match(text):
        return read_json_lines(text, name)
    value = _parsed(text, name)
    if isinstance(value, list):
        return ItemList(value)
    if is_result(value) and not layout.list_key:
        return result_from(value, name)
    lists = dict(_lists_in(value, layout))
    chosen = _chosen(lists, name, layout)
    others = list(_keys_beside(value, chosen)) if chosen != [""] else []
    notes = [f"The items are under {_named(chosen)}. Left out: {_named(others)}."] if others else []
    return ItemList((item for key in chosen for item in lists[key]), notes)


def read_json_lines(text: str, name: str) -> ItemList:
    return ItemList(parse_json(line, name, number) for number, line in numbered_lines(text, name))


def _parsed(text: str, name: str) -> Any:
    if _AS_PYTHON_PRINTS.match(text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text.strip())
    return parse_json(text, name)


def _chosen(lists: dict[str, list[Any]], name: str, layout: Layout) -> list[str]:
    if not lists:
        raise InputError(f"{name} is neither a JSON list nor an object that holds one")
    keys, flag = _named(list(lists)), layout.flag("list-key")
    if layout.list_key and layout.list_key != EVERY_LIST:
        if layout.list_key not in lists:
            raise InputError(f"{name} has no list under {flag} {layout.list_key!r}; its lists are {keys}")
        return [layout.list_key]
    likely = [key for key, found in lists.items() if any(isinstance(item, str | dict) for item in found)] or list(lists)
    if len(likely) == 1 or layout.list_key:
        return likely
    # Lists of one kind are categories or versions. One of its own kind that holds nearly all the words is the list.
    words = {key: text_in(lists[key]).count(" ") for key in likely}
    *others, best = sorted(likely, key=words.__getitem__)
    if words[best] > _OUTWEIGHS * sum(map(words.__getitem__, others)) and _kind(lists[best]) not in [
        _kind(lists[key]) for key in others
    ]:
        return [best]
    raise InputError(f"{name} holds several lists ({keys}); choose one with {flag}, or all with {flag} '{EVERY_LIST}'")


def _lists_in(value: Any, layout: Layout, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Each list, or object that stands for one, that is not inside another, under its dotted key."""
    if isinstance(value, list):
        yield ".".join(path), value
    elif isinstance(value, dict) and len(path) < MAX_DEPTH:
        leads_on = (layout.list_key or "").startswith("".join(f"{key}." for key in path)) and layout.list_key not in (
            None,
            ".".join(path),
        )
        if not leads_on and (records := _as_records(value, layout, is_whole=not path)):
            yield ".".join(path), records
        else:
            for key, part in value.items():
                yield from _lists_in(part, layout, (*path, str(key)))


def _as_records(value: dict[Any, Any], layout: Layout, *, is_whole: bool) -> list[Any] | None:
    """A table by column, as pandas writes it, or items by ID."""
    parts, names = list(value.values()), count_names(map(str, value), layout)
    if value.keys() >= {"columns", "data"} and all(isinstance(part, list) for part in (*parts, *value["data"])):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        is_by_column = names and len(parts) > 1 and not any(isinstance(cell, dict) for part in parts for cell in part)
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)] if is_by_column else None
    if parts and all(isinstance(part, dict) and part for part in parts):
        is_rectangle = all(part.keys() == parts[0].keys() for part in parts)
        has_index = all(str(key).isdecimal() for key in parts[0])
        if is_rectangle and (has_index or names > count_names(map(str, parts[0]), layout)):
            rows = {index: {column: part[index] for column, part in value.items()} for index in parts[0]}
            return list(rows.values()) if has_index else _with_keys(rows)
        worded = Counter(key for part in parts for key, cell in part.items() if isinstance(cell, str))
        is_shared = max(worded.values(), default=0) > max(1, len(parts) / 2) or (is_rectangle and bool(worded))
        return _with_keys(value) if is_shared and len(parts) > 1 else None
    are_texts = len(parts) > 1 and not names and all(isinstance(part, str) for part in parts)
    if are_texts and all(any(map(str.isdecimal, str(key))) for key in value):
        return [{"id": key, "text": text} for key, text in value.items()]
    return [{"title": key, "text": text} for key, text in value.items()] if are_texts and is_whole else None


def _with_keys(records: dict[Any, dict[Any, Any]]) -> list[dict[Any, Any]]:
    has_own = any(canonical(str(field)) == "id" for record in records.values() for field in record)
    return [{"key" if has_own else "id": key} | record for key, record in records.items()]


def _keys_beside(value: Any, chosen: list[str], prefix: str = "") -> Iterator[str]:
    """Those that hold anything."""
    for key, part in value.items():
        if isinstance(part, dict) and any(each.startswith(f"{prefix}{key}.") for each in chosen):
            yield from _keys_beside(part, chosen, f"{prefix}{key}.")
        elif f"{prefix}{key}" not in chosen and text_in(part):
            yield f"{prefix}{key}"


def _kind(items: list[Any]) -> object:
    return next((set(item) for item in items if isinstance(item, dict)), str)


def _named(keys: list[str]) -> str:
    return ", ".join(map(repr, keys[:_KEYS_NAMED]))
