"""Where strong evidence has the last word, once repair is over. Each function yields the verdicts that it replaces."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from twopass.checks.agreement import MAX_MISSED_SHARE, share_of_sure_pairs_parted, sure_groups
from twopass.checks.answers import broader_item
from twopass.checks.resolution import Resolution
from twopass.checks.support import unsupported_members
from twopass.checks.triage import by_evidence
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Verdict, keep, links

_MISLEADING_LIST = 2 / 3


class Overrule(NamedTuple):
    item: str
    verdict: Verdict
    finding: Diagnostic


Overruling = Callable[[Resolution, Matcher], Iterator[Overrule]]


def warranted_overrules(resolution: Resolution, matcher: Matcher) -> list[Overruling]:
    """The model's own answers on the sure pairs show whether, on this list, the evidence deserves to be believed."""
    parted = share_of_sure_pairs_parted(resolution, matcher)
    if parted > _MISLEADING_LIST:
        return []
    return [withhold_strangers, join_sure_pairs] if parted > MAX_MISSED_SHARE else [withhold_strangers]


def withhold_conflicts(resolution: Resolution, matcher: Matcher) -> Iterator[Overrule]:
    """A merge of opposites, or of other numbers, would lose one of them. Both stay, and a person can decide."""
    while True:  # an item that stays gets its followers back, and they may conflict with it in turn
        pairs = [(into, item) for item, into in links(resolution.verdicts).items()]
        found = zip(pairs, matcher.evidence(pairs), strict=True)
        clashes = {
            item: (into, evidence.reading.seen) for (into, item), evidence in found if evidence.reading.is_conflict
        }
        nearest = [item for item in clashes if resolution.given[item]["absorbed_into"] not in clashes]
        if not nearest:
            return
        yield from (withheld := [_withheld(item, *clashes[item]) for item in nearest])
        resolution = replace(resolution, given={**resolution.given, **{each.item: each.verdict for each in withheld}})


def withhold_strangers(resolution: Resolution, matcher: Matcher) -> Iterator[Overrule]:
    """Two short items can be one idea in wholly other words. Two long ones hardly ever are.

    Nor is a short one often covered by another that the sentence encoder finds unlike it: it is at most an example.
    """
    unsupported = unsupported_members(resolution, matcher)
    for item, into in links(resolution.verdicts).items():
        is_own_link = resolution.given[item]["absorbed_into"] not in unsupported
        is_example = resolution.given[item]["reason"] == "subset" and matcher.toolkit.encoder is not None
        if item in unsupported and is_own_link and (is_example or _are_long(item, into, matcher)):
            yield _withheld(item, into, "the two have next to nothing in common")


def withhold_broader(resolution: Resolution, matcher: Matcher, heads: Mapping[str, str]) -> Iterator[Overrule]:
    """A pool's survivor is never replaced, so an item that covers more than it stays too. `heads` is by wording."""
    firsts: dict[str, str] = {}
    for item, into in links(resolution.verdicts).items():
        head = heads.get(into, into)
        if into in resolution.fixed and all(matcher.is_broader(item, other) for other in (into, head)):
            first = firsts.setdefault(head, item)
            verdict = keep(f"It covers more than {head!r}, which is settled.", "evidence")
            if first != item and matcher.allowed([(first, item)]):
                verdict = by_evidence({item: first}, matcher)[item]
            yield Overrule(item, verdict, broader_item(item, head))


def join_sure_pairs(resolution: Resolution, matcher: Matcher) -> Iterator[Overrule]:
    """Only long ones. Between two short items, one word that the evidence overlooks can be the whole difference."""
    strays = {item: home for item, home in _strays(resolution, matcher) if _are_long(item, home, matcher)}
    for home, item in matcher.allowed([(home, item) for item, home in strays.items()]):
        would_chain = matcher.is_broader(home, item) and item in resolution.followed
        if not (home in strays or would_chain):
            message = f"{item!r} went into {home!r} on the evidence, though the judge did not put them together."
            verdict = by_evidence({item: home}, matcher)[item]
            yield Overrule(item, verdict, diagnostic("merged_on_evidence", [item, home], message))


def _are_long(one: str, other: str, matcher: Matcher) -> bool:
    return not (matcher.is_short(one) or matcher.is_short(other))


def _withheld(item: str, into: str, seen: str) -> Overrule:
    verdict = keep(f"The judge would merge it into {into!r}, but {seen}.", "evidence")
    message = f"The judge would merge {item!r} into {into!r}, but {seen}."
    return Overrule(item, verdict, diagnostic("merge_withheld", [item, into], message))


def _strays(resolution: Resolution, matcher: Matcher) -> Iterator[tuple[str, str]]:
    """Each item that is parted from those it is surely one with, and the survivor that most of them have."""
    for group in sure_groups(matcher):
        home_of = {item: resolution.home(item) for item in group}
        held = Counter(home for item, home in home_of.items() if resolution.is_decided(item) and home)
        if near := [home for home in held if matcher.together(home, group[0]) or held[home] > 1]:
            best = max(near, key=lambda home: (home in resolution.fixed, held[home]))
            yield from ((item, best) for item, home in home_of.items() if home != best and item not in resolution.fixed)
