"""What is known of each document by itself, whatever list it is in."""

import re
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from twopass.evidence.documents import LONG, Document
from twopass.evidence.encoders import Encoder
from twopass.evidence.index import Indices
from twopass.evidence.text.corpus import Corpus
from twopass.evidence.text.spelling import is_latin
from twopass.evidence.text.terms import Terms
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import slices

_HEADING_SHARE, _ROWS_AT_ONCE, _WORTH_A_THREAD = 0.35, 2_000, 4_000
_TAG_WIDTH, _SCOPE_PULL, _NUMBER_PULL = 32, 2, 0.55
_numbers = re.compile(r"\d+").findall


class Encoded:
    """Row numbers are places in `documents`."""

    def __init__(self, documents: Sequence[Document], toolkit: Toolkit) -> None:
        self.documents, self.toolkit, count = documents, toolkit, len(documents)
        texts = Corpus([*(each.heading for each in documents), *(each.body for each in documents)])
        self.terms, vectors = _terms_and_vectors(texts, toolkit.encoder)
        self.headings, self.wholes = np.split(np.require(vectors, requirements="W"), 2)
        for rows in slices(count, _ROWS_AT_ONCE):
            self.wholes[rows] = unit(_HEADING_SHARE * self.headings[rows] + self.wholes[rows])
        self.is_fixed = np.array([each.is_fixed for each in documents], bool)
        self.lengths = np.floor(texts.counts.lengths.reshape(2, count).sum(axis=0))
        self.is_short = self.lengths < LONG
        short_texts = [each.text if is_short else "" for each, is_short in zip(documents, self.is_short, strict=True)]
        self.sentences = np.zeros((count, 0), np.float32)
        if toolkit.sentences:
            # The English sentence encoder finds all text in another script alike.
            self.is_short &= np.array(list(map(is_latin, short_texts)), bool)
            texts_read = [text if is_read else "" for text, is_read in zip(short_texts, self.is_short, strict=True)]
            self.sentences = toolkit.sentences.encode(texts_read)
        numbers = [text and " ".join(sorted(_numbers(text))) for text in short_texts]
        self.scopes, self._scope_tags = _labelled([f"scope{each.scope}" for each in documents])
        self.numbers, self._number_tags = _labelled(numbers)
        """Equal for short documents that hold the same numbers."""
        self.has_numbers = np.array(list(map(bool, numbers)))

    def tags(self, rows: Indices) -> Vectors:
        """A search must find what is in an item's own scope, and what has its numbers, among any look-alikes."""
        scopes, numbers = self._scope_tags[self.scopes[rows]], self._number_tags[self.numbers[rows]]
        return np.hstack([_SCOPE_PULL * scopes, _NUMBER_PULL * numbers], dtype=np.float32)


def _terms_and_vectors(texts: Corpus, encoder: Encoder) -> tuple[Terms, Vectors]:
    if len(texts) < _WORTH_A_THREAD:
        return Terms(texts.counts), encoder.encode(texts)
    with ThreadPoolExecutor(1) as beside:  # both release the GIL for about half of their time
        terms, vectors = beside.submit(Terms, texts.counts), encoder.encode(texts)
    return terms.result(), vectors


def _labelled(labels: list[str]) -> tuple[Indices, Vectors]:
    """Each label's number, and a random direction for each number. The empty label has none, and one needs none."""
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    width = _TAG_WIDTH * (len(numbers) > 1)
    seeds = (zlib.crc32(label.encode()) for label in numbers)
    directions = [np.random.default_rng(seed).standard_normal(width, np.float32) * bool(seed) for seed in seeds]
    return np.array([numbers[label] for label in labels], np.intp), unit(np.array(directions))
