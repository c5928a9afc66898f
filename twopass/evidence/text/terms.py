"""Word statistics: TF-IDF over the stems of one list."""

import numpy as np
from scipy import sparse

from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import Corpus, stem, tally
from twopass.evidence.vectors import dots

_HEADING_WEIGHT = 3


class Terms:
    def __init__(self, texts: Corpus) -> None:
        """`texts` holds every item's heading, and then every item's body."""
        by_word, words = texts.word_counts
        by_stem, self._stems = tally([] if word in STOP_WORDS else [stem(word)] for word in words)
        self._spellings = {stem(word): word for word in reversed(words) if word not in STOP_WORDS}
        counts, items = by_word @ by_stem, len(texts) // 2
        self._heading, self._whole = counts[:items], _HEADING_WEIGHT * counts[:items] + counts[items:]
        for matrix in (self._heading, self._whole):
            matrix.sum_duplicates()
            matrix.data = 1 + np.log(matrix.data)
        self.has_heading, self.sizes = np.diff(self._heading.indptr) > 0, np.diff(self._whole.indptr)
        self._holders = np.bincount(self._whole.indices).tolist()
        self._present = _like(self._whole, np.ones(self._whole.nnz, np.int8))

    def weighted(self, among: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Unit rows for whole items and for headings, weighted by how rare each stem is `among` these rows."""
        return _tf_idf(self._whole, among), _tf_idf(self._heading, among)

    def count_shared(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return dots(self._present, a, b).astype(int)

    def of_heading(self, row: int) -> set[int]:
        return set(self._heading.indices[self._heading.indptr[row] : self._heading.indptr[row + 1]].tolist())

    def shared(self, row: int, other: int, count: int) -> list[str]:
        """A word for each of the rarest stems that two items share."""
        starts, columns = self._whole.indptr, self._whole.indices
        ours, theirs = (columns[starts[each] : starts[each + 1]].tolist() for each in (row, other))
        rarest = sorted(filter(set(theirs).__contains__, ours), key=self._holders.__getitem__)
        return [self._spellings[self._stems[column]] for column in rarest[:count]]


def _tf_idf(weights: sparse.csr_array, among: np.ndarray) -> sparse.csr_array:
    holders = np.bincount(weights[among].indices, minlength=weights.shape[1])
    rarity = (np.log((1 + len(among)) / (1 + holders)) + 1).astype(np.float32)
    data = weights.data * rarity[weights.indices]
    lengths = np.sqrt(_like(weights, data**2) @ np.ones(weights.shape[1], np.float32))
    return _like(weights, data / np.repeat(lengths, np.diff(weights.indptr)))


def _like(matrix: sparse.csr_array, data: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
