"""A field's value as text, as a number, and as something to compare."""

import math
import re
from collections.abc import Mapping
from typing import Any

_THOUSANDS = re.compile(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
_NUMBER = re.compile(r"(?i)[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?")
_SPAN = re.compile(r"(?i)(?:lines? ?|L)?(-?\d+(?:\.\d+)?)(?:\s*(?:[-–—\n]|\.\.|to)\s*L?(-?\d+(?:\.\d+)?))?")
_TRUTHS = {"yes": "true", "y": "true", "no": "false", "n": "false"}


def value_at(record: Mapping[str, Any], path: str) -> Any:
    """Return the value of a field, or of a nested one such as `location.file`, or None."""
    if path in record or "." not in path:
        return record.get(path)
    parents = (key for key, part in record.items() if isinstance(part, dict) and path.startswith(f"{key}."))
    found = (value_at(record[key], path[len(key) + 1 :]) for key in parents)
    return next((value for value in found if value is not None), None)


def spelled_out(value: Any) -> str:
    """Write a JSON value as text with its keys, numbers and truth values: a line for each element of a list."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, part in value.items() if (text := spelled_out(part)))
    if isinstance(value, list):
        return "\n".join(filter(None, map(spelled_out, value)))
    return str(value).lower() if isinstance(value, bool) else text_in(value, with_numbers=True)


def text_in(value: Any, *, with_numbers: bool = False) -> str:
    """Join all the strings in a JSON value, one to a line."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "\n".join(filter(None, [text_in(part, with_numbers=with_numbers) for part in parts]))
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    return str(value).removesuffix(".0") if with_numbers and is_number else ""


def as_number(text: str) -> float | None:
    digits = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    return float(digits) if _NUMBER.fullmatch(digits) else None


def as_span(value: Any) -> list[float]:
    """Read a number, or the ends of a range such as "130-134" or `[130, 134]`. Any other value gives none."""
    text = text_in(value, with_numbers=True)
    if (number := as_number(text)) is not None:
        return [number] if math.isfinite(number) else []
    span = _SPAN.fullmatch(text)
    ends = [float(end) for end in span.groups() if end] if span else []
    return ends if ends == sorted(ends) and all(map(math.isfinite, ends)) else []  # "2031-04" is a month


def comparable(value: Any) -> str:
    """Normalize a value, so that it is equal however a file spelled it: 1200 and "1,200.0", true and "TRUE"."""
    text = " ".join((str(value) if isinstance(value, bool) else text_in(value, with_numbers=True)).casefold().split())
    digits = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    return (
        re.sub(r"\.0*$|(?<=\.)(\d*?)0+$", r"\1", digits)
        if re.fullmatch(r"-?\d+\.?\d*", digits)
        else _TRUTHS.get(text, text)
    )
