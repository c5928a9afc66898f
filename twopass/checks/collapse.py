"""Finds the losses that are too many to believe, however often a model repeats them."""

from collections import Counter
from collections.abc import Set

from twopass.checks.doubts import unbacked_merges
from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic

_FEWEST = 3
_SHARE_IN_ONE_GROUP, _MOST_IN_ONE_GROUP = 0.25, 15
_SHARE_OF_THE_LIST, _LITTLE_EVIDENCE = 0.5, 0.05


def collapses(
    resolution: Resolution, matcher: Matcher, unsupported: Set[str], *, may_conflict: bool
) -> list[Diagnostic]:
    """Find a group of many unrelated items, or a list of which over half would go with no evidence.

    That is how a broken model answers, or one that obeys an item. A sound one joins a few unlike items at most.
    `may_conflict` is the caller's word that items with other numbers or signs can be one.
    """
    size, pairs = len(matcher.ids), unbacked_merges(resolution, matcher)
    found = zip(pairs, matcher.evidence(pairs), strict=True)
    scores = {pair: each.score for pair, each in found if not (may_conflict and each.reading.splits)}
    losses = [[item, into] for (item, into), score in scores.items() if score < _LITTLE_EVIDENCE]
    losses += [[item] for item in resolution.removals if resolution.given[item]["source"] == "judge"]
    if len(losses) >= _FEWEST and len(losses) > _SHARE_OF_THE_LIST * size:
        message = f"is one of {len(losses):,} items that would go with no evidence, in a list of {size:,}."
        return [diagnostic("collapse", ids, f"{ids[0]!r} {message}") for ids in losses]

    strangers = [(item, into) for item, into in scores if item in unsupported]
    counts = Counter(resolution.home(item) for item, _ in strangers)
    too_many = max(_FEWEST, min(_SHARE_IN_ONE_GROUP * size, _MOST_IN_ONE_GROUP))
    return [
        diagnostic("collapse", [item, into], f"{item!r} is one of {count} unrelated items that went into {into!r}.")
        for item, into in strangers
        if (count := counts[resolution.home(item)]) >= too_many
    ]
