"""Finds the verdicts that the evidence speaks against, which repair then puts to the judge again."""

from collections import Counter
from collections.abc import Iterator

from twopass.checks.agreement import Batches, seen_together
from twopass.checks.resolution import Resolution
from twopass.checks.support import unsupported_members
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Pair

ALIKE = 0.6
"""Two survivors that score more are asked about, even if they fell into different clusters."""
_COLLAPSE_FROM = 4
_COLLAPSE_SHARE = 0.25
_ALWAYS_A_COLLAPSE = {False: 15, True: 50}


def doubtful_absorptions(resolution: Resolution, matcher: Matcher, *, is_cascade: bool = False) -> Iterator[Diagnostic]:
    """Find the merges of items that conflict, are unlike, or look the wrong way round."""
    pairs = resolution.unconfirmed_links
    strangers = matcher.apart_among(pairs)
    unsupported = unsupported_members(resolution, matcher) if strangers else set()
    evidence = dict(zip(strangers, matcher.evidence(strangers), strict=True))
    loose = {pair: found for pair, found in evidence.items() if not matcher.rule.allows_either_way(found)}
    swallowed = Counter(into for _, into in loose)
    too_many = max(_COLLAPSE_FROM, min(_COLLAPSE_SHARE * len(resolution.free), _ALWAYS_A_COLLAPSE[is_cascade]))
    for item, into in pairs:
        ids, found = [item, into], loose.get((item, into))
        if found and found.reading.is_conflict:
            yield diagnostic(
                "conflicting_merge", ids, f"{item!r} was absorbed into {into!r}, but {found.reading.seen}."
            )
        elif found and (item in unsupported or found.reading.splits or _belongs_elsewhere(item, resolution, matcher)):
            yield diagnostic("unlike_absorption", ids, f"{item!r} was absorbed into {into!r}, which is unlike it.")
        elif found and swallowed[into] >= too_many:
            yield diagnostic("collapse", ids, f"{item!r} is one of {swallowed[into]} loose matches for {into!r}.")
        elif found and resolution.followed[item] and resolution.followed[into] > 1:
            yield diagnostic("fused_groups", ids, f"Only a loose match of {item!r} with {into!r} joins their groups.")
        elif into not in resolution.fixed and _looks_reversed(item, into, resolution, matcher):
            yield diagnostic("wrong_direction", ids, f"{item!r} looks broader than {into!r}, which absorbed it.")


def _belongs_elsewhere(item: str, resolution: Resolution, matcher: Matcher) -> bool:
    return resolution.home(matcher.sure_home(item)) != resolution.home(item)


def _looks_reversed(item: str, into: str, resolution: Resolution, matcher: Matcher) -> bool:
    """Say whether the absorbed item looks the broader. Of two equal ideas either will do, but not of two claims."""
    is_subset = resolution.given[item]["reason"] == "subset"
    if not (is_subset or matcher.rule.preset == "claims") or resolution.settled.has(into):
        return False
    return matcher.is_broader(item, into)


def doubtful_removals(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    """Find the removed items that are much like a kept one, since one of the two verdicts must be wrong."""
    if resolution.unconfirmed_removals:
        kept = {matcher.cluster_of(item): item for item in (*resolution.standing, *resolution.fixed)}
        for item in resolution.unconfirmed_removals:
            if twin := kept.get(matcher.cluster_of(item)):
                yield diagnostic(
                    "removed_twin", [item, twin], f"{item!r} was removed, but is much like the kept {twin!r}."
                )


def overlapping_survivors(
    resolution: Resolution, matcher: Matcher, read_well: Batches = (), *, across_clusters: bool = True
) -> Iterator[Diagnostic]:
    """Find the pairs of survivors that look alike. `read_well` holds the items that a careful model saw together."""
    standing = resolution.standing
    everyone = [*resolution.fixed, *standing]
    leaders: dict[int, str] = {}
    for item in sorted(everyone, key=lambda item: (item not in resolution.fixed, matcher.place_of(item))):
        leaders.setdefault(matcher.cluster_of(item), item)
    pairs = [(item, leader) for item in standing if (leader := leaders[matcher.cluster_of(item)]) != item]
    pairs = _pairs_to_recheck(pairs, resolution, matcher, read_well)
    pairs += _alike(standing, everyone, matcher) if across_clusters else []

    seen = {frozenset(pair) for pair in resolution.keep_apart}
    for item, other in pairs:
        both_looked_at = resolution.settled.has(item) and (resolution.settled.has(other) or other in resolution.fixed)
        if frozenset((item, other)) not in seen and not both_looked_at and not resolution.settled.has(item, other):
            seen.add(frozenset((item, other)))
            yield diagnostic(
                "survivors_overlap", [item, other], f"{item!r} and {other!r} both survive, but look alike."
            )


def _alike(items: list[str], among: list[str], matcher: Matcher) -> list[Pair]:
    close = [
        (item, other)
        for item, matches in matcher.closest(items, among, 1).items()
        for other, score in matches
        if score >= ALIKE
    ]
    return [pair for pair, score in matcher.scores(close).items() if score >= ALIKE]


def _pairs_to_recheck(pairs: list[Pair], resolution: Resolution, matcher: Matcher, read_well: Batches) -> list[Pair]:
    """Drop the weak matches that a careful model has seen: asked twice, it gives way more often wrongly than not."""
    judged = matcher.scores(seen_together(pairs, read_well))
    return [
        pair
        for pair in pairs
        if judged.get(pair, 1) >= ALIKE or any(_belongs_elsewhere(item, resolution, matcher) for item in pair)
    ]
