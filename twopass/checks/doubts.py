"""Finds the merges and removals that need a second answer before an item may go."""

from collections.abc import Iterator, Set

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Pair

WEAK = 0.1
"""A chat model's merge that scores less is asked about again. Above it, a second answer does no better than chance."""
_FIRM = 0.5
"""A model is asked about a merge that only the evidence has made, if it scores less."""


def unbacked_merges(resolution: Resolution, matcher: Matcher) -> list[Pair]:
    """List the merges that the evidence would not have made. For a group of its own, its leader speaks."""
    pairs = [
        (item, into)
        for item, into in matcher.apart_among(resolution.merges)
        if (leader := matcher.group_of(item)[0]) == item or resolution.home(leader) != resolution.home(item)
    ]
    allowed = set(matcher.allowed([(into, item) for item, into in pairs]))
    return [(item, into) for item, into in pairs if (into, item) not in allowed]


def doubtful_merges(
    resolution: Resolution, matcher: Matcher, unsupported: Set[str], weak_below: float
) -> Iterator[Diagnostic]:
    """Find the merges that have no evidence, that the reader speaks against, or that score below `weak_below`."""
    pairs = unbacked_merges(resolution, matcher)
    for (item, into), found in zip(pairs, matcher.evidence(pairs), strict=True):
        merged = f"{item!r} was absorbed into {into!r}"
        is_asked = resolution.settled.has(item, into)
        if found.reading.is_conflict and not is_asked:
            yield diagnostic("conflicting_merge", [item, into], f"{merged}, but {found.reading.seen}.")
        elif item in unsupported and not resolution.settled_alone.has(item, into):
            yield diagnostic("unlike_absorption", [item, into], f"{merged}, which is unlike it.")
        elif not is_asked and (found.score < weak_below or found.reading.splits):
            yield diagnostic("weak_merge", [item, into], f"{merged}, on little evidence.")


def weak_merges_on_evidence(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    """Find the merges that only the evidence has made, and that it is not firm on."""
    pairs = [pair for pair in resolution.unconfirmed_links if resolution.given[pair[0]]["source"] == "evidence"]
    for (item, into), score in matcher.scores(pairs).items():
        if score < _FIRM:
            yield diagnostic("weak_merge", [item, into], f"{item!r} is like {into!r}, but that is a close call.")


def reversed_merges(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    """Find the absorbed items that look the broader. Of two equal ideas either will do, but not of two claims."""
    for item, into in resolution.unconfirmed_links:
        matters = resolution.given[item]["reason"] == "subset" or matcher.rule.preset == "claims"
        if matters and into not in resolution.fixed and matcher.is_broader(item, into):
            message = f"{item!r} looks broader than {into!r}, which absorbed it."
            yield diagnostic("wrong_direction", [item, into], message)


def half_read_merges(resolution: Resolution, shortened: Set[str]) -> Iterator[Diagnostic]:
    """Find the merges of which the judge saw only a part. Repair shows its pairs whole."""
    for item, into in resolution.unconfirmed_links if shortened else ():
        if resolution.given[item]["source"] == "judge" and not shortened.isdisjoint((item, into)):
            yield diagnostic("half_read", [item, into], f"{item!r} was absorbed into {into!r}, but not read whole.")


def lone_removals(resolution: Resolution) -> Iterator[Diagnostic]:
    """Find the removals that the judge has not repeated with no other item in view, whose text might sway it."""
    for item in resolution.removals:
        if resolution.given[item]["source"] == "judge" and not resolution.settled_alone.has(item):
            yield diagnostic("unconfirmed_removal", [item], f"{item!r} was removed on one answer.")


def removed_twins(resolution: Resolution, matcher: Matcher) -> Iterator[Diagnostic]:
    """Find the removed items that are much like a kept one, since one of the two verdicts must be wrong."""
    if resolution.unconfirmed_removals:
        kept = {matcher.cluster_of(item): item for item in (*resolution.standing, *resolution.fixed)}
        for item in resolution.unconfirmed_removals:
            if twin := kept.get(matcher.cluster_of(item)):
                message = f"{item!r} was removed, but is much like the kept {twin!r}."
                yield diagnostic("removed_twin", [item, twin], message)
