"""Pairs of survivors that nearly merged, for a person to look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from twopass.evidence.matcher import Matcher
from twopass.evidence.proposals import THRESHOLD
from twopass.models.decisions import Suggestion
from twopass.models.findings import Diagnostic

_AT_LEAST, _SURVIVORS_PER_PAIR = 10, 3
_CONFLICTING = _EVEN = 0.5
_MIN_SUGGESTED_SCORE = 0.04
"""Far too little to merge. But to refuse a pair takes one key, and to find one that nothing points to, minutes."""


def suggestions_among(
    survivors: Sequence[str], rivals: Sequence[str], keep_apart: Iterable[Sequence[str]], matcher: Matcher
) -> list[Suggestion]:
    """List the closest pairs of survivors, the likeliest first, and far fewer than there are survivors."""
    most, refused = max(_AT_LEAST, len(survivors) // _SURVIVORS_PER_PAIR), set(map(frozenset, keep_apart))
    close = [
        (-score, (item, other) if matcher.row[item] < matcher.row[other] else (other, item))
        for item, matches in matcher.closest(survivors, rivals, 3).items()
        for other, score in matches
        if score >= _MIN_SUGGESTED_SCORE / 2 and frozenset((item, other)) not in refused
    ]
    pairs = list(dict.fromkeys(pair for _, pair in sorted(close)))[: 2 * most]
    found = [
        (pair, evidence)
        for pair, evidence in zip(pairs, matcher.evidence(pairs, exploring=True), strict=True)
        if evidence.same >= _MIN_SUGGESTED_SCORE and evidence.conflict < _CONFLICTING
    ]
    best = dict(sorted(found, key=lambda each: -rounded_down(each[1].same))[:most])
    return [
        Suggestion(ids=pair, score=rounded_down(evidence.same), reason=reason)
        for (pair, evidence), reason in zip(best.items(), matcher.described(best), strict=True)
    ]


def withheld_merges(findings: Iterable[Diagnostic], survivors: Collection[str], matcher: Matcher) -> list[Suggestion]:
    """Suggest the merges that the judge wanted and the evidence stopped, at even odds."""
    return [
        Suggestion(ids=sorted(finding["ids"], key=matcher.row.__getitem__), score=_EVEN, reason=finding["message"])
        for finding in findings
        if finding["kind"] in ("merge_withheld", "broader_item") and all(item in survivors for item in finding["ids"])
    ]


def bridges(joined: Mapping[str, str], heads: Mapping[str, str], matcher: Matcher) -> list[Suggestion]:
    """Suggest two settled groups, where a new item that `joined` one also fits the other. `heads` is by wording."""
    pairs = [
        (item, other)
        for item, matches in matcher.closest(list(joined), list(heads), 3).items()
        for other, score in matches
        if heads[other] != joined[item] and score >= THRESHOLD
    ]
    return [
        Suggestion(
            ids=(joined[item], heads[other]),
            score=rounded_down(evidence.same),
            reason=f"{item!r} went into {joined[item]!r}, and would have fitted {heads[other]!r} too.",
        )
        for (item, other), evidence in zip(pairs, matcher.evidence(pairs, exploring=True), strict=True)
        if evidence.same >= THRESHOLD
    ]


def rounded_down(score: float) -> float:
    """Round down to three places, so that only a copy scores 1."""
    return int(score * 1000) / 1000
