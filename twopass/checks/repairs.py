"""Turns doubts into what the judge is asked: whether one item covers another, or whether one should be removed."""

from collections.abc import Iterable, Iterator, Sequence, Set

from twopass.checks.resolution import Resolution
from twopass.checks.withholding import followers_of
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic
from twopass.models.questions import Ask
from twopass.models.verdicts import Pair, Verdict, keep

_BETWEEN_SURVIVORS = {"survivors_overlap", "above_band"}
_CANDIDATES = 4


def asks_for(doubts: Iterable[Diagnostic], resolution: Resolution, matcher: Matcher, refused: Set[str]) -> list[Ask]:
    """Make one ask for each item that is in doubt. An item with two doubts has the second left for the next round.

    Items that were `refused` are left out, since they would get the others refused too.
    """
    questions: dict[str, tuple[str | None, bool]] = {}
    homeless = []
    for doubt in (doubt for doubt in doubts if refused.isdisjoint(doubt["ids"])):
        if _is_homeless(doubt, resolution):
            homeless.append(doubt["ids"][0])
        for item, other in _questions(doubt, resolution, matcher):
            questions.setdefault(item, (other, doubt["kind"] == "unlike_absorption"))
    for item, other in _likeliest_homes(homeless, resolution, matcher, refused):
        questions.setdefault(item, (other, False))

    proposals = _proposals([(item, other) for item, (other, _) in questions.items() if other], resolution, matcher)
    return [
        Ask(
            id=item,
            compare_with=[other],
            concern="unlike" if is_unlike else "pair",
            proposal=proposals[item],
            followers=followers_of(item, resolution, matcher),
        )
        if other
        else Ask(id=item, compare_with=[], concern="removed", may_remove=item in resolution.removals)
        for item, (other, is_unlike) in questions.items()
    ]


def by_evidence(items: Sequence[str], matcher: Matcher) -> dict[str, Verdict]:
    """Make the verdicts that the evidence alone would give. The reader has confirmed each of its merges."""
    merges = [(leader, item) for item in items if (leader := matcher.group_of(item)[0]) != item]
    alone = keep("Nothing else that survives is like it.", "evidence")
    return dict.fromkeys(items, alone) | matcher.absorptions(merges, "evidence")


def _is_homeless(doubt: Diagnostic, resolution: Resolution) -> bool:
    """Say whether the item has no verdict, or went into one that is removed for good."""
    item, *others = doubt["ids"]
    is_orphan = doubt["kind"] == "link_to_removed" and resolution.settled.has(others[0])
    return is_orphan or not resolution.is_decided(item)


def _questions(doubt: Diagnostic, resolution: Resolution, matcher: Matcher) -> list[tuple[str, str | None]]:
    """List an item with the one that may cover it, or with None if the question is its removal."""
    kind, (item, *others) = doubt["kind"], doubt["ids"]
    other = others[0] if others else None
    is_answered = kind in ("collapse", "nothing_survives") and resolution.settled.has(*doubt["ids"])
    if is_answered or _is_homeless(doubt, resolution):
        return []
    if other and kind == "link_to_removed":
        return [(other, None)]
    if other and kind == "wrong_direction":
        return [(other, item), (item, other)]
    if other and kind in _BETWEEN_SURVIVORS:
        return [_lesser_first(item, other, resolution, matcher)]
    return [(item, other)]


def _lesser_first(one: str, other: str, resolution: Resolution, matcher: Matcher) -> Pair:
    """Choose which of two survivors would go into the other."""

    def standing(item: str, rival: str) -> tuple[bool, bool, int, int]:
        is_broader = matcher.is_broader(item, rival) and (
            matcher.rule.preset == "claims" or not resolution.followed[rival]
        )
        return item in resolution.fixed, is_broader, resolution.followed[item], -matcher.row[item]

    return (one, other) if standing(one, other) < standing(other, one) else (other, one)


def _likeliest_homes(
    items: list[str], resolution: Resolution, matcher: Matcher, refused: Set[str]
) -> Iterator[tuple[str, str | None]]:
    """Pair each item with its leader in the evidence, or else with its closest that will not go into it in turn."""
    homes = [home for home in (*resolution.fixed, *resolution.standing) if home not in refused]
    for item, matches in matcher.closest(items, homes, _CANDIDATES).items():
        closest = [resolution.home(matcher.group_of(item)[0]), *(other for other, _ in matches)]
        open_ones = [other for other in closest if other and other != item and other not in refused]
        unlike_it = (other for other in open_ones if resolution.is_decided(other) or not matcher.together(item, other))
        is_leader = matcher.group_of(item)[0] == item
        yield item, next(unlike_it if is_leader else iter(open_ones), None)


def _proposals(pairs: list[Pair], resolution: Resolution, matcher: Matcher) -> dict[str, Verdict]:
    """Make the verdict that a yes on each pair means: the one already given, or one with the evidence's reasons."""
    proposals = matcher.absorptions([(other, item) for item, other in pairs])
    for item, other in pairs:
        if item in resolution.given and resolution.given[item]["absorbed_into"] == other:
            proposals[item] = resolution.given[item] | {"source": "judge"}
        elif matcher.rule.preset == "claims":
            proposals[item]["reason"] = "duplicate" if matcher.covers(item, other) else "subset"
        elif resolution.followed[item]:  # its members can follow it only into a duplicate
            proposals[item]["reason"] = "duplicate"
    return proposals
