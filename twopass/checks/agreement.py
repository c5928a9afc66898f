"""How far a model's answers agree with the evidence, where the evidence is worth believing."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, Self

from twopass.checks.pairing import Answers
from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.findings import Diagnostic
from twopass.models.verdicts import Pair, links

_LOOSE = 0.1
"""A loose merge has no evidence for it. Up to two in five of the merges that people make are like that."""
_FEWEST_DENIED, _FEWEST_LOOSE = 3, 5
"""Fewer disagreements than these say nothing about a model."""
_DENIED_A_FIND = 4
_MANY_OF_THE_LINKS = 0.4
"""Where ideas are finely told apart, a good model denies as many. So this counts only against a muddled reply."""
_DISPUTES_ASKED = 6
MAX_MISSED_SHARE = 0.06
"""About 3% of sure pairs are wrong. A model that parts twice as many has slipped more often than it has seen more."""

Batches = Sequence[Sequence[str]]


class Agreement(NamedTuple):
    confirmed: int
    """Links of the evidence whose items the model put together."""
    denied: int
    """Those whose items it told apart, or left out of its reply."""
    backed: int
    """The model's merges for which there is some evidence."""
    loose: int
    """Its other merges, and the items that it put in two places."""
    is_muddled: bool = False
    """It left an item out, or put one in two places."""

    @classmethod
    def of(cls, resolution: Resolution, matcher: Matcher, batches: Batches, faults: Sequence[Diagnostic]) -> Self:
        left_out = {fault["ids"][0] for fault in faults if fault["kind"] == "missing"}
        seen = _links_seen(batches, matcher)
        judged = [pair for pair in seen if all(resolution.is_decided(item) or item in left_out for item in pair)]
        denied = sum(resolution.were_told_apart(*pair) for pair in judged)
        merged = sum(_is_judged(item, resolution) for item in links(resolution.verdicts))
        loose, repeated = len(_loose_links(resolution, matcher)), sum(f["kind"] == "repeated_id" for f in faults)
        return cls(len(judged) - denied, denied, merged - loose, loose + repeated, bool(left_out or repeated))

    @property
    def is_widely_off(self) -> bool:
        finds_next_to_none = self.denied >= _FEWEST_DENIED + _DENIED_A_FIND * self.confirmed
        misses_many = self.denied >= max(_FEWEST_DENIED + 1, _MANY_OF_THE_LINKS * (self.denied + self.confirmed))
        invents = self.loose >= max(_FEWEST_LOOSE, self.backed + 1)
        return finds_next_to_none or (misses_many and self.is_muddled) or invents


def disputes(resolution: Resolution, matcher: Matcher, batches: Batches) -> list[Pair]:
    """The few pairs on which the model and the evidence are furthest apart, in either direction."""
    denied = [pair for pair in _links_seen(batches, matcher) if resolution.were_told_apart(*pair)]
    in_turn = chain.from_iterable(zip_longest(denied, _loose_links(resolution, matcher)))
    return [pair for pair in in_turn if pair][:_DISPUTES_ASKED]


def changes_its_mind(answers: Answers, resolution: Resolution) -> bool:
    taken_back = sum(is_same == resolution.were_told_apart(*pair) for pair, is_same in answers.items())
    return 2 * taken_back >= max(len(answers), 2)


def share_of_sure_pairs_parted(resolution: Resolution, matcher: Matcher) -> float:
    """Of those that the model was asked about. With none, it has confirmed nothing, which counts as all."""
    confirmed = parted = 0
    for leader, *members in sure_groups(matcher):
        answered = [leader] * resolution.is_decided(leader) + [item for item in members if _is_judged(item, resolution)]
        answered = [item for item in answered if resolution.home(item)]
        homes = set(map(resolution.home, answered))
        confirmed, parted = confirmed + len(answered) - len(homes), parted + max(len(homes) - 1, 0)
    return parted / (confirmed + parted) if confirmed else 1


def sure_groups(matcher: Matcher) -> list[list[str]]:
    """The evidence's groups, with only the members that are all but certain to belong."""
    groups = ([item for item in group if matcher.sure_home(item) == group[0]] for group in matcher.groups())
    return [group for group in groups if len(group) > 1]


def carefully_read(resolution: Resolution, matcher: Matcher, batches: Batches) -> Batches:
    """All of the batches, unless the model has shown on the sure pairs that it overlooks duplicates."""
    return batches if share_of_sure_pairs_parted(resolution, matcher) <= MAX_MISSED_SHARE else []


def seen_together(pairs: Iterable[Pair], batches: Batches) -> list[Pair]:
    batch_of = {item: number for number, batch in enumerate(batches) for item in batch}
    return [(item, other) for item, other in pairs if item in batch_of and batch_of[item] == batch_of.get(other)]


def _links_seen(batches: Batches, matcher: Matcher) -> list[Pair]:
    """The evidence's links whose items the model saw together, the likeliest first."""
    pairs = [(item, leader) for item in chain(*batches) if (leader := matcher.group_of(item)[0]) != item]
    scores = matcher.scores(seen_together(pairs, batches))
    return sorted(scores, key=lambda pair: -scores[pair])


def _loose_links(resolution: Resolution, matcher: Matcher) -> list[Pair]:
    """The unlikeliest first."""
    merges = [pair for pair in links(resolution.verdicts).items() if _is_judged(pair[0], resolution)]
    scores = matcher.scores(matcher.apart_among(merges))
    return [pair for pair in sorted(scores, key=lambda pair: (scores[pair], pair)) if scores[pair] < _LOOSE]


def _is_judged(item: str, resolution: Resolution) -> bool:
    return item in resolution.given and resolution.given[item]["source"] == "judge"
