"""Works out each survivor's support and rank from the rest of a result."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from twopass.intake.amounts import amounts_in, totals_by_home
from twopass.models.decisions import Decision
from twopass.models.verdicts import Rank
from twopass.result import Result

PRIMARY_SHARE = 0.6
_TIERS = ("primary", "secondary", None)
_UNRANKED = {"rank": None, "support": None, "rank_justification": None}


def supports_of(homes: Sequence[str | None], items: Sequence[Any], weight_field: str | None) -> dict[str, int | float]:
    """Return each survivor's group size, or its sum of weights. `homes` holds each item's survivor, perhaps itself."""
    return totals_by_home(homes, amounts_in(items, weight_field) if weight_field else [1] * len(homes))


def by_support(supports: Mapping[str, float]) -> dict[str, Rank]:
    """Make the best-supported items primary, and the rest secondary. In a tie, the earlier item wins."""
    best_first = sorted(supports, key=lambda item: -supports[item])
    primary = set(best_first[: max(1, round(PRIMARY_SHARE * len(supports)))])
    at_the_bar = min((supports[item] for item in primary), default=0)
    is_tied = any(support == at_the_bar and item not in primary for item, support in supports.items())

    def rank(item: str) -> Rank:
        is_primary = item in primary
        why = f"{'more' if is_primary else 'less'} than the {'secondary' if is_primary else 'primary'} items have"
        if is_tied and supports[item] == at_the_bar:
            why = f"and {'closer to' if is_primary else 'further from'} the topic than others with as much"
        justification = f"Heuristic: support of {supports[item]:,}, {why}."
        return Rank(priority="primary" if is_primary else "secondary", justification=justification, source="heuristic")

    return {item: rank(item) for item in supports}


def with_standings(result: Result, places: Mapping[str, float] | None = None) -> Result:
    """Set each survivor's support and rank. A judge's `places` come first, then priority, support and input order."""
    supports = supports_of([decision.home for decision in result.decisions], result.items, result.fields.weight)

    def standing(decision: Decision) -> tuple[float, int, float]:
        return (places or {}).get(decision.id, math.inf), _TIERS.index(decision.priority), -supports[decision.id]

    best_first = sorted((decision for decision in result.decisions if decision.survives), key=standing)
    changes = {d.id: {"rank": rank, "support": supports[d.id]} for rank, d in enumerate(best_first, 1)}
    decisions = [decision.model_copy(update=changes.get(decision.id, _UNRANKED)) for decision in result.decisions]
    return result.model_copy(update={"decisions": decisions})
