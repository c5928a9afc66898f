"""Groups and splits sequences."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """Collect the values under their keys. Keys and values keep their order."""
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def are_at_least(count: int, values: Iterable[Value]) -> bool:
    """Whether there are at least `count` values. No more than that are read."""
    return len(list(islice(values, count))) == count


def parts(values: Sequence[Value], size: int) -> list[list[Value]]:
    return [list(values[part]) for part in slices(len(values), size)]


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]
