"""Salvages the good rows of a reply."""

import json
import re
from typing import Any

_FLAT_OBJECT = re.compile(r'\{\s*"(?:[^"\\]|\\.)*+"(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}', re.DOTALL)
_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>")
_ANSWER_START = re.compile(r"\s*(?:[{\[]|```)")


def read_rows(reply: str) -> list[dict[str, Any]]:
    """Every complete, flat JSON object in the reply, whatever surrounds it.

    A row that was cut off has no closing brace, so a cut `17` is never read as `1`.
    """
    rows = []
    for match in _FLAT_OBJECT.finditer(_without_thought(reply)):
        try:
            rows.append(json.loads(match.group(), strict=False))
        except (ValueError, RecursionError):
            continue
    return rows


def _without_thought(reply: str) -> str:
    """Drop a leading think block, whose drafts are not answers. Some servers send only its closing tag."""
    if _ANSWER_START.match(reply):
        return reply
    if end := _THOUGHT_END.search(reply):
        return reply[end.end() :]
    return "" if _THOUGHT_START.match(reply) else reply
