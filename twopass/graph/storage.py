"""The graph's input, state and output as LangGraph holds them, and the caller's objects as it can store them."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Required, Self

from langgraph.channels import EphemeralValue, LastValue
from langgraph.config import get_config
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.graph.state import State
from twopass.models.plain import plain
from twopass.result import Result

_LONG_INTEGER, _DIGITS_IN_64_BITS = "$twopass:integer", 18


def storable(value: Any) -> Any:
    """Plain data in which an integer that may be too long for MessagePack is tagged text."""
    return json.loads(
        json.dumps(plain(value)),
        parse_int=lambda digits: int(digits) if len(digits) <= _DIGITS_IN_64_BITS else {_LONG_INTEGER: digits},
    )


def restored(value: Any) -> Any:
    return json.loads(
        json.dumps(plain(value)), object_hook=lambda data: int(data[_LONG_INTEGER]) if _LONG_INTEGER in data else data
    )


class _ResultData(dict[str, Any]):
    """Data to a checkpointer. In this process it also carries the result, and so the caller's own objects."""

    def __init__(self, result: Result) -> None:
        super().__init__(storable(result))
        self.result = result


def to_write(result: Result) -> Any:
    """A checkpointer saves a node's writes as they are, before any channel sees them. With no thread there is none."""
    return _ResultData(result) if "thread_id" in get_config().get("configurable", {}) else result


def _as_result(value: Any) -> Any:
    if isinstance(value, _ResultData):
        return value.result
    return Result.model_validate(restored(value)) if isinstance(value, dict) else value


class ResultChannel(LastValue[Any]):
    """Holds a `Result`, and checkpoints it as format-1 data."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update([_as_result(value) for value in values])

    def checkpoint(self) -> Any:
        return storable(self.value) if isinstance(self.value, Result) else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        return super().from_checkpoint(_as_result(checkpoint))


Given = Annotated[Any, EphemeralValue]
"""It lasts one step, so that it is stored once and cannot leak into a thread's next run."""


class Input(TypedDict, total=False):
    """`deduplicate`'s arguments, with `options`, and with what results in `against` hold beyond their survivors."""

    items: Required[Given]
    context: Given
    decisions: Given
    against: Given
    accepted_groups: Given
    corrections: Given
    pinned: Given
    prefer: Given
    options: Given


class Output(TypedDict):
    result: Annotated[Result, ResultChannel]


class StoredState(State, total=False):
    result: Annotated[Result | None, ResultChannel]
