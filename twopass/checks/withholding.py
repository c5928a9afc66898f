"""The merges that are not made, whatever the judge says. The evidence can keep items apart, and never joins them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from twopass.checks.answers import broader_item
from twopass.checks.resolution import Resolution, Settled
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Verdict, Verdicts, keep, links


class Withheld(NamedTuple):
    item: str
    verdict: Verdict
    """The one that it gets instead."""
    finding: Diagnostic


def withhold_conflicts(resolution: Resolution, matcher: Matcher) -> Iterator[Withheld]:
    """Undo each merge of opposites, or of other numbers, since it would lose one of them. A person can decide."""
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


def withhold_broader(resolution: Resolution, matcher: Matcher, heads: Mapping[str, str]) -> Iterator[Withheld]:
    """Keep each item that covers more than a pool's survivor, which is never replaced. `heads` is by wording."""
    firsts: dict[str, str] = {}
    for item, into in links(resolution.verdicts).items():
        head = heads.get(into, into)
        if into in resolution.fixed and all(matcher.is_broader(item, other) for other in (into, head)):
            first = firsts.setdefault(head, item)
            verdict = keep(f"It covers more than {head!r}, which is settled.", "evidence")
            if first != item and matcher.allowed([(first, item)]):
                verdict = matcher.absorptions([(first, item)], "evidence")[item]
            yield Withheld(item, verdict, broader_item(item, head))


def refused_elsewhere(given: Verdicts, settled: Settled, matcher: Matcher) -> dict[str, Verdict]:
    """Keep each item that only the evidence has merged, if the judge kept the same two texts apart in another place.

    `near` and `within` leave copies unfolded, each with a score of its own, but an answer is about the texts.
    """

    def texts(pair: Iterable[str]) -> frozenset[str]:
        return frozenset(matcher.document(item).text for item in pair)

    merges = links(given)
    refused = {texts(pair) for pair in settled.difference(map(frozenset, merges.items())) if len(texts(pair)) == 2}
    return {
        item: keep(f"Like {into!r}, but the judge kept the same two texts apart elsewhere.", "rule")
        for item, into in merges.items()
        if refused and given[item]["source"] == "evidence" and texts((item, into)) in refused
    }


def followers_of(item: str, resolution: Resolution, matcher: Matcher) -> dict[str, Verdict]:
    """Make the verdicts that take an item's own group along if it leaves its survivor.

    They are those that both the judge and the evidence put with it.
    """
    leader, *members = matcher.group_of(item)
    home = resolution.home(item)
    if leader != item or home in (None, *matcher.group_of(item)):
        return {}
    together = [each for each in members if each in resolution.given and resolution.home(each) == home]
    return matcher.absorptions([(item, member) for member in together])


def _withheld(item: str, into: str, seen: str) -> Withheld:
    verdict = keep(f"The judge would merge it into {into!r}, but {seen}.", "evidence")
    message = f"The judge would merge {item!r} into {into!r}, but {seen}."
    return Withheld(item, verdict, diagnostic("merge_withheld", [item, into], message))
