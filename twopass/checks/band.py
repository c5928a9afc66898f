"""Calibration. Survival outside the band buys one second look; it is never a quota."""

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.result import Side

_ITEMS_A_PAIR = 8
_FEWEST_PAIRS, _MOST_PAIRS = 2, 30


def second_look(side: Side, resolution: Resolution, matcher: Matcher) -> list[Diagnostic]:
    """Above the band, the closest surviving pairs. Below it, the weakest absorptions and the removals."""
    count = min(max(len(resolution.free) // _ITEMS_A_PAIR, _FEWEST_PAIRS), _MOST_PAIRS)
    if side == "above":
        return [
            diagnostic(
                "above_band", [item, other], f"Many items survive; {item!r} and {other!r} are among the closest."
            )
            for item, other in _closest_pairs(resolution, matcher)[:count]
        ]
    if side == "below":
        pairs = resolution.unconfirmed_links
        weakest = [pair for _, pair in sorted(zip(matcher.scores(pairs), pairs, strict=True))[:count]]
        message = "Few items survive; the verdict on {!r} is among the weakest."
        removals = [(item,) for item in resolution.unconfirmed_removals]
        return [diagnostic("below_band", list(ids), message.format(ids[0])) for ids in (*weakest, *removals)]
    return []


def still_open(look: list[Diagnostic], resolution: Resolution) -> list[Diagnostic]:
    """The part of a second look that has been neither answered nor overtaken by other answers."""
    standing = {*resolution.standing, *resolution.fixed}

    def is_open(finding: Diagnostic) -> bool:
        ids = finding["ids"]
        applies = standing.issuperset(ids) if finding["kind"] == "above_band" else ids[0] not in standing
        return applies and not resolution.settled.has(*ids)

    return list(filter(is_open, look))


def _closest_pairs(resolution: Resolution, matcher: Matcher) -> list[tuple[str, str]]:
    matches = matcher.closest(resolution.standing, [*resolution.fixed, *resolution.standing], 2)
    ranked = sorted(((-score, item, other) for item, found in matches.items() for other, score in found))
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for _, item, other in ranked:
        pairs.setdefault(frozenset((item, other)), (item, other))
    for pair in resolution.keep_apart:
        pairs.pop(frozenset(pair), None)
    return [pair for pair in pairs.values() if not resolution.settled.has(*pair)]
