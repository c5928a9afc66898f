"""Calibration. Survival outside the band buys one second look; it is never a quota."""

from collections.abc import Iterable

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.calibration import Side
from twopass.models.findings import Diagnostic, diagnostic

_ITEMS_PER_PAIR = 12
_MOST_PAIRS = 30
_MIN_SCORE = 0.15


def second_look(side: Side, resolution: Resolution, matcher: Matcher, asked: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Pick the closest calls beyond those `asked` about: close survivors above the band, weak merges below it."""
    count = min(max(len(resolution.free) // _ITEMS_PER_PAIR, 1), _MOST_PAIRS)
    doubted = {frozenset(finding["ids"]) for finding in asked}
    if side == "above":
        pairs = [pair for pair in _closest_pairs(resolution, matcher) if frozenset(pair) not in doubted][: 2 * count]
        found = zip(matcher.evidence(pairs), pairs, strict=True)
        closest = sorted((-each.score, pair) for each, pair in found if not each.reading.is_conflict)[:count]
        closest[1:] = [(negated, pair) for negated, pair in closest[1:] if -negated >= _MIN_SCORE]
        message = "Many items survive; {!r} and {!r} are among the closest."
        return [diagnostic("above_band", list(pair), message.format(*pair)) for _, pair in closest]
    pairs = [p for p in matcher.apart_among(resolution.unconfirmed_links) if frozenset(p) not in doubted]
    weakest = [pair for pair, _ in sorted(matcher.scores(pairs).items(), key=lambda each: each[::-1])[:count]]
    message = "Few items survive; the verdict on {!r} is among the weakest."
    removals = [(item,) for item in resolution.unconfirmed_removals]
    return [diagnostic("below_band", list(ids), message.format(ids[0])) for ids in (*weakest, *removals)]


def still_open(look: list[Diagnostic], resolution: Resolution) -> list[Diagnostic]:
    """Select the part of a second look that has been neither answered nor overtaken by other answers."""
    standing = {*resolution.standing, *resolution.fixed}

    def is_open(finding: Diagnostic) -> bool:
        ids = finding["ids"]
        applies = standing.issuperset(ids) if finding["kind"] == "above_band" else ids[0] not in standing
        return applies and not resolution.settled.has(*ids)

    return list(filter(is_open, look))


def _closest_pairs(resolution: Resolution, matcher: Matcher) -> list[tuple[str, str]]:
    matches = matcher.closest(resolution.standing, [*resolution.fixed, *resolution.standing], 2)
    ranked = sorted(((-score, item, other) for item, found in matches.items() for other, score in found))
    return resolution.open_pairs((item, other) for _, item, other in ranked)
