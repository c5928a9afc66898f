"""Cuts a text into passages: its lines and sentences."""

_SENTENCE_ENDS = (". ", "! ", "? ", "。", "！", "？")
"""A no-break space does not count: it follows an abbreviation, as in "St. Albans"."""


def passages_in(text: str) -> list[str]:
    for end in _SENTENCE_ENDS:
        text = text.replace(end, f"{end}\n")
    return [passage for line in text.split("\n") if (passage := line.strip())]
