"""How far an item reaches along the fields of `near`."""

from collections.abc import Iterable

from twopass.grouping import grouped

Reach = dict[str, list[float]]
"""By field, from the item's lowest number to its highest plus the distance. Two items are near if these overlap."""


def are_near(reaches: Iterable[Reach]) -> bool:
    """Whether every two of these are near each other."""
    return all(start <= end for start, end in shared_by(reaches).values())


def shared_by(reaches: Iterable[Reach]) -> Reach:
    """Intersect them. A further item is near all of a group exactly if it is near this."""
    return {name: [max(starts), min(ends)] for name, (starts, ends) in _by_field(reaches).items()}


def spanned_by(reaches: Iterable[Reach]) -> Reach:
    """The least reach that holds them all."""
    return {name: [min(starts), max(ends)] for name, (starts, ends) in _by_field(reaches).items()}


def _by_field(reaches: Iterable[Reach]) -> dict[str, list[tuple[float, ...]]]:
    spans = grouped(pair for reach in reaches for pair in reach.items())
    return {name: list(zip(*own, strict=True)) for name, own in spans.items()}
