"""Groups and splits sequences."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

Key = TypeVar("Key")
Member = TypeVar("Member")


def grouped(pairs: Iterable[tuple[Key, Member]]) -> dict[Key, list[Member]]:
    """Collect the values under their keys. Keys and values keep their order."""
    groups: dict[Key, list[Member]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def parts(values: Sequence[Member], size: int) -> list[list[Member]]:
    return [list(values[part]) for part in slices(len(values), size)]


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]
