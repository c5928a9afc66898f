"""Word statistics: which words each text holds, and TF-IDF over their stems."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import stems, words_in
from twopass.grouping import slices

Term = TypeVar("Term")

_ROWS_AT_ONCE = 2_000


class Counts(NamedTuple):
    """How often each text, a row, holds each word, a column."""

    matrix: sparse.csr_array
    words: list[str]


def count_words(texts: Sequence[str]) -> Counts:
    """Each distinct run between spaces is split into words only once, as most are repeats."""
    by_run, runs = tally([text.split() for text in texts])
    by_word, words = tally(list(map(words_in, runs)))
    return Counts(by_run @ by_word, words)


def count_stems(counts: Counts) -> Counts:
    """The same without stop words, and with a column for each stem. Its shortest word names it."""
    stem_of = {
        word: stem for word, stem in zip(counts.words, stems(counts.words), strict=True) if word not in STOP_WORDS
    }
    by_stem, columns = tally([[stem_of[word]] if word in stem_of else [] for word in counts.words])
    names = {stem_of[word]: word for word in sorted(stem_of, key=len, reverse=True)}
    return Counts(counts.matrix @ by_stem, [names.get(stem, "") for stem in columns])


def tf_idf(counts: sparse.csr_array, neighbours: sparse.csr_array, size: int) -> sparse.csr_array:
    """Unit rows, in which a stem weighs more the fewer of the row's own `neighbours`, at most `size`, hold it."""
    present = counts.sign()
    holders = sparse.vstack(
        [(neighbours[rows] @ present) * present[rows] for rows in slices(present.shape[0] or 1, _ROWS_AT_ONCE)], "csr"
    )
    holders.data = 1 + np.log((1 + size) / (1 + holders.data))
    frequencies = counts.copy()
    frequencies.data = 1 + np.log(counts.data)
    weights = frequencies * holders
    lengths = np.sqrt((weights * weights).sum(axis=1)).clip(1e-9)
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ weights, dtype=np.float32)


def heaviest_words(weights: sparse.csr_array, words: list[str], most: int) -> Iterator[list[str]]:
    """For each row, the words with the greatest weights."""
    for start, end in pairwise(weights.indptr.tolist()):
        found = zip(
            (-weights.data[start:end]).tolist(), map(words.__getitem__, weights.indices[start:end]), strict=True
        )
        yield [word for _, word in sorted(found)[:most]]


def tally(rows: Sequence[Sequence[Term]]) -> tuple[sparse.csr_array, list[Term]]:
    """How often each row holds each term, and the terms in the order of the columns."""
    columns: defaultdict[Term, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(rows)), np.int32)
    entries = np.ones(len(indices), np.float32), indices, np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array(entries, (len(rows), len(columns))), list(columns)
