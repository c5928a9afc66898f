"""Texts whose words are counted once, however many readers need them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.evidence.text.chunks import tally_chunks
from twopass.evidence.text.words import length_in_words, words_in


class WordCounts(NamedTuple):
    by_word: sparse.csr_array
    """A row for each text, and a column for each of `words`."""
    words: list[str]
    lengths: NDArray[np.float32]
    """Of each text, in words."""


class Corpus(tuple[str, ...]):
    @cached_property
    def counts(self) -> WordCounts:
        """Each distinct chunk is read once, not at each occurrence."""
        by_chunk, chunks = tally_chunks(self)
        by_word, words = tally(words_in(chunk) if chunk.isascii() else _words_beyond_ascii(chunk) for chunk in chunks)
        lengths = np.array([1 if chunk.isascii() else length_in_words(chunk) for chunk in chunks], np.float32)
        return WordCounts(by_chunk @ by_word, words, by_chunk @ lengths)


def tally(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """How often each row holds each string, and the strings in the order of the columns."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices = array("i")
    starts = [0]
    for row in rows:
        indices.fromlist([*map(columns.__getitem__, row)])
        starts.append(len(indices))
    data = (np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(starts, np.int32))
    return sparse.csr_array(data, shape=(len(starts) - 1, max(len(columns), 1))), list(columns) or [""]


def _words_beyond_ascii(chunk: str) -> list[str]:
    """It may still hold capitals and spaces, of kinds that ASCII lacks."""
    return [word for part in chunk.lower().split() for word in words_in(part)]
