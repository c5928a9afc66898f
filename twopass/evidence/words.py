"""Splits text of any script into words, and counts them quickly."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import count, pairwise

import numpy as np
import regex
import Stemmer
from scipy import sparse

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""(?V1x)
    (?:(?<![\w%])[-−+.])?\d+(?:[.,:/]\d+)*   # a number, with its sign
    | {_LETTER}+(?:['’]{_LETTER}+)*[+\#]*    # a word; C++ and C# keep their symbols
    | [\p{{L}}\p{{N}}]\p{{M}}*               # one character of a script that has no spaces
    | [!<>=]= | [[\p{{S}}%‰&*]--[`´]] | (?<=\s)[-/](?=\s*\d)
    | [,.;:!?，。；：、！？\n]
    """
)
is_unspaced = regex.compile(rf"[{_UNSPACED}]").match
SEPARATORS = frozenset(",.;:!?，。；：、！？\n")


def tokens_in(text: str) -> list[str]:
    """Words, numbers, symbols and the punctuation between clauses, in their own case."""
    return _TOKEN.findall(unicodedata.normalize("NFC", text))


def words_in(chunk: str) -> list[str]:
    """The words in a run of text without spaces. In Chinese and its like, pairs of characters stand for words."""
    if chunk.isascii() and chunk.isalpha():
        return [chunk]
    if chunk.isascii() and chunk[-1] in SEPARATORS and chunk[:-1].isalpha():
        return [chunk[:-1]]
    words = [token for token in tokens_in(chunk) if token not in SEPARATORS]
    return (
        words if chunk.isascii() else words + [a + b for a, b in pairwise(words) if is_unspaced(a) and is_unspaced(b)]
    )


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


def tally(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """How often each row holds each string, and the strings in the order of the columns."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices = array("i")
    starts = [0]
    for row in rows:
        indices.extend(map(columns.__getitem__, row))
        starts.append(len(indices))
    data = (np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(starts, np.int32))
    return sparse.csr_array(data, shape=(len(starts) - 1, max(len(columns), 1))), list(columns) or [""]


class Corpus(tuple[str, ...]):
    """Texts whose words are counted once, however many readers need them."""

    @cached_property
    def word_counts(self) -> tuple[sparse.csr_array, list[str]]:
        """A text-by-word matrix, and its words. Each distinct chunk is split once, not at each occurrence."""
        by_chunk, chunks = tally(text.lower().split() for text in self)
        by_word, words = tally(map(words_in, chunks))
        return by_chunk @ by_word, words
