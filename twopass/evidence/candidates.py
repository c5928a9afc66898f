"""Candidate pairs: each row with its nearest neighbours."""

from functools import partial
from typing import NamedTuple

import numpy as np

from twopass.evidence.index import nearest
from twopass.evidence.vectors import Indices, Vectors
from twopass.grouping import grouped

NEIGHBOURS = 12


class Neighbours(NamedTuple):
    """Parallel arrays: each row's neighbours stand together, the best first."""

    rows: Indices
    others: Indices
    scores: Vectors

    def where(self, wanted: np.ndarray) -> "Neighbours":
        return Neighbours(self.rows[wanted], self.others[wanted], self.scores[wanted])

    def in_order(self) -> "Neighbours":
        return self.where(np.lexsort((-self.scores, self.rows)))

    def places(self) -> Indices:
        """Each neighbour's place among those of its row."""
        return np.arange(len(self.rows)) - np.searchsorted(self.rows, self.rows)

    def best(self, count: int) -> "Neighbours":
        return self.where(self.places() < count)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.rows.tolist(), self.others.tolist(), strict=True))


def overlap(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Whether reaches are near each other. The last two axes are the fields, and each one's start and end."""
    return np.asarray(((ours[..., 0] <= theirs[..., 1]) & (theirs[..., 0] <= ours[..., 1])).all(axis=-1))


def search(
    keys: Vectors, scopes: Indices, rows: Indices, among: Indices, count: int, reaches: np.ndarray | None = None
) -> Neighbours:
    """Each of `rows` with the `count` others of its scope and reach whose keys are closest. They are not scored yet."""
    found = [np.zeros((2, 0), np.intp)]
    held = grouped(zip(scopes[among].tolist(), among.tolist(), strict=True))
    for scope, asking in grouped(zip(scopes[rows].tolist(), rows.tolist(), strict=True)).items():
        if scope in held:
            allowed = None if reaches is None else partial(_in_reach, reaches[asking], reaches[held[scope]])
            places = nearest(keys[asking], keys[held[scope]], count + 1, allowed)
            pairs = np.stack(np.broadcast_arrays(np.array(asking)[:, None], np.array(held[scope])[places]))
            found.append(pairs[:, (places >= 0) & (pairs[0] != pairs[1])])
    a, b = np.hstack(found)
    near = Neighbours(a, b, np.zeros(len(a), np.float32))
    return (near if reaches is None else near.where(overlap(reaches[a], reaches[b]))).in_order().best(count)


def _in_reach(ours: np.ndarray, theirs: np.ndarray, part: slice) -> np.ndarray:
    return overlap(ours[part, None], theirs)
