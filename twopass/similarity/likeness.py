"""What similarity has to say about a list, by item ID. The checks and the local judge read this."""

from collections.abc import Sequence
from functools import cached_property

from twopass.similarity.batches import best_few
from twopass.similarity.clusters import find_clusters
from twopass.similarity.space import Space


class Likeness:
    def __init__(self, space: Space) -> None:
        self.space = space
        self._scores: dict[tuple[str, str], float] = {}

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Each item's cluster, and its place there. The fittest survivor has place 0."""
        clusters = enumerate(find_clusters(self.space))
        return {self.space.ids[row]: (number, place) for number, rows in clusters for place, row in enumerate(rows)}

    def cluster_of(self, item: str) -> int:
        return self.places[item][0]

    def together(self, one: str, other: str) -> bool:
        return self.places[one][0] == self.places[other][0]

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1, with the wording rules applied."""
        if unknown := [pair for pair in pairs if pair not in self._scores]:
            ones, others = zip(*unknown, strict=True)
            scores = self.space.ruled_scores(self.space.rows_of(ones), self.space.rows_of(others))
            self._scores.update(zip(unknown, scores.tolist(), strict=True))
        return [self._scores[pair] for pair in pairs]

    def closest(self, items: Sequence[str], among: Sequence[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Each item's best few matches, the best first, by fitted score alone."""
        near = best_few(self.space.neighbours(self.space.rows_of(items), self.space.rows_of(among)), count)
        ids = self.space.ids
        matches: dict[str, list[tuple[str, float]]] = {item: [] for item in items}
        for row, other, score in zip(near.rows.tolist(), near.others.tolist(), near.scores.tolist(), strict=True):
            matches[ids[row]].append((ids[other], score))
        return matches

    def should_yield(self, item: str, to: str) -> bool:
        return self.space.should_yield(self.space.row[item], self.space.row[to])

    def has_narrower_heading(self, item: str, than: str) -> bool:
        words, other_words = (self.space.terms.of_heading(self.space.row[each]) for each in (item, than))
        return self.space.preset == "ideas" and bool(other_words) and other_words < words
