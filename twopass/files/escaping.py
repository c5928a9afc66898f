"""Escapes users' text, so that it stays text in a spreadsheet or a Markdown file."""

import re

NOTE = "twopass:"
"""Starts the note that a survivors file puts under a bullet. It is no part of the item."""

# Leading apostrophes count, so that `unescape_formula` undoes `escape_formula` for every text.
_FORMULA = re.compile(r"'*(\s*[-=+@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_MARKUP = re.compile(r"[\\<&]|\A(?:[>\[]|[-+*](?=\s|\Z)|#(?=#*(?:\s|\Z))|([-*_`~])(?=\1\1))")
_NUMBERING = re.compile(r"\A(\d+)([.)](?:\s|\Z))")


def is_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def escape_formula(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula, since CSV has no cell types."""
    return f"'{text}" if is_like_formula(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and is_like_formula(text[1:]) else text


def escape_markdown(text: str) -> str:
    """Return the text as one line that opens no block and no HTML tag."""
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
