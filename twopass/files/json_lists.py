"""Finds the list of items in a JSON or JSON Lines text."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import numbered_lines, parse_json
from twopass.files.headers import NumberedRow, rows_with_content
from twopass.files.json_tables import as_records
from twopass.files.layout import Layout
from twopass.files.results import is_result, result_from
from twopass.files.tables import records_of
from twopass.grouping import grouped
from twopass.intake.limits import MAX_DEPTH
from twopass.intake.values import text_in
from twopass.models.rows import ItemList
from twopass.result import Result

EVERY_LIST = "*"

_TWO_OBJECT_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
_JSON_START = re.compile(r"""\s*(?://.*\n\s*)*(?:\w+ = )?(\{\s*["'}]|\[\s*(["'{\[\]]|null|[-\d.]+\s*,))""")
_PYTHON_START = re.compile(r"\s*(?:\w+ = |(?=[\[{\s]+'))")
_MIN_WORD_RATIO, _NEARLY_ALL, _MAX_KEYS = 4, 0.8, 20


def is_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def read_json_list(text: str, name: str, layout: Layout) -> ItemList | Result:
    if _TWO_OBJECT_LINES.match(text):
        return read_json_lines(text, name)
    value = _parse_json_or_python(text, name)
    if isinstance(value, list) and not (layout.list_key or "").startswith("[]"):
        return _items_in(value, "", name, layout)
    if is_result(value) and not layout.list_key:
        return result_from(value, name)
    lists = dict(_lists_in(value, layout))
    chosen = _choose_lists(lists, name, layout)
    others = list(_keys_beside(value, chosen)) if isinstance(value, dict) else []
    place = _quote_keys(chosen) if chosen[0] else "its other keys"
    notes = [f"The items are under {place}. Left out: {_quote_keys(others)}."] if others else []
    found = _items_in([item for key in chosen for item in lists[key]], chosen[0], name, layout)
    return ItemList(found, [*notes, *found.notes])


def read_json_lines(text: str, name: str) -> ItemList:
    return ItemList(parse_json(line, name, number) for number, line in numbered_lines(text, name))


def _items_in(values: list[Any], key: str, name: str, layout: Layout) -> ItemList:
    """Turn a list into items. A list of lists is a table; records that may be only sections get a note."""
    if values and all(isinstance(row, list) for row in values):
        if any(isinstance(cell, dict) for row in values for cell in row):  # the pages of an API's answer
            return ItemList(item for page in values for item in page)
        rows = (NumberedRow(n, ["" if cell is None else cell for cell in row]) for n, row in enumerate(values, 1))
        return records_of(rows_with_content(rows), name, layout)
    for inner, items in _inner_lists(values[:_MAX_KEYS]).items():
        if len(items) > 1 and len(text_in(items)) > _NEARLY_ALL * len(text_in(values[:_MAX_KEYS])):
            remedy = f"{layout.flag('list-key')} '{key}[].{inner}'"
            if len(values) == 1:
                return ItemList(items, [f"The items are under {inner!r} in its only record."])
            return ItemList(
                values, [f"Most of each item is a list under {inner!r}. If those are the items, say {remedy}."]
            )
    return ItemList(values)


def _inner_lists(values: list[Any]) -> dict[str, list[Any]]:
    lists = ((key, part) for each in values if isinstance(each, dict) for key, part in each.items())
    return grouped((key, item) for key, part in lists if isinstance(part, list) for item in part)


def _parse_json_or_python(text: str, name: str) -> Any:
    if start := _PYTHON_START.match(text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text[start.end() :].strip())
    return parse_json(text, name)


def _choose_lists(lists: dict[str, list[Any]], name: str, layout: Layout) -> list[str]:
    if not lists:
        raise InputError(f"{name} is neither a JSON list nor an object that holds one")
    keys, flag = _quote_keys(list(lists)), layout.flag("list-key")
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
    fields = {key: next((set(item) for item in lists[key] if isinstance(item, dict)), None) for key in likely}
    is_longest = words[best] > _MIN_WORD_RATIO * sum(words[key] for key in others)
    if is_longest and all(fields[key] != fields[best] for key in others):
        return [best]
    raise InputError(f"{name} holds several lists ({keys}); choose one with {flag}, or all with {flag} '{EVERY_LIST}'")


def _lists_in(value: Any, layout: Layout, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Yield each outermost list, or object that stands for one, with its dotted key."""
    if isinstance(value, list):
        yield ".".join(path), value
        inner = _inner_lists(value) if "[]." in (layout.list_key or "") else {}
        yield from ((f"{'.'.join(path)}[].{key}", items) for key, items in inner.items())
    elif isinstance(value, dict) and len(path) < MAX_DEPTH:
        prefix = "".join(f"{key}." for key in path)
        key_is_deeper = layout.list_key and layout.list_key.startswith(prefix)
        if not key_is_deeper and (records := as_records(value, layout, is_whole=not path)):
            yield ".".join(path), records
        else:
            for key, part in value.items():
                yield from _lists_in(part, layout, (*path, str(key)))


def _keys_beside(value: Any, chosen: list[str], prefix: str = "") -> Iterator[str]:
    """Yield the keys outside the chosen lists that hold any text."""
    paths = {each.partition("[]")[0] for each in chosen}
    for key, part in value.items() if "" not in paths else ():
        if isinstance(part, dict) and any(each.startswith(f"{prefix}{key}.") for each in paths):
            yield from _keys_beside(part, chosen, f"{prefix}{key}.")
        elif f"{prefix}{key}" not in paths and text_in(part):
            yield f"{prefix}{key}"
    if "" in paths and any(isinstance(part, dict) for part in value.values()):
        yield from (str(key) for key, part in value.items() if isinstance(part, str) and part)


def _quote_keys(keys: list[str]) -> str:
    return ", ".join(map(repr, keys[:_MAX_KEYS]))
