"""Word statistics: TF-IDF over the stems of one list."""

from itertools import islice

import numpy as np
from scipy import sparse

from twopass.evidence.english import STOP_WORDS
from twopass.evidence.words import Corpus, is_unspaced, stem, tally

_HEADING_WEIGHT = 3


class Terms:
    def __init__(self, texts: Corpus) -> None:
        """`texts` holds every item's heading, and then every item's body."""
        by_word, words = texts.word_counts
        by_stem, self._stems = tally([] if word in STOP_WORDS else [stem(word)] for word in words)
        self._spellings = {stem(word): word for word in reversed(words) if word not in STOP_WORDS}
        counts, items = by_word @ by_stem, len(texts) // 2
        self._in_heading, in_body = counts[:items], counts[items:]
        self.whole = _tf_idf(_HEADING_WEIGHT * self._in_heading + in_body)
        self.heading = _tf_idf(self._in_heading)
        self.sizes = np.diff(self.whole.indptr)
        self.words = (self.whole[:, np.flatnonzero(list(map(_is_word, self._stems)))] > 0).astype(np.float32)
        """Which words each item has, counted as the wording rules count them."""

    def of(self, row: int) -> set[int]:
        return _columns(self.whole, row)

    def of_heading(self, row: int) -> set[int]:
        return _columns(self._in_heading, row)

    def shared(self, row: int, other: int, count: int) -> list[str]:
        """A word for each of the weightiest stems that two items share."""
        start, end = self.whole.indptr[row : row + 2]
        by_weight = self.whole.indices[start:end][np.argsort(-self.whole.data[start:end], kind="stable")]
        in_other = self.of(other)
        columns = islice(filter(in_other.__contains__, by_weight.tolist()), count)
        return [self._spellings[self._stems[column]] for column in columns]


def _is_word(term: str) -> bool:
    """Not a number, and not a pair of characters."""
    return not term[-1:].isdecimal() and not (len(term) == 2 and is_unspaced(term))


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
