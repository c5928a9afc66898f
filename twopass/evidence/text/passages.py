"""Cuts a text into passages: its lines and sentences."""

import re

_BREAK = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")
"""A no-break space does not count: it follows an abbreviation, as in "St. Albans"."""


def passages_in(text: str) -> list[str]:
    return [passage for part in _BREAK.split(text) if (passage := part.strip())]
