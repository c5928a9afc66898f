"""The contradictions that the local judge can see: nearly the same words, with the meaning turned."""

from collections.abc import Iterable

from twopass.contradictions.report import Contradiction, Contradictions
from twopass.similarity.space import Space

_OPPOSING = ("negation", "number", "unit", "direction")
"""A changed name or word makes another claim, but seldom a rival one."""


def by_wording(space: Space, related: Iterable[tuple[int, int]]) -> Contradictions:
    pairs = [
        Contradiction(ids=(space.ids[a], space.ids[b]), justification=f"Worded alike, but a {change} differs.")
        for a, b in related
        if (change := space.compare(a, b).change) in _OPPOSING
    ]
    return Contradictions(pairs=pairs)
