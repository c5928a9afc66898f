"""Pairs of survivors that nearly merged, for a person to look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from twopass.evidence.matcher import Matcher
from twopass.evidence.proposals import THRESHOLD
from twopass.models.decisions import Suggestion
from twopass.models.findings import Diagnostic

_AT_LEAST, _SURVIVORS_A_PAIR = 10, 3
_CONFLICTING = _EVEN = 0.5
_WORTH_A_GLANCE = 0.04
"""Far too little to merge. But to refuse a pair takes one key, and to find one that nothing points to, minutes."""


def suggestions_among(
    survivors: Sequence[str], rivals: Sequence[str], keep_apart: Iterable[Sequence[str]], matcher: Matcher
) -> list[Suggestion]:
    """The likeliest first. There are never so many that reading them is like reading the list."""
    most, refused = max(_AT_LEAST, len(survivors) // _SURVIVORS_A_PAIR), set(map(frozenset, keep_apart))
    close = [
        (-score, (item, other) if matcher.row[item] < matcher.row[other] else (other, item))
        for item, matches in matcher.closest(survivors, rivals, 3).items()
        for other, score in matches
        if score >= _WORTH_A_GLANCE / 2 and frozenset((item, other)) not in refused
    ]
    pairs = list(dict.fromkeys(pair for _, pair in sorted(close)))[: 2 * most]
    found = [
        (pair, evidence)
        for pair, evidence in zip(pairs, matcher.evidence(pairs, exploring=True), strict=True)
        if evidence.same >= _WORTH_A_GLANCE and evidence.conflict < _CONFLICTING
    ]
    best = dict(sorted(found, key=lambda each: -rounded_down(each[1].same))[:most])
    return [
        Suggestion(ids=pair, score=rounded_down(evidence.same), reason=reason)
        for (pair, evidence), reason in zip(best.items(), matcher.described(best), strict=True)
    ]


def withheld_merges(findings: Iterable[Diagnostic], survivors: Collection[str], matcher: Matcher) -> list[Suggestion]:
    """The judge is for them and the evidence against, so the odds are taken to be even."""
    return [
        Suggestion(ids=sorted(finding["ids"], key=matcher.row.__getitem__), score=_EVEN, reason=finding["message"])
        for finding in findings
        if finding["kind"] in ("merge_withheld", "broader_item") and all(item in survivors for item in finding["ids"])
    ]


def bridges(joined: Mapping[str, str], heads: Mapping[str, str], matcher: Matcher) -> list[Suggestion]:
    """Two settled groups, where a new item that `joined` one would have fitted the other. `heads` is by wording."""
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
    """So that 1 means a copy."""
    return int(score * 1000) / 1000
