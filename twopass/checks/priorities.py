"""The checks on pass 2."""

from collections.abc import Mapping, Sequence

from twopass.grouping import grouped
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Priority, Rank

LONG_LIST = 8
_MOST_REFERENCES_PER_TIER, _ITEMS_PER_REFERENCE = 4, 8


def missing_priorities(survivors: Sequence[str], ranks: Mapping[str, Rank]) -> list[Diagnostic]:
    return [
        diagnostic("missing_priority", [item], f"{item!r} got no priority.") for item in survivors if item not in ranks
    ]


def uniform_priorities(survivors: Sequence[str], ranks: Mapping[str, Rank]) -> list[Diagnostic]:
    judged = [item for item in survivors if item in ranks and ranks[item]["source"] in ("judge", "heuristic")]
    labels = {ranks[item]["priority"] for item in judged}
    if len(judged) < LONG_LIST or len(labels) > 1:
        return []
    return [diagnostic("uniform_priority", judged, f"All {len(judged)} survivors were called {labels.pop()}.")]


def overlooked_categories(categories: Mapping[str, str], ranks: Mapping[str, Rank]) -> list[Diagnostic]:
    """Find the categories that a judge left without a primary item. A heuristic would answer the same again."""
    by_category = grouped((name, item) for item, name in categories.items() if item in ranks)
    return [
        diagnostic("overlooked_category", judged, f"No item of the category {name!r} is primary.")
        for name, items in by_category.items()
        if all(ranks[item]["priority"] == "secondary" for item in items)
        and (judged := [item for item in items if ranks[item]["source"] == "judge"])
    ]


def reference_items(settled: Mapping[str, Priority], room: int) -> list[str]:
    """Pick a few primary and secondary items to show the bar in a question of `room` items, if there are both."""
    tiers = grouped((priority, item) for item, priority in settled.items())
    count = min(max(room // _ITEMS_PER_REFERENCE, 1), _MOST_REFERENCES_PER_TIER)
    return [item for row in zip(*tiers.values(), strict=False) for item in row][: 2 * count] if len(tiers) > 1 else []
