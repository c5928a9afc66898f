"""Word statistics: TF-IDF over the stems of one list."""

import numpy as np
from scipy import sparse

from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import Corpus, stem, tally

_HEADING_WEIGHT = 3


class Terms:
    def __init__(self, texts: Corpus) -> None:
        """`texts` holds every item's heading, and then every item's body."""
        by_word, words = texts.word_counts
        by_stem, self._stems = tally([] if word in STOP_WORDS else [stem(word)] for word in words)
        self._spellings = {stem(word): word for word in reversed(words) if word not in STOP_WORDS}
        counts, items = by_word @ by_stem, len(texts) // 2
        self._heading, self._whole = counts[:items], _HEADING_WEIGHT * counts[:items] + counts[items:]
        self.has_heading, self._sizes = np.diff(self._heading.indptr) > 0, np.diff(self._whole.indptr).tolist()
        self._holders = np.bincount(self._whole.indices).tolist()

    def weighted(self, among: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Unit rows for whole items and for headings, weighted by how rare each stem is `among` these rows."""
        return _tf_idf(self._whole, among), _tf_idf(self._heading, among)

    def of(self, row: int) -> set[int]:
        return _columns(self._whole, row)

    def of_heading(self, row: int) -> set[int]:
        return _columns(self._heading, row)

    def extends(self, row: int, other: int) -> bool:
        """Whether an item has the words of another, and more."""
        if self._sizes[row] <= self._sizes[other]:
            return False
        words, fewer = self.of(row), self.of(other)
        is_mostly_inside = len(words & fewer) >= 0.75 * len(fewer) and len(words) >= 1.5 * len(fewer)
        return bool(fewer) and (fewer < words or is_mostly_inside)

    def shared(self, row: int, other: int, count: int) -> list[str]:
        """A word for each of the rarest stems that two items share."""
        rarest = sorted(sorted(self.of(row) & self.of(other)), key=self._holders.__getitem__)
        return [self._spellings[self._stems[column]] for column in rarest[:count]]


def _columns(matrix: sparse.csr_array, row: int) -> set[int]:
    return set(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())


def _tf_idf(counts: sparse.csr_array, among: np.ndarray) -> sparse.csr_array:
    weights = counts.copy()
    weights.sum_duplicates()
    holders = np.bincount(weights[among].indices, minlength=weights.shape[1])
    rarity = (np.log((1 + len(among)) / (1 + holders)) + 1).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights
