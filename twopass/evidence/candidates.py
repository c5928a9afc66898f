"""Which pairs are worth a look: each item with its nearest neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twopass.evidence.checked import pair_codes, sides_of_codes
from twopass.evidence.index import Indices, nearest
from twopass.evidence.vectors import Vectors

NEIGHBOURS = 8


class Neighbours(NamedTuple):
    """Parallel arrays: each row's neighbours stand together, the best first."""

    rows: Indices
    others: Indices
    scores: Vectors

    def where(self, wanted: np.ndarray) -> "Neighbours":
        return Neighbours(self.rows[wanted], self.others[wanted], self.scores[wanted])

    def in_order(self) -> "Neighbours":
        # The bits of a float that is not negative sort as it does, and one key is far quicker than two.
        return self.where(np.argsort((self.rows << 32) - self.scores.astype(np.float32).view(np.int32), kind="stable"))

    def joined(self, more: "Neighbours") -> "Neighbours":
        rows, others = np.append(self.rows, more.rows), np.append(self.others, more.others)
        return Neighbours(rows, others, np.append(self.scores, more.scores)).in_order()


class Candidates:
    def __init__(
        self, keys: Callable[[Indices], Vectors], score: Callable[[Indices, Indices], Vectors], count: int = NEIGHBOURS
    ) -> None:
        """`keys` gives the vectors to search by. `score` is the same for either order."""
        self._keys, self._score, self._count = keys, score, count
        self._searches: dict[bytes, tuple[Indices, Neighbours]] = {}

    def neighbours(self, rows: Indices, among: Indices) -> Neighbours:
        """Successive steps search among the same items, so an earlier search is reused if it covers these rows."""
        if not (len(rows) and len(among)):
            return Neighbours(rows[:0], among[:0], np.zeros(0, np.float32))
        key = np.sort(among).tobytes()
        if key not in self._searches or not np.isin(rows, self._searches[key][0]).all():
            self._searches[key] = rows, self._search(rows, among)
        near = self._searches[key][1]
        return near.where(np.isin(near.rows, rows))

    def _search(self, rows: Indices, among: Indices) -> Neighbours:
        keys = self._keys(among)
        found = nearest(keys if np.array_equal(rows, among) else self._keys(rows), keys, self._count + 1)
        del keys
        a, b = np.broadcast_to(rows[:, None], found.shape), among[found]
        wanted = (found >= 0) & (a != b)
        a, b = a[wanted], b[wanted]
        pairs, places = np.unique(pair_codes(a, b), return_inverse=True)
        return Neighbours(a, b, self._score(*sides_of_codes(pairs))[places]).in_order()
