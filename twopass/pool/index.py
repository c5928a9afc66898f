"""Finds the entries nearest to one vector without loading the pool.

It keeps only the sign of each number in memory. The Hamming distance between those tracks the angle, and takes about a
millisecond for 100,000 vectors. The caller ranks the closest few hundred by their whole vectors.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from twopass.evidence.vectors import Vectors
from twopass.pool.entries import Entries, Header
from twopass.pool.store import Store

_GONE = -1


class SignIndex:
    """Call it inside a read of the store. It then catches up with the batches that any process has added since."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._start_anew(None)

    def nearest(self, header: Header, vector: Vectors, scope: str | None, count: int) -> tuple[Entries, bool]:
        """Return about `count` entries of one scope or of any, with their survivors, and whether there are more."""
        self._catch_up(header, vector)
        while True:
            is_wanted = self._scopes != _GONE if scope is None else self._scopes == self._scope_numbers.get(scope)
            rows = np.flatnonzero(is_wanted)
            if has_more := len(rows) > count:
                distances = np.bitwise_count(self._signs ^ _signs_of(vector[None])).sum(axis=0, dtype=np.uint16)
                rows = rows[np.argpartition(distances[rows], count)[:count]]
            entries = self._store.entries([self._ids[row] for row in rows])
            if not (gone := [row for row in rows if self._ids[row] not in entries]):
                return entries, has_more
            self._scopes[gone] = _GONE

    def _start_anew(self, encoder: object) -> None:
        self._encoder, self._batch = encoder, -1
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}
        self._scope_numbers: dict[str, int] = {}
        self._scopes = np.zeros(0, np.int32)
        self._signs = np.zeros((0, 0), np.uint64)

    def _catch_up(self, header: Header, like: Vectors) -> None:
        if (encoder := (header.encoding.encoder, header.encoding.signature)) != self._encoder:
            self._start_anew(encoder)
        if header.batches != self._batch and (fresh := self._store.vectors_after(self._batch)):
            if any(len(vector) != like.nbytes for *_, vector in fresh):
                raise self._store.damaged("a vector has the wrong length")
            ids, scopes, vectors = zip(*fresh, strict=True)
            self._put(ids, scopes, np.frombuffer(b"".join(vectors), np.float32).reshape(len(ids), -1))
        self._batch = header.batches

    def _put(self, ids: Sequence[str], scopes: Sequence[str], vectors: Vectors) -> None:
        signs, added = _signs_of(vectors), [item for item in ids if item not in self._rows]
        self._rows |= {item: row for row, item in enumerate(added, len(self._ids))}
        self._ids += added
        self._signs = np.pad(self._signs, ((0, len(signs) - len(self._signs)), (0, len(added))))
        self._scopes = np.pad(self._scopes, (0, len(added)))
        rows = [self._rows[item] for item in ids]
        self._signs[:, rows] = signs
        self._scopes[rows] = [self._scope_numbers.setdefault(scope, len(self._scope_numbers)) for scope in scopes]


def _signs_of(vectors: Vectors) -> NDArray[np.uint64]:
    """Pack the signs into a column of 64-bit words for each vector."""
    return np.packbits(np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64))), axis=1).view(np.uint64).T
