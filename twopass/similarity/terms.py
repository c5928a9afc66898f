"""Word statistics: TF-IDF over the stems of one list."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from twopass.similarity.english import STOP_WORDS
from twopass.similarity.words import count_words, stem, words_in

_HEADING_WEIGHT = 3


class Terms:
    def __init__(self, headings: Sequence[str], bodies: Sequence[str]) -> None:
        self._spellings: dict[str, str] = {}
        counts, self._stems = count_words([*headings, *bodies], self._stems_in)
        self._in_heading, in_body = counts[: len(headings)], counts[len(headings) :]
        self.whole = _tf_idf(_HEADING_WEIGHT * self._in_heading + in_body)
        self.heading = _tf_idf(self._in_heading)
        self.present = (self.whole > 0).astype(np.float32)
        self.sizes = np.diff(self.whole.indptr)

    def of(self, row: int) -> set[int]:
        return _columns(self.whole, row)

    def of_heading(self, row: int) -> set[int]:
        return _columns(self._in_heading, row)

    def shared(self, row: int, other: int) -> list[str]:
        """A word for each stem that two items share, those that weigh most first."""
        start, end = self.whole.indptr[row : row + 2]
        by_weight = self.whole.indices[start:end][np.argsort(-self.whole.data[start:end], kind="stable")]
        in_other = self.of(other)
        return [self._spellings[self._stems[column]] for column in by_weight.tolist() if column in in_other]

    def _stems_in(self, chunk: str) -> list[str]:
        words = [word for word in words_in(chunk) if word not in STOP_WORDS]
        stems = [stem(word) for word in words]
        for root, word in zip(stems, words, strict=True):
            self._spellings.setdefault(root, word)
        return stems


def _columns(matrix: sparse.csr_array, row: int) -> set[int]:
    return set(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    weights = counts.copy()
    weights.sum_duplicates()
    holders = np.bincount(weights.indices, minlength=weights.shape[1])
    rarity = (np.log((1 + weights.shape[0]) / (1 + holders)) + 1).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights
