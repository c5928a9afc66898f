"""Salvages the good rows of a reply."""

import json
import re
from contextlib import suppress
from typing import Any

_FLAT_OBJECT = re.compile(r'\{\s*"(?:[^"\\]|\\.)*+"(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_AFTER_ELEMENT = re.compile(r"\s*[,\]]\s*")
_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>")
_ANSWER_START = re.compile(r"\s*(?:[{\[]|```)")


def read_rows(reply: str) -> list[dict[str, Any]]:
    """Read every complete, flat JSON object in the reply, whatever surrounds it.

    A row that was cut off has no closing brace, so a cut `17` is never read as `1`.
    """
    rows = []
    for match in _FLAT_OBJECT.finditer(_without_thought(reply)):
        try:
            rows.append(json.loads(match.group(), strict=False))
        except (ValueError, RecursionError):
            continue
    return rows


def read_list(reply: str, key: str) -> list[Any]:
    """Read the elements of every list under this key, so that a reply which answers twice shows both answers."""
    text = _without_thought(reply)
    return [each for start in re.finditer(rf'(?<!\\)"{key}"\s*:\s*\[\s*', text) for each in _elements(text, start)]


def _elements(text: str, place: re.Match[str] | None) -> list[Any]:
    """Read a list's elements, as far as they are whole."""
    elements = []
    with suppress(ValueError, RecursionError):
        while place and not place[0].rstrip().endswith("]"):
            element, end = _DECODER.raw_decode(text, place.end())
            place = _AFTER_ELEMENT.match(text, end)
            elements += [element] if place or isinstance(element, dict) else []
    return elements


def _without_thought(reply: str) -> str:
    """Drop a leading think block, whose drafts are not answers. Some servers send only its closing tag."""
    if _ANSWER_START.match(reply):
        return reply
    if end := _THOUGHT_END.search(reply):
        return reply[end.end() :]
    return "" if _THOUGHT_START.match(reply) else reply
