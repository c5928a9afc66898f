"""What a person should look at, the likeliest mistake first."""

from typing import Literal, NamedTuple

from twopass.models.decisions import Decision, Suggestion
from twopass.result import Result

_WEIGHT_OF_A_MISS = 0.3
"""A missed merge costs a second look at an idea. A wrong one loses it."""


class Query(NamedTuple):
    """A pair for a person to check: a merge that may be wrong, or one that may have been missed."""

    kind: Literal["merge", "suggestion"]
    kept: str
    other: str
    """Absorbed into `kept`, or else the worse ranked of two survivors."""
    doubt: float


def queue_of(result: Result) -> list[Query]:
    """List the pairs to check, the likeliest mistake first, without copies and what a person has reviewed."""
    merges = [
        Query("merge", decision.absorbed_into, decision.id, doubt)
        for decision in result.decisions
        if decision.absorbed_into and (doubt := doubt_of(decision))
    ]
    suggestions = [
        Query("suggestion", *pair, each.score * _WEIGHT_OF_A_MISS) for each, pair in open_suggestions(result)
    ]
    return sorted([*merges, *suggestions], key=lambda query: -query.doubt)


def doubt_of(merge: Decision) -> float:
    return 0 if merge.is_reviewed or merge.similarity is None else 1 - merge.similarity


def open_suggestions(result: Result) -> list[tuple[Suggestion, tuple[str, str]]]:
    """List the unreviewed suggestions, each with its pair, the better item first. Two accepted items are skipped."""
    ranks = {decision.id: decision.rank or 0 for decision in result.decisions}
    pairs = ((each, sorted(each.ids, key=lambda item: ranks.get(item, -1))) for each in result.suggestions)
    return [(each, (kept, other)) for each, (kept, other) in pairs if not each.approved and other in ranks]
