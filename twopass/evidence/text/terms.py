"""Word statistics: TF-IDF over the stems of one list."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from twopass.evidence.text.corpus import WordCounts, tally
from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import stems
from twopass.evidence.vectors import dots
from twopass.grouping import slices

_HEADING_WEIGHT, _PAIRS_AT_ONCE = 3, 2_000


class Terms:
    def __init__(self, texts: WordCounts) -> None:
        """`texts` holds every item's heading, and then every item's body."""
        by_chunk, by_word, words, lengths = texts
        stem_of = {word: stem for word, stem in zip(words, stems(words), strict=True) if word not in STOP_WORDS}
        by_stem, columns = tally([(stem_of[word],) if word in stem_of else () for word in words])
        counts, items = by_chunk @ (by_word @ by_stem), len(lengths) // 2
        counts.sum_duplicates()
        self._heading, self._whole = counts[:items], _HEADING_WEIGHT * counts[:items] + counts[items:]
        for matrix in (self._heading, self._whole):
            matrix.data = 1 + np.log(matrix.data)
        self.has_heading, self.sizes = np.diff(self._heading.indptr) > 0, np.diff(self._whole.indptr)
        rarest_first = np.argsort(np.bincount(self._whole.indices, minlength=len(columns)), kind="stable")
        spellings = {stem: word for word, stem in reversed(stem_of.items())}
        self._rarest_first = np.array([spellings.get(stem) for stem in columns], object)[rarest_first]
        self._rarity = np.argsort(rarest_first).astype(np.int32)
        self._present = _like(self._whole, np.ones(self._whole.nnz, np.int8))

    def weighted(self, among: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Unit rows for whole items and for headings, weighted by how rare each stem is `among` these rows."""
        return _tf_idf(self._whole, among), _tf_idf(self._heading, among)

    def count_shared(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return dots(self._present, a, b).astype(int)

    def of_heading(self, row: int) -> set[int]:
        return set(self._heading.indices[self._heading.indptr[row] : self._heading.indptr[row + 1]].tolist())

    def shared(self, a: np.ndarray, b: np.ndarray, count: int) -> Iterator[list[str]]:
        """For each pair, a word for each of the rarest stems that both have."""
        for part in slices(len(a), _PAIRS_AT_ONCE):
            both = self._present[a[part]] * self._present[b[part]]
            by_rarity = sparse.csr_array((both.data, self._rarity[both.indices], both.indptr), both.shape)
            by_rarity.sort_indices()
            firsts = np.append(by_rarity.indices, [0] * count)[both.indptr[:-1, None] + np.arange(count)]
            for words, size in zip(self._rarest_first[firsts].tolist(), np.diff(both.indptr).tolist(), strict=True):
                yield words[:size]


def _tf_idf(weights: sparse.csr_array, among: np.ndarray) -> sparse.csr_array:
    holders = np.bincount(weights[among].indices, minlength=weights.shape[1])
    rarity = (np.log((1 + len(among)) / (1 + holders)) + 1).astype(np.float32)
    data = weights.data * rarity[weights.indices]
    lengths = np.sqrt(_like(weights, data**2) @ np.ones(weights.shape[1], np.float32))
    return _like(weights, data / np.repeat(lengths, np.diff(weights.indptr)))


def _like(matrix: sparse.csr_array, data: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
