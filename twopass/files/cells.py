"""Values as spreadsheet cells that stay text."""

import json
import re
from typing import Any

from twopass.models.plain import plain

MAX_CELL_CHARS = 32_767

# Leading apostrophes count, so that `unguarded` undoes `guarded` for every text.
_FORMULA = re.compile(r"'*(\s*[-=+@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_text(value: Any) -> str:
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def guarded(text: str) -> str:
    """CSV has no cell types. An apostrophe is how a spreadsheet is told that this is text."""
    return f"'{text}" if is_like_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and is_like_formula(text[1:]) else text


def xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
