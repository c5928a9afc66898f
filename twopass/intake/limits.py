"""Limits on input, far above real use, so that a wrong file is refused at once."""

from typing import Any

from twopass.errors import InputError

MAX_ITEMS = 1_000_000
MAX_CHARS = 1_000_000
MAX_DEPTH = 32


def check_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"the list has {count:,} items; the limit is {MAX_ITEMS:,}")


def check_size(value: Any, subject: str) -> None:
    """Refuse JSON data that is too deep or too long, or whose text cannot be saved."""
    level, chars = [value], 0
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for part in level:
            if isinstance(part, str):
                chars += len(part)
                if not part.isascii():
                    _check_unicode(part, subject)
            elif isinstance(part, dict):
                below += (*part, *part.values())
            elif isinstance(part, list):
                below += part
        if chars > MAX_CHARS:
            raise InputError(f"{subject} is longer than the limit of {MAX_CHARS:,} characters")
        if not below:
            return
        level = below
    raise too_deep(subject)


def too_deep(subject: str) -> InputError:
    return InputError(f"{subject} is nested deeper than the limit of {MAX_DEPTH} levels")


def _check_unicode(text: str, subject: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{subject} holds half of a surrogate pair, which is not valid Unicode") from None
