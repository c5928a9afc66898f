"""Callers' objects as JSON data."""

from typing import Any

from pydantic_core import to_jsonable_python


def plain(value: Any) -> Any:
    """Copy a value as dicts, lists and scalars. What JSON has no form for becomes its text."""
    return to_jsonable_python(value, by_alias=False, bytes_mode="base64", inf_nan_mode="constants", fallback=str)
