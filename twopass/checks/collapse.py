"""Finds the losses that are too many to believe, however often a model repeats them."""

from collections import Counter
from collections.abc import Set

from twopass.checks.doubts import WEAK, unbacked_merges
from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic

_FEWEST = 3
_SHARE_IN_ONE_GROUP, _MOST_IN_ONE_GROUP = 0.25, 15
_SHARE_OF_THE_LIST = 0.5


def collapses(
    resolution: Resolution, matcher: Matcher, unsupported: Set[str], *, may_conflict: bool
) -> list[Diagnostic]:
    """Find a group of many unrelated items, or an answer that drops over half of the ideas that the evidence counts.

    That is how a broken model answers, or one that obeys an item. A sound one joins a few unlike items at most.
    `may_conflict` is the caller's word that items with other numbers or signs can be one.
    """
    pairs = unbacked_merges(resolution, matcher)
    found = zip(pairs, matcher.evidence(pairs), strict=True)
    scores = {pair: each.score for pair, each in found if not (may_conflict and each.reading.splits)}
    removals = [item for item in resolution.removals if resolution.given[item]["source"] == "judge"]
    if not (scores or removals):
        return []

    ideas = len(set(map(matcher.cluster_of, resolution.free)))
    lost = sum(score < WEAK for score in scores.values()) + len(removals)
    if lost >= _FEWEST and lost > _SHARE_OF_THE_LIST * ideas:
        message = f"would go in an answer that drops {lost:,} of the list's {ideas:,} ideas on next to no evidence."
        losses = [*map(list, scores), *([item] for item in removals)]
        return [diagnostic("collapse", ids, f"{ids[0]!r} {message}") for ids in losses]

    strangers = Counter(resolution.home(item) for item, _ in scores if item in unsupported)
    too_many = max(_FEWEST, min(_SHARE_IN_ONE_GROUP * ideas, _MOST_IN_ONE_GROUP))
    return [
        diagnostic("collapse", [item, into], f"{item!r} went into {into!r}, and so did {count} unrelated items.")
        for item, into in scores
        if (count := strangers[resolution.home(item)]) >= too_many
    ]
