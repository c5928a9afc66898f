"""Texts whose words are counted once, however many readers need them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.evidence.text.chunks import tally_chunks
from twopass.evidence.text.words import length_in_words, words_in


class WordCounts(NamedTuple):
    """The product of the two tables counts each text's words. It is cheaper to map words to stems or pieces first."""

    texts_by_chunk: sparse.csr_array
    chunks_by_word: sparse.csr_array
    words: list[str]
    lengths: NDArray[np.float32]
    """Of each text, in words."""


class Corpus(tuple[str, ...]):
    @cached_property
    def counts(self) -> WordCounts:
        """Each distinct chunk is read once, not at each occurrence."""
        by_chunk, chunks = tally_chunks(self)
        by_word, words = tally([words_in(chunk) if chunk.isascii() else _words_beyond_ascii(chunk) for chunk in chunks])
        lengths = np.array([1 if chunk.isascii() else length_in_words(chunk) for chunk in chunks], np.float32)
        return WordCounts(by_chunk, by_word, words, by_chunk @ lengths)


def tally(rows: Sequence[Sequence[str]]) -> tuple[sparse.csr_array, list[str]]:
    """How often each row holds each string, and the strings in the order of the columns."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(rows)), np.int32)
    entries = np.ones(len(indices), np.float32), indices, np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array(entries, (len(rows), max(len(columns), 1))), list(columns) or [""]


def _words_beyond_ascii(chunk: str) -> list[str]:
    """It may still hold capitals and spaces, of kinds that ASCII lacks."""
    return [word for part in chunk.lower().split() for word in words_in(part)]
