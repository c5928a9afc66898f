"""Works out each survivor's support and rank, and the themes, from the rest of a result."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from twopass.grouping import grouped
from twopass.intake.amounts import totals_by_home, totals_by_survivor, weights_of
from twopass.models.decisions import OTHER_THEME, Decision, Theme
from twopass.models.verdicts import Rank
from twopass.result import Result

PRIMARY_SHARE = 0.6
_TIERS = ("primary", "secondary", None)
_UNRANKED = {"rank": None, "support": None, "rank_justification": None, "group_name": None, "summary": None}

Changes = Mapping[str, Mapping[str, Any]]
"""New values for the fields of decisions, by ID."""


def supports_of(homes: Sequence[str | None], items: Sequence[Any], weight_field: str | None) -> dict[str, int | float]:
    """Return each survivor's group size, or its sum of weights. `homes` holds each item's survivor, perhaps itself."""
    return totals_by_home(homes, weights_of(items, weight_field))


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
    decisions = _following_homes(result.decisions, result.accepted)
    amounts = weights_of(result.items, result.fields.weight)
    supports = totals_by_survivor(decisions, amounts)

    def standing(decision: Decision) -> tuple[float, int, float]:
        return (places or {}).get(decision.id, math.inf), _TIERS.index(decision.priority), -supports[decision.id]

    best_first = sorted((decision for decision in decisions if decision.survives), key=standing)
    changes = {d.id: {"rank": rank, "support": supports[d.id]} for rank, d in enumerate(best_first, 1)}
    decisions = [decision.model_copy(update=changes.get(decision.id, _UNRANKED)) for decision in decisions]
    return result.model_copy(update={"decisions": decisions, "themes": _themes(best_first, decisions, amounts)})


def with_changes(result: Result, changes: Changes) -> Result:
    """Change some fields of some decisions, and work out again what follows from them."""
    decisions = [d.model_copy(update=changes[d.id]) if d.id in changes else d for d in result.decisions]
    places = {d.id: d.rank for d in decisions if d.rank} if result.ranked_by else None
    return with_standings(with_fresh_heuristic(result.model_copy(update={"decisions": decisions})), places)


def with_fresh_heuristic(result: Result) -> Result:
    """Work out the heuristic priorities again, since support has changed. A judge's or a person's priority stays."""
    supports = totals_by_survivor(result.decisions, weights_of(result.items, result.fields.weight))
    guessed = sorted(
        (d for d in result.decisions if d.priority_source == "heuristic"), key=lambda d: d.priority != "primary"
    )
    changes: Changes = {
        item: {"priority": rank["priority"], "priority_justification": rank["justification"]}
        for item, rank in by_support({decision.id: supports[decision.id] for decision in guessed}).items()
    }
    decisions = [d.model_copy(update=changes[d.id]) if d.id in changes else d for d in result.decisions]
    return result.model_copy(update={"decisions": decisions})


def _following_homes(decisions: Sequence[Decision], accepted: Iterable[str]) -> list[Decision]:
    """Give each item its survivor's theme, and point what else it supports at the survivors of today."""
    homes, themes = (
        {item: item for item in accepted} | {d.id: d.home for d in decisions},
        {d.id: d.theme for d in decisions if d.survives},
    )
    has_themes = any(themes.values())

    def followed(decision: Decision) -> Decision:
        others = [home for other in decision.also_supports if (home := homes.get(other)) not in (None, decision.home)]
        theme = decision.home and themes.get(decision.home, decision.theme)
        return decision.model_copy(update={"theme": theme, "also_supports": list(dict.fromkeys(others))})

    return [followed(decision) if has_themes or decision.also_supports else decision for decision in decisions]


def _themes(best_first: Sequence[Decision], decisions: Sequence[Decision], amounts: Sequence[float]) -> list[Theme]:
    """Gather the themes. An item counts once for each theme that it supports."""
    theme_of = {decision.id: decision.theme or OTHER_THEME for decision in best_first}
    if not any(decision.theme for decision in best_first):
        return []
    counted = [
        (theme, amount)
        for decision, amount in zip(decisions, amounts, strict=True)
        for theme in {theme_of[survivor] for survivor in decision.supported if survivor in theme_of}
    ]
    supports = totals_by_home(*zip(*counted, strict=True))
    survivors = grouped((theme, item) for item, theme in theme_of.items())
    themes = (Theme(name=name, survivors=ids, support=supports[name]) for name, ids in survivors.items())
    return sorted(themes, key=lambda theme: (theme.name == OTHER_THEME, -theme.support))
