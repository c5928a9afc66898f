"""Which pairs are worth a look: each item with its nearest neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twopass.evidence.index import Indices, nearest
from twopass.evidence.similarity import Similarity
from twopass.evidence.vectors import Vectors

NEIGHBOURS = 8


class Neighbours(NamedTuple):
    """Parallel arrays: each row's neighbours stand together, the best first."""

    rows: Indices
    others: Indices
    scores: Vectors

    def where(self, wanted: np.ndarray) -> "Neighbours":
        return Neighbours(self.rows[wanted], self.others[wanted], self.scores[wanted])


class Candidates:
    def __init__(self, vectors: Vectors, score: Callable[[Indices, Indices], Vectors]) -> None:
        self._vectors, self._score = vectors, score
        self._searches: dict[bytes, tuple[Indices, Neighbours]] = {}

    @classmethod
    def of(cls, similarity: Similarity) -> "Candidates":
        """Among look-alikes, the one with the same numbers comes first."""
        numbers = similarity.encoded.numbers
        return cls(
            np.hstack([similarity.vectors, similarity.encoded.tags]),
            lambda a, b: similarity.scores(a, b) * (1 + (np.vecdot(numbers[a], numbers[b]) > 0.99)),
        )

    def neighbours(self, rows: Indices, among: Indices) -> Neighbours:
        """Successive steps search among the same items, so an earlier search is reused if it covers these rows."""
        if not (len(rows) and len(among)):
            return Neighbours(rows[:0], among[:0], np.zeros(0, np.float32))
        key = np.sort(among).tobytes()
        if key not in self._searches or not np.isin(rows, self._searches[key][0]).all():
            found = nearest(self._vectors[rows], self._vectors[among], NEIGHBOURS + 1)
            a, b = np.broadcast_to(rows[:, None], found.shape), among[found]
            wanted = (found >= 0) & (a != b)
            near = Neighbours(a[wanted], b[wanted], self._score(a[wanted], b[wanted]))
            self._searches[key] = rows, near.where(np.lexsort((-near.scores, near.rows)))
        near = self._searches[key][1]
        return near.where(np.isin(near.rows, rows))
