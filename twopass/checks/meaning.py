"""Verdicts that similarity finds hard to believe. It only nominates: the judge decides."""

from collections import Counter
from collections.abc import Iterator

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic

UNLIKE = 0.1
"""An absorption that scores less is asked about."""
ALIKE = 0.6
"""Two survivors that score more are asked about, even if they fell into different clusters."""
_COLLAPSE_FROM = 4
_COLLAPSE_SHARE = 0.25


def doubtful_absorptions(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    pairs = resolution.unconfirmed_links
    strangers = [(item, into) for item, into in pairs if not matcher.together(item, into)]
    scores = dict(zip(strangers, matcher.scores(strangers), strict=True))
    swallowed = Counter(into for _, into in strangers)
    too_many = max(_COLLAPSE_FROM, _COLLAPSE_SHARE * min(len(resolution.free), 60))
    for item, into in pairs:
        if scores.get((item, into), 1) < UNLIKE:
            yield diagnostic(
                "unlike_absorption", [item, into], f"{item!r} was absorbed into {into!r}, which is unlike it."
            )
        elif (item, into) in scores and swallowed[into] >= too_many:
            yield diagnostic(
                "collapse", [item, into], f"{item!r} is one of {swallowed[into]} loose matches for {into!r}."
            )
        elif into not in resolution.fixed and _looks_reversed(item, into, resolution, matcher):
            yield diagnostic(
                "wrong_direction", [item, into], f"{item!r} looks broader than {into!r}, which absorbed it."
            )


def _looks_reversed(item: str, into: str, resolution: Resolution, matcher: Matcher) -> bool:
    is_subset = resolution.given[item]["reason"] == "subset"
    if resolution.settled.has(into):
        return False
    return matcher.should_yield(into, item) or (is_subset and matcher.has_narrower_heading(into, item))


def doubtful_removals(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    """What is kept cannot have an irrelevant twin: one of the two verdicts is wrong."""
    if resolution.unconfirmed_removals:
        kept = {matcher.cluster_of(item): item for item in (*resolution.standing, *resolution.fixed)}
        for item in resolution.unconfirmed_removals:
            if twin := kept.get(matcher.cluster_of(item)):
                yield diagnostic(
                    "removed_twin", [item, twin], f"{item!r} was removed, but is much like the kept {twin!r}."
                )


def overlapping_survivors(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    standing = resolution.standing
    everyone = [*resolution.fixed, *standing]
    leaders: dict[int, str] = {}
    for item in sorted(everyone, key=lambda item: (item not in resolution.fixed, matcher.places[item])):
        leaders.setdefault(matcher.cluster_of(item), item)
    pairs = [(item, leader) for item in standing if (leader := leaders[matcher.cluster_of(item)]) != item]
    closest = matcher.closest(standing, everyone, 1)
    close = [
        (item, other)
        for item, matches in closest.items()
        for other, score in matches
        if matcher.discounted(score, item, other) >= ALIKE
    ]
    checked = zip(close, matcher.evidence(close, exploring=True), strict=True)
    pairs += [pair for pair, found in checked if matcher.discounted(found.same, *pair) >= ALIKE]

    seen = {frozenset(pair) for pair in resolution.keep_apart}
    for item, other in pairs:
        both_looked_at = resolution.settled.has(item) and (resolution.settled.has(other) or other in resolution.fixed)
        if frozenset((item, other)) not in seen and not both_looked_at and not resolution.settled.has(item, other):
            seen.add(frozenset((item, other)))
            yield diagnostic(
                "survivors_overlap", [item, other], f"{item!r} and {other!r} both survive, but look alike."
            )
