"""The judge that needs no key. It answers from the evidence alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from twopass.chat.threads import in_thread
from twopass.evidence.matcher import Matcher
from twopass.evidence.pairs import Evidence, lower_first
from twopass.grouping import grouped
from twopass.models.questions import Answer, Capacity, Conflict, Question
from twopass.models.verdicts import Pair, Rank, Verdict, keep
from twopass.standings import by_support

_WORTH_NAMING = 0.1


class LocalJudge:
    """It always decides, keeps an item when in doubt, and never removes one."""

    name = "local"
    capacity: Capacity | None = Capacity(whole_list=True)

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    async def resolve(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(verdicts=self._verdicts(question)))

    async def rank(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(ranks=self._ranks(question)))

    async def find_conflicts(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(conflicts=self._conflicts(question)))

    def _verdicts(self, question: Question) -> list[tuple[str, Verdict]]:
        """Each item goes into the survivor of its group, if the merge rule allows that."""
        verdicts = self._matcher.absorptions(self._matcher.allowed(list(self._homes(question))))
        kept = [ask["id"] for ask in question.asks if ask["id"] not in verdicts]
        return [*verdicts.items(), *((item, keep(why)) for item, why in self._why_kept(kept, question.shown))]

    def _homes(self, question: Question) -> Iterator[Pair]:
        """Pairs of a home and an item. The home is one of its group that is sure to survive, or the fittest shown."""
        matcher, asked = self._matcher, {ask["id"] for ask in question.asks}

        def homes_among(items: Sequence[str]) -> dict[int, str]:
            groups = grouped((matcher.cluster_of(item), item) for item in items)
            return {
                n: min(group, key=lambda item: (item in asked, matcher.place_of(item))) for n, group in groups.items()
            }

        everyone = {} if question.node == "repair" else homes_among(question.shown)
        for ask in question.asks:
            item = ask["id"]
            if (home := (everyone or homes_among([item, *ask["compare_with"]]))[matcher.cluster_of(item)]) != item:
                yield home, item

    def _why_kept(self, kept: list[str], shown: Sequence[str]) -> Iterator[tuple[str, str]]:
        matcher = self._matcher
        sizes = {item: len(matcher.group_of(item)) for item in kept}
        closest = matcher.closest([item for item in kept if sizes[item] == 1], shown, 1)
        pairs = [(item, other) for item, found in closest.items() for other, score in found if score >= _WORTH_NAMING]
        nearest = dict(zip(pairs, matcher.evidence(pairs), strict=True))
        why = {item: "Chosen to stand for its group." for item, size in sizes.items() if size > 1}
        for ((item, other), found), described in zip(nearest.items(), matcher.described(nearest), strict=True):
            why[item] = self._why_apart(other, found, described)
        return ((item, why.get(item, "No other wording is like it.")) for item in kept)

    def _why_apart(self, other: str, found: Evidence, described: str) -> str:
        has_group = self._matcher.rule.allows(found.reversed()) and len(self._matcher.group_of(other)) > 1
        return f"Closest to {other!r}{', but not to the rest of its group' * has_group}. {described}"

    def _conflicts(self, question: Question) -> list[Conflict]:
        ids, rows = self._matcher.ids, {lower_first(*pair) for pair in self._matcher.related().pairs()}
        pairs = [(ids[a], ids[b]) for a, b in sorted(rows)]
        return [Conflict(item, []) for item in question.shown] + [
            Conflict(one, [other], f"{reading.seen[0].upper()}{reading.seen[1:]}.")
            for (one, other), reading in zip(pairs, self._matcher.readings(pairs), strict=True)
            if reading.is_contradiction
        ]

    def _ranks(self, question: Question) -> list[tuple[str, Rank]]:
        """What has the most support is primary, and among equals what is closest to the context."""
        asked = [ask["id"] for ask in question.asks]
        relevance = self._matcher.relevance(asked, question.context)
        supports = {
            asked[row]: question.cards[asked[row]].get("support", 1) for row in np.argsort(-relevance, kind="stable")
        }
        return list(by_support(supports).items())
