"""Pairs of survivors that nearly merged, for a person to look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from twopass.evidence.matcher import Matcher
from twopass.models.decisions import Suggestion
from twopass.models.findings import FindingData
from twopass.models.verdicts import Pair

_AT_LEAST, _SURVIVORS_PER_PAIR, _RIVALS_PER_ITEM = 10, 3, 3
_EVEN = 0.5
_UNMADE = {"merge_withheld", "broader_item", "weak_merge", "unlike_absorption", "half_read"}
_MIN_SUGGESTED_SCORE = 0.04
"""Far too little to merge. But to refuse a pair takes one key, and to find one that nothing points to, minutes."""


def suggestions_among(
    survivors: Sequence[str], rivals: Sequence[str], keep_apart: Iterable[Sequence[str]], matcher: Matcher
) -> list[Suggestion]:
    """List each survivor's closest few, if they are likely duplicates or near misses, with the likeliest first.

    The near misses are never so many that reading them is like reading the list.
    """
    most, refused = max(_AT_LEAST, len(survivors) // _SURVIVORS_PER_PAIR), set(map(frozenset, keep_apart))

    def worth_showing(scores: Mapping[Pair, float], count: int) -> list[Pair]:
        ranked = sorted(scores, key=lambda pair: (-rounded_down(scores[pair]), pair))
        return [pair for place, pair in enumerate(ranked) if place < count or scores[pair] >= matcher.rule.min_score]

    close = {
        (item, other) if matcher.row[item] < matcher.row[other] else (other, item): score
        for item, matches in matcher.closest(survivors, rivals, _RIVALS_PER_ITEM).items()
        for other, score in matches
        if score >= _MIN_SUGGESTED_SCORE / 2 and frozenset((item, other)) not in refused
    }
    pairs = worth_showing(close, 2 * most)
    found = dict(zip(pairs, matcher.evidence(pairs), strict=True))
    scores = {p: e.score for p, e in found.items() if e.score >= _MIN_SUGGESTED_SCORE and not e.reading.is_conflict}
    best = {pair: found[pair] for pair in worth_showing(scores, most)}
    return [
        Suggestion(ids=pair, score=rounded_down(evidence.score), reason=reason)
        for (pair, evidence), reason in zip(best.items(), matcher.described(best), strict=True)
    ]


def withheld_merges(findings: Iterable[FindingData], survivors: Collection[str], matcher: Matcher) -> list[Suggestion]:
    """Suggest the merges that the judge wanted and that were not made, at even odds."""
    return [
        Suggestion(ids=sorted(finding["ids"], key=matcher.row.__getitem__), score=_EVEN, reason=finding["message"])
        for finding in findings
        if finding["kind"] in _UNMADE and finding["state"] == "note" and all(i in survivors for i in finding["ids"])
    ]


def bridges(joined: Mapping[str, str], heads: Mapping[str, str], matcher: Matcher) -> list[Suggestion]:
    """Suggest two settled groups, where a new item that `joined` one also fits the other. `heads` is by wording."""
    pairs = [
        (item, other)
        for item, matches in matcher.closest(list(joined), list(heads), 3).items()
        for other, score in matches
        if heads[other] != joined[item] and score >= matcher.rule.min_score
    ]
    return [
        Suggestion(
            ids=(joined[item], heads[other]),
            score=rounded_down(evidence.score),
            reason=f"{item!r} went into {joined[item]!r}, and would have fitted {heads[other]!r} too.",
        )
        for (item, other), evidence in zip(pairs, matcher.evidence(pairs), strict=True)
        if matcher.rule.allows_either_way(evidence)
    ]


def rounded_down(score: float) -> float:
    """Round down to three places, so that only a copy scores 1."""
    return int(score * 1000) / 1000
