"""The order of the survivors."""

import math
from collections.abc import Mapping, Sequence

from twopass.models.decisions import Decision

_TIERS = ("primary", "secondary", None)
_GONE = {"rank": None, "support": None, "rank_justification": None}


def ranked(decisions: Sequence[Decision], supports: Mapping[str, float], places: Mapping[str, float]) -> list[Decision]:
    """Set each survivor's rank and support. A judge's `places` come first, then priority, support and input order."""

    def standing(decision: Decision) -> tuple[float, int, float]:
        return places.get(decision.id, math.inf), _TIERS.index(decision.priority), -supports[decision.id]

    best_first = sorted((decision for decision in decisions if decision.survives), key=standing)
    changes = {d.id: {"rank": rank, "support": supports[d.id]} for rank, d in enumerate(best_first, 1)}
    return [decision.model_copy(update=changes.get(decision.id, _GONE)) for decision in decisions]
