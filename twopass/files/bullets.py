"""An item as a Markdown bullet."""

import re

NOTE = "twopass:"
"""Starts the note that a survivors file puts under a bullet. It is no part of the item."""

_MARKUP = re.compile(r"[\\<&]|\A(?:[>\[]|[-+*](?=\s|\Z)|#(?=#*(?:\s|\Z))|([-*_`~])(?=\1\1))")
_NUMBERING = re.compile(r"\A(\d+)([.)](?:\s|\Z))")


def as_bullet(text: str, note: str) -> str:
    return f"- {_escaped(text)}\n" + (f"  > {NOTE} {_escaped(note)}\n" if note else "")


def _escaped(text: str) -> str:
    """One line that opens no block and no HTML tag."""
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
