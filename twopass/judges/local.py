"""The judge that needs no key and no network. It answers from the list's clusters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from twopass.chat.threads import in_thread
from twopass.evidence.matcher import Matcher
from twopass.models.questions import Answer, Capacity, Conflict, Question
from twopass.models.verdicts import Rank, Reason, Verdict, absorb, keep

PRIMARY_SHARE = 0.6
_OPPOSING = ("negation", "number", "unit", "direction")
"""A changed name or word makes another claim, but seldom a rival one."""


class LocalJudge:
    """It always decides, keeps an item when in doubt, and never removes one."""

    name = "local"
    capacity: Capacity | None = Capacity(whole_list=True)

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._scorer = matcher.scorer

    async def resolve(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(verdicts=self._verdicts(question)))

    async def rank(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(ranks=self._ranks(question)))

    async def find_conflicts(self, question: Question) -> Answer:
        return await in_thread(lambda: Answer(conflicts=self._conflicts(question)))

    def _conflicts(self, question: Question) -> list[Conflict]:
        ids, (rows, others, _) = self._scorer.ids, self._matcher.related
        return [Conflict(item, []) for item in question.shown] + [
            Conflict(ids[a], [ids[b]], f"Worded alike, but a {change} differs.")
            for a, b in zip(rows.tolist(), others.tolist(), strict=True)
            if (change := self._scorer.compare(a, b).change) in _OPPOSING
        ]

    def _verdicts(self, question: Question) -> list[tuple[str, Verdict]]:
        asked = [ask["id"] for ask in question.asks]
        targets = self._targets(question)
        links = [(item, targets[item]) for item in asked if targets[item] != item]
        scores = self._matcher.scores(links)
        verdicts = {
            item: self._absorption(item, into, score) for (item, into), score in zip(links, scores, strict=True)
        }
        kept = [item for item in asked if item not in verdicts]
        verdicts |= {item: keep(why) for item, why in self._why_kept(kept, question.shown)}
        return list(verdicts.items())

    def _targets(self, question: Question) -> dict[str, str]:
        """For each item, the fittest of its cluster among those it is compared with, itself included."""
        asked = {ask["id"] for ask in question.asks}
        matcher = self._matcher

        def fitness(item: str) -> tuple[bool, tuple[int, int]]:
            return item in asked, matcher.places[item]  # one that is not in question is sure to survive

        if question.node == "repair":
            return {
                ask["id"]: min(
                    (other for other in (ask["id"], *ask["compare_with"]) if matcher.together(ask["id"], other)),
                    key=fitness,
                )
                for ask in question.asks
            }
        leaders = {matcher.cluster_of(item): item for item in sorted(question.shown, key=fitness, reverse=True)}
        return {item: leaders[matcher.cluster_of(item)] for item in asked}

    def _absorption(self, item: str, into: str, score: float) -> Verdict:
        row, other = self._scorer.row[item], self._scorer.row[into]
        if score == 1:
            return absorb(into, why="The same words, but for case, punctuation, order, small words or a typo.")
        reason: Reason = "subset" if self._scorer.should_yield(row, other) else "duplicate"
        shared = self._scorer.terms.shared(row, other, 4)
        evidence = f"shared terms: {', '.join(shared)}" if shared else "close in meaning, with no word shared"
        return absorb(into, reason, f"In one cluster, with a pair score of {min(score, 0.99):.2f}; {evidence}.")

    def _why_kept(self, kept: list[str], shown: Sequence[str]) -> Iterator[tuple[str, str]]:
        matcher, scorer = self._matcher, self._scorer
        sizes = {item: self._cluster_sizes[matcher.cluster_of(item)] for item in kept}
        closest = matcher.closest([item for item in kept if sizes[item] == 1], shown, 1)
        pairs = [(item, other) for item, matches in closest.items() for other, _ in matches]
        ruled = dict(zip(pairs, matcher.scores(pairs), strict=True))
        for item in kept:
            if sizes[item] > 1:
                yield item, f"Stands for a cluster of {sizes[item]} similar items."
            elif not closest[item]:
                yield item, "There is nothing to compare it with."
            elif (match := closest[item][0])[1] >= 0.1 and ruled[item, match[0]] == 0:
                change = scorer.compare(scorer.row[item], scorer.row[match[0]]).change
                yield item, f"Worded much like {match[0]!r}, but a {change} differs."
            else:
                yield item, f"In no cluster with another item; the closest scores {min(match[1], 0.99):.2f}."

    def _ranks(self, question: Question) -> list[tuple[str, Rank]]:
        """A heuristic: what the list kept coming back to, and what is closest to the context, is primary."""
        shown = question.shown
        repeats = np.array([self._cluster_sizes[self._matcher.cluster_of(item)] for item in shown])
        relevance = self._relevance(shown, question.context)
        weight = _standardised(np.log(repeats)) + _standardised(relevance)
        primary = set(np.argsort(-weight, kind="stable")[: max(1, round(PRIMARY_SHARE * len(shown)))].tolist())
        topic = "context" if question.context.strip() else "list's theme"
        typical = np.median(relevance)

        def rank(place: int) -> Rank:
            raised = "in one wording" if repeats[place] == 1 else f"in {repeats[place]} wordings"
            distance = "closer to" if relevance[place] >= typical else "further from"
            why = f"Heuristic: raised {raised}; {distance} the {topic} than most."
            return Rank(priority="primary" if place in primary else "secondary", justification=why, source="heuristic")

        return [(item, rank(place)) for place, item in enumerate(shown)]

    @cached_property
    def _cluster_sizes(self) -> Counter[int]:
        return Counter(cluster for cluster, _ in self._matcher.places.values())

    def _relevance(self, items: Sequence[str], context: str) -> np.ndarray:
        topic = self._scorer.encoder.encode([context])[0] if context.strip() else self._scorer.vectors.mean(axis=0)
        return np.asarray(self._scorer.vectors[self._scorer.rows_of(items)] @ topic)


def _standardised(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))
