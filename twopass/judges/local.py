"""The judge that needs no key. It answers from the evidence alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from twopass.chat.threads import in_thread
from twopass.evidence.clustering import FLOOR
from twopass.evidence.matcher import Matcher
from twopass.evidence.pairs import Evidence
from twopass.grouping import grouped
from twopass.models.questions import Answer, Capacity, Conflict, Question
from twopass.models.verdicts import Rank, Verdict, keep
from twopass.standings import by_support

_HOMES_TRIED = 4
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
        pairs = list(self._homes(question))
        best: dict[str, tuple[str, Evidence]] = {}
        for (home, item), found in zip(pairs, self._matcher.evidence(pairs), strict=True):
            if self._may_absorb(found) and (item not in best or found.same >= best[item][1].same):
                best[item] = home, found
        verdicts = self._matcher.absorptions({(home, item): found for item, (home, found) in best.items()})
        kept = [ask["id"] for ask in question.asks if ask["id"] not in verdicts]
        return [*verdicts.items(), *((item, keep(why)) for item, why in self._why_kept(kept, question.shown))]

    def _homes(self, question: Question) -> Iterator[tuple[str, str]]:
        """Pairs of a home and an item. Its homes are the sure survivors of its cluster, or else the fittest shown."""
        matcher, asked = self._matcher, {ask["id"] for ask in question.asks}

        def homes_among(items: Sequence[str]) -> dict[int, list[str]]:
            homes = {}
            for cluster, members in grouped((matcher.cluster_of(item), item) for item in items).items():
                members.sort(key=matcher.places.__getitem__)
                homes[cluster] = [item for item in members if item not in asked][:_HOMES_TRIED] or members[:1]
            return homes

        everyone = {} if question.node == "repair" else homes_among(question.shown)
        for ask in question.asks:
            item = ask["id"]
            homes = everyone or homes_among([item, *ask["compare_with"]])
            yield from ((home, item) for home in homes[matcher.cluster_of(item)] if home != item)

    def _may_absorb(self, found: Evidence) -> bool:
        loses_a_fact = self._matcher.preset == "claims" and found.second_is_broader
        return found.is_checked and found.same >= FLOOR and not loses_a_fact

    def _why_kept(self, kept: list[str], shown: Sequence[str]) -> Iterator[tuple[str, str]]:
        matcher = self._matcher
        sizes = {item: matcher.cluster_size(item) for item in kept}
        alone = [item for item in kept if sizes[item] == 1]
        closest = matcher.closest_of_all(alone) if len(shown) == len(matcher.ids) else matcher.closest(alone, shown, 1)
        pairs = [(item, other) for item in alone for other, score in closest.get(item, ()) if score >= _WORTH_NAMING]
        nearest = dict(zip(pairs, matcher.evidence(pairs, exploring=True), strict=True))
        why_apart = {
            item: self._why_apart(other, found, described)
            for ((item, other), found), described in zip(nearest.items(), matcher.described(nearest), strict=True)
        }
        for item, size in sizes.items():
            yield (
                item,
                f"Stands for a group of {size}." if size > 1 else why_apart.get(item, "No other item is like it."),
            )

    def _why_apart(self, other: str, found: Evidence, described: str) -> str:
        if not found.is_checked:
            return f"Closest to {other!r}, but the list is too long for the entailment model to have read the two."
        has_group = found.same >= FLOOR and self._matcher.cluster_size(other) > 1
        return f"Closest to {other!r}{', but not to the rest of its group' * has_group}. {described}"

    def _conflicts(self, question: Question) -> list[Conflict]:
        ids, near = self._matcher.ids, self._matcher.related
        rows, others, _ = near.where(np.argsort(-near.scores, kind="stable"))
        pairs = [(ids[a], ids[b]) for a, b in zip(rows.tolist(), others.tolist(), strict=True)]
        return [Conflict(item, []) for item in question.shown] + [
            Conflict(one, [other], f"{found.seen[0].upper()}{found.seen[1:]}.")
            for (one, other), found in zip(pairs, self._matcher.evidence(pairs), strict=True)
            if found.is_conflict
        ]

    def _ranks(self, question: Question) -> list[tuple[str, Rank]]:
        """What has the most support is primary, and among equals what is closest to the context."""
        asked = [ask["id"] for ask in question.asks]
        relevance = self._matcher.relevance(asked, question.context)
        supports = {
            asked[row]: question.cards[asked[row]].get("support", 1) for row in np.argsort(-relevance, kind="stable")
        }
        return list(by_support(supports).items())
