"""What the evidence has to say about a list, by item ID. The checks and the local judge read this."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from twopass.evidence.batches import best_few
from twopass.evidence.candidates import Candidates, Neighbours
from twopass.evidence.clustering import find_clusters
from twopass.evidence.word_scorer import WordScorer

_RELATED = 0.25


class Matcher:
    def __init__(self, scorer: WordScorer) -> None:
        self.scorer = scorer
        self.candidates = Candidates(scorer.vectors, scorer.scores)
        self._scores: dict[tuple[str, str], float] = {}

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Each item's cluster, and its place there. The fittest survivor has place 0."""
        clusters = enumerate(find_clusters(self.scorer, self.candidates))
        return {self.scorer.ids[row]: (number, place) for number, rows in clusters for place, row in enumerate(rows)}

    @cached_property
    def related(self) -> Neighbours:
        """Near neighbours that speak of the same thing, with their cosines. The pair score is for duplicates."""
        everything, vectors = np.arange(len(self.scorer.ids)), self.scorer.vectors
        rows, others, _ = self.candidates.neighbours(everything, everything)
        near = Neighbours(rows, others, np.vecdot(vectors[rows], vectors[others]))
        return near.where(near.scores >= _RELATED)

    def cluster_of(self, item: str) -> int:
        return self.places[item][0]

    def together(self, one: str, other: str) -> bool:
        return self.places[one][0] == self.places[other][0]

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1, with the wording rules applied."""
        if unknown := [pair for pair in pairs if pair not in self._scores]:
            ones, others = zip(*unknown, strict=True)
            scores = self.scorer.ruled_scores(self.scorer.rows_of(ones), self.scorer.rows_of(others))
            self._scores.update(zip(unknown, scores.tolist(), strict=True))
        return [self._scores[pair] for pair in pairs]

    def closest(self, items: Sequence[str], among: Sequence[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Each item's best few matches, the best first, by fitted score alone."""
        near = best_few(self.candidates.neighbours(self.scorer.rows_of(items), self.scorer.rows_of(among)), count)
        ids = self.scorer.ids
        matches: dict[str, list[tuple[str, float]]] = {item: [] for item in items}
        for row, other, score in zip(near.rows.tolist(), near.others.tolist(), near.scores.tolist(), strict=True):
            matches[ids[row]].append((ids[other], score))
        return matches

    def should_yield(self, item: str, to: str) -> bool:
        return self.scorer.should_yield(self.scorer.row[item], self.scorer.row[to])

    def has_narrower_heading(self, item: str, than: str) -> bool:
        words, other_words = (self.scorer.terms.of_heading(self.scorer.row[each]) for each in (item, than))
        return self.scorer.preset == "ideas" and bool(other_words) and other_words < words
