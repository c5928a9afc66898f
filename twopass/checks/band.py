"""Calibration. Survival outside the band buys one second look; it is never a quota."""

from typing import Literal

from twopass.checks.ledger import Ledger
from twopass.models.findings import Doubt, doubt
from twopass.models.settings import Band
from twopass.similarity.likeness import Likeness

FEWEST_ITEMS = 8
_ITEMS_A_PAIR = 8
_FEWEST_PAIRS, _MOST_PAIRS = 2, 30

Side = Literal["within", "above", "below", "skipped"]


def side_of(band: Band | None, survivors: int, items: int) -> Side:
    if band is None or items < FEWEST_ITEMS:
        return "skipped"
    return "below" if survivors / items < band[0] else "above" if survivors / items > band[1] else "within"


def second_look(side: Side, ledger: Ledger, likeness: Likeness) -> list[Doubt]:
    """Above the band, the closest surviving pairs. Below it, the weakest absorptions and the removals."""
    count = min(max(len(ledger.free) // _ITEMS_A_PAIR, _FEWEST_PAIRS), _MOST_PAIRS)
    if side == "above":
        return [
            doubt("above_band", [item, other], f"Many items survive; {item!r} and {other!r} are among the closest.")
            for item, other in _closest_pairs(ledger, likeness)[:count]
        ]
    if side == "below":
        pairs = ledger.unconfirmed_links
        weakest = [pair for _, pair in sorted(zip(likeness.scores(pairs), pairs, strict=True))[:count]]
        message = "Few items survive; the verdict on {!r} is among the weakest."
        removals = [(item,) for item in ledger.unconfirmed_removals]
        return [doubt("below_band", list(ids), message.format(ids[0])) for ids in (*weakest, *removals)]
    return []


def still_open(look: list[Doubt], ledger: Ledger) -> list[Doubt]:
    """The part of a second look that has been neither answered nor overtaken by other answers."""
    standing = {*ledger.standing, *ledger.fixed}

    def is_open(finding: Doubt) -> bool:
        ids = finding["ids"]
        applies = standing.issuperset(ids) if finding["kind"] == "above_band" else ids[0] not in standing
        return applies and not ledger.settled.has(*ids)

    return list(filter(is_open, look))


def _closest_pairs(ledger: Ledger, likeness: Likeness) -> list[tuple[str, str]]:
    matches = likeness.closest(ledger.standing, [*ledger.fixed, *ledger.standing], 2)
    ranked = sorted(((-score, item, other) for item, found in matches.items() for other, score in found))
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for _, item, other in ranked:
        pairs.setdefault(frozenset((item, other)), (item, other))
    for pair in ledger.keep_apart:
        pairs.pop(frozenset(pair), None)
    return [pair for pair in pairs.values() if not ledger.settled.has(*pair)]
