"""The list in a JSON or JSON Lines text."""

import re
from collections.abc import Iterator
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import numbered_lines, parse_json
from twopass.files.layout import Layout
from twopass.files.results import is_result, result_from
from twopass.intake.limits import MAX_DEPTH
from twopass.models.result import Result

_TWO_OBJECT_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")


def read_json_list(text: str, name: str, layout: Layout) -> list[Any] | Result:
    if _TWO_OBJECT_LINES.match(text):
        return read_json_lines(text, name)
    value = parse_json(text, name)
    if isinstance(value, list):
        return value
    if is_result(value) and not layout.list_key:
        return result_from(value, name)
    return _chosen(dict(_lists_in(value)), name, layout)


def read_json_lines(text: str, name: str) -> list[Any]:
    return [parse_json(line, name, number) for number, line in numbered_lines(text, name)]


def _chosen(lists: dict[str, list[Any]], name: str, layout: Layout) -> list[Any]:
    if not lists:
        raise InputError(f"{name} is neither a JSON list nor an object that holds one")
    keys, flag = ", ".join(map(repr, list(lists)[:20])), layout.flag("list-key")
    if layout.list_key:
        if layout.list_key not in lists:
            raise InputError(f"{name} has no list under {flag} {layout.list_key!r}; its lists are {keys}")
        return lists[layout.list_key]
    likely = [found for found in lists.values() if any(isinstance(item, str | dict) for item in found)]
    if len(likely or lists) > 1:
        raise InputError(f"{name} holds several lists ({keys}); choose one with {flag}")
    return (likely or list(lists.values()))[0]


def _lists_in(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Each list that is not inside another, under its dotted key."""
    if isinstance(value, list):
        yield ".".join(path), value
    elif isinstance(value, dict) and len(path) < MAX_DEPTH:
        for key, part in value.items():
            yield from _lists_in(part, (*path, key))
