"""What the evidence settles alone, and what it leaves to a model."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.questions import Ask, shown_by
from twopass.models.verdicts import Verdict, keep, links

_ALONE = 0.12
"""An item whose best match scores less has none."""
_CANDIDATES = 3
_FEWEST_AUDITED, _MOST_AUDITED, _SHARE_AUDITED = 3, 25, 0.05
_TOLERATED = 1 / 3
"""Two people who sort one list differ on about a quarter of the sure links."""

UNMATCHED = keep("Nothing else that survives is like it.", "evidence")


@dataclass(frozen=True)
class Triage:
    """Sorts the items into surely `linked`, surely `alone`, and `unsure`.

    The first two hold the ask that would audit each item, and begin with the least sure.
    """

    linked: list[Ask]
    alone: list[Ask]
    unsure: list[str]

    @classmethod
    def of(cls, free: Sequence[str], fixed: Collection[str], matcher: Matcher) -> Self:
        leaders = {item: home for item in matcher.ids if (home := matcher.sure_home(item)) != item}
        sure = [(item, leaders[item]) for item in free if item in leaders]
        linked = [_ask(i, [to]) for (i, to), _ in sorted(matcher.scores(sure).items(), key=lambda each: each[::-1])]
        rest = [item for item in free if item not in leaders]
        heads = set(leaders.values())  # their own members are no reason for doubt
        nearest = matcher.closest([item for item in rest if item not in heads], matcher.ids, 1)
        nearest |= matcher.closest([item for item in rest if item in heads], [*fixed, *rest], 1)
        best = {item: max((score for _, score in nearest[item]), default=0) for item in rest}
        alone = sorted((item for item in rest if best[item] < _ALONE), key=lambda item: -best[item])
        closest = matcher.closest(alone, [*fixed, *rest], _CANDIDATES)
        asks = [_ask(item, [other for other, _ in closest[item]]) for item in alone]
        return cls(linked, asks, [item for item in rest if best[item] >= _ALONE])

    @property
    def audit(self) -> list[Ask]:
        return [asks[place] for asks in (self.alone, self.linked) for place in _sampled(len(asks))]

    def verdicts(self, matcher: Matcher) -> dict[str, Verdict]:
        """Return the evidence's verdicts on the sure items that are not audited."""
        verdicts = dict.fromkeys((ask["id"] for ask in self.alone), UNMATCHED)
        verdicts |= by_evidence({ask["id"]: ask["compare_with"][0] for ask in self.linked}, matcher)
        for ask in self.audit:
            del verdicts[ask["id"]]
        return verdicts

    def parted(self, resolution: Resolution) -> list[str]:
        """The audited members that the model did not put with their leaders. They may belong elsewhere."""
        audited = (self.linked[place] for place in _sampled(len(self.linked)))
        return [ask["id"] for ask in audited if _was_parted(ask, resolution)]

    def widened(self, resolution: Resolution) -> list[str]:
        """What is no longer sure, now that the audit is answered. A member brings its leader."""
        foreseen = {ask["id"] for ask in self.linked}
        took_in = {into for item, into in links(resolution.given).items() if item not in foreseen}

        def was_merged(ask: Ask, resolution: Resolution) -> bool:
            return resolution.home(ask["id"]) != ask["id"] or ask["id"] in took_in

        alone = [ask["id"] for ask in _reopened(self.alone, was_merged, resolution)]
        linked = shown_by(_reopened(self.linked, _was_parted, resolution))
        unsure = set(self.unsure)
        return [
            item for item in dict.fromkeys([*alone, *linked]) if item not in unsure and item not in resolution.fixed
        ]


def by_evidence(homes: Mapping[str, str], matcher: Matcher) -> dict[str, Verdict]:
    """Make the verdicts that put each item into its home, with the evidence's reasons."""
    return matcher.absorptions([(home, item) for item, home in homes.items()], "evidence")


def _ask(item: str, candidates: list[str]) -> Ask:
    return Ask(id=item, compare_with=candidates, concern="undecided")


def _was_parted(ask: Ask, resolution: Resolution) -> bool:
    return resolution.were_told_apart(ask["id"], ask["compare_with"][0])


def _sampled(count: int) -> list[int]:
    """Pick the places to audit, spread evenly from the least sure to the surest."""
    wanted = min(max(math.ceil(_SHARE_AUDITED * count), _FEWEST_AUDITED), _MOST_AUDITED, count)
    return [number * count // wanted for number in range(wanted)]


def _reopened(asks: list[Ask], disagrees: Callable[[Ask, Resolution], bool], resolution: Resolution) -> list[Ask]:
    """List the unaudited asks up to the first audited item beyond which the audit holds."""
    places = _sampled(len(asks))
    wrong = [resolution.is_decided(asks[place]["id"]) and disagrees(asks[place], resolution) for place in places]
    holds = (n for n in range(len(places)) if not wrong[n] and sum(wrong[n:]) <= _TOLERATED * len(wrong[n:]))
    end = next((places[number] for number in holds), len(asks))
    return [ask for place, ask in enumerate(asks[:end]) if place not in places]
