"""Turns the caller's objects and the result into data that any checkpointer can store, and back."""

import json
from collections.abc import Sequence
from typing import Any, Self

from langgraph.channels import LastValue
from langgraph.config import get_config

from twopass.models.plain import plain
from twopass.result import Result

_LONG_INTEGER, _DIGITS_IN_64_BITS = "$twopass:integer", 18


def storable(value: Any) -> Any:
    """Return plain data, in which an integer that may be too long for MessagePack is tagged text."""
    return json.loads(
        json.dumps(plain(value)),
        parse_int=lambda digits: int(digits) if len(digits) <= _DIGITS_IN_64_BITS else {_LONG_INTEGER: digits},
    )


def restored(value: Any) -> Any:
    """Undo `storable`."""
    return json.loads(
        json.dumps(plain(value)), object_hook=lambda data: int(data[_LONG_INTEGER]) if _LONG_INTEGER in data else data
    )


class _ResultData(dict[str, Any]):
    """A result as a dict for a checkpointer, which in this process still holds the caller's own objects."""

    def __init__(self, result: Result) -> None:
        super().__init__(storable(result))
        self.result = result


def has_thread() -> bool:
    """Say whether the running node's writes may be checkpointed."""
    return "thread_id" in get_config().get("configurable", {})


def to_write(result: Result) -> Any:
    """Return the result as a node must write it: a checkpointer saves writes before any channel sees them."""
    return _ResultData(result) if has_thread() else result


def as_result(value: Any) -> Any:
    if isinstance(value, _ResultData):
        return value.result
    return Result.model_validate(restored(value)) if isinstance(value, dict) else value


class ResultChannel(LastValue[Any]):
    """Holds a `Result`, and checkpoints it as format-1 data."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update([as_result(value) for value in values])

    def checkpoint(self) -> Any:
        return storable(self.value) if isinstance(self.value, Result) else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        return super().from_checkpoint(as_result(checkpoint))
