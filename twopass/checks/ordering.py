"""One order from a judge's orders of small, overlapping sets."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from twopass.grouping import grouped

SET_SIZE = 40
"""The most items that one question asks to have ordered."""
EXPLAINED = 10
"""How many of the best get a reason."""

_ITEMS_PER_CALL, _MOST_FINALS, _FINALISTS, _RIVALS_MET = 10, 30, (30, 18), 16
_MOST_FITTED = 1_000
_PRIOR, _REFINEMENTS = 0.05, 12


class Round(NamedTuple):
    contenders: int
    """How many of the best so far take part."""
    times: int
    """How often each is shown."""


def rounds_for(count: int, set_size: int) -> list[Round]:
    """Plan the rounds: all items, then ever fewer. What is left of a call for every ten items goes to the top."""
    times, calls = math.ceil(_RIVALS_MET / set_size), count // _ITEMS_PER_CALL - 1  # one is kept for the reasons
    if count <= set_size:
        return [Round(count, max(calls, 1))]
    rounds, contenders = [Round(count, times)], count // 3
    while contenders > 1.5 * _FINALISTS[0]:
        rounds.append(Round(contenders, times))
        contenders //= 2
    calls -= sum(math.ceil(each.contenders / set_size) for each in rounds)
    finals = min(max(calls, times), _MOST_FINALS)
    shares = (math.ceil(finals / 3), finals - math.ceil(finals / 3))
    return rounds + [Round(size, share) for size, share in zip(_FINALISTS, shares, strict=True) if share]


def sift_order(order: Iterable[str], shown: Collection[str]) -> list[str]:
    """Keep the items that have exactly one place. One item alone says nothing."""
    places = grouped((item, item) for item in order if item in shown)
    usable = [item for item, named in places.items() if len(named) == 1]
    return usable if len(usable) > 1 else []


def on_one_scale(orders: Sequence[Sequence[str]]) -> list[str]:
    """Rank every item of the orders, the best first, by a Plackett–Luce fit.

    The fit's cost grows with the cube of the items, so those that dropped out of a long list early go by their places.
    """
    from choix import lsr_rankings  # it brings in much of SciPy

    places = grouped((item, place / (len(order) - 1)) for order in orders for place, item in enumerate(order))
    by_place = sorted(places, key=lambda item: (-len(places[item]), sum(places[item])))
    row = {item: number for number, item in enumerate(by_place[:_MOST_FITTED])}
    rankings = [rows for order in orders if len(rows := tuple(row[item] for item in order if item in row)) > 1]
    if not rankings:
        return by_place
    # A fixed number of steps: the strengths of a judge that never contradicts itself would grow without end.
    strengths = lsr_rankings(len(row), rankings, _PRIOR / len(row))
    for _ in range(_REFINEMENTS):
        strengths = lsr_rankings(len(row), rankings, _PRIOR / len(row), strengths)
    return [*sorted(row, key=lambda item: -strengths[row[item]]), *by_place[_MOST_FITTED:]]
