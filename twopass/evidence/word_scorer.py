"""Scores any pair of one list's items by their words and vectors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.evidence.edits import MOST_EDITED_WORDS, Comparison, compare
from twopass.evidence.encoders import Encoder
from twopass.evidence.index import Indices
from twopass.evidence.terms import Terms
from twopass.evidence.tokens import read
from twopass.evidence.vectors import Vectors, unit
from twopass.evidence.words import Corpus
from twopass.models.content import Content, body_of, heading_of, text_of
from twopass.models.settings import Preset

Scores = NDArray[np.float32]

_HEADING_SHARE = 0.35
_TOPIC_REMOVED = 0.75
_MORE_THAN_A_TOPIC = (0.65, 0.8)
_SHORT_TEXT, _LONG_TEXT = 8, 40
_HIGHEST_LOGIT = 15  # keeps a score of 1 for copies
_FITTED_LENGTH = 100
_PAIRS_AT_ONCE = 4_000


class WordScorer:
    """A pair's score depends on the whole list but not on any batch, so every node sees the same one.

    Methods take row numbers. Two arrays of one shape are read as pairs; a column and a row, as every combination.
    """

    def __init__(self, contents: Sequence[Content], preset: Preset, encoder: Encoder) -> None:
        self.preset = preset
        self.ids = [content["id"] for content in contents]
        self.row = {item: row for row, item in enumerate(self.ids)}
        self.encoder, self._weights = encoder, encoder.weights
        self._crowding = max(len(contents) / _FITTED_LENGTH, 1)
        self._reading = lru_cache(maxsize=4096)(lambda row: read(text_of(contents[row])))
        self._comparison = lru_cache(maxsize=100_000)(lambda a, b: compare(self._reading(a), self._reading(b)))

        texts = Corpus([*map(heading_of, contents), *map(body_of, contents)])
        self.terms = Terms(texts)
        self._has_heading = np.diff(self.terms.heading.indptr) > 0
        self._word_counts = np.diff(self.terms.words.indptr)
        embedded = encoder.encode(texts)
        in_heading, in_body = embedded[: len(contents)], embedded[len(contents) :]
        self.vectors = _without_topic(unit(_HEADING_SHARE * in_heading + in_body))
        self._heading_vectors = _without_topic(in_heading)

    def rows_of(self, ids: Sequence[str]) -> Indices:
        return np.array([self.row[item] for item in ids], np.intp)

    def features(self, a: Indices, b: Indices) -> dict[str, Any]:
        meaning = _cosines(self.vectors, a, b)
        # Where the embeddings are sure, different words (or another language) do not count against a pair.
        words = np.maximum(self.word_cosines(a, b), meaning * meaning * meaning)
        have_headings = self._has_heading[a] & self._has_heading[b]
        is_claim = self.preset == "claims"
        length = (self.terms.sizes[a] + self.terms.sizes[b]) / 2
        return {
            "similarity": meaning + words,
            "heading_words": np.where(have_headings, _cosines(self.terms.heading, a, b), words),
            "heading_meaning": np.where(have_headings, _cosines(self._heading_vectors, a, b), meaning),
            "claims": float(is_claim),
            # One shared noun makes two short ideas look alike.
            "brevity": 0.0 if is_claim else np.maximum((1 + length) ** -0.5 - (1 + _LONG_TEXT) ** -0.5, 0),
        }

    def scores(self, a: Indices, b: Indices) -> Scores:
        """The fitted chance that a pair is a duplicate, before the wording rules have their say."""
        features = self.features(a, b)
        logit = self._weights.bias + sum(weight * features[name] for name, weight in self._weights.features.items())
        return np.asarray(1 / (1 + np.exp(-np.minimum(logit, _HIGHEST_LOGIT))), np.float32)

    def discounted(self, scores: Scores) -> Scores:
        """Ten times the items offer each one ten times the look-alikes, so a long list needs stronger evidence."""
        return np.asarray(scores / (scores + self._crowding * (1 - scores)), np.float32)

    def raised(self, score: float) -> float:
        """The score that `discounted` turns into this one."""
        return score / (score + (1 - score) / self._crowding)

    def share_wording(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        """A quick filter for the pairs on which `compare` can have something to say."""
        sizes, other_sizes = self._word_counts[a], self._word_counts[b]
        shared = _cosines(self.terms.words, a, b)
        is_edit = sizes + other_sizes - 2 * shared <= np.minimum((sizes + other_sizes) / 2, MOST_EDITED_WORDS)
        is_inside = (shared == np.minimum(sizes, other_sizes)) & (shared > 0)
        return np.asarray(is_edit | is_inside | (np.maximum(sizes, other_sizes) <= _SHORT_TEXT))

    def word_cosines(self, a: Indices, b: Indices) -> Scores:
        return _cosines(self.terms.whole, a, b)

    def compare(self, a: int, b: int) -> Comparison:
        return self._comparison(min(a, b), max(a, b))

    def ruled_scores(self, a: Indices, b: Indices) -> Scores:
        """Pair scores with the wording rules applied: 1 for a copy, 0 across a change of meaning."""
        scores = self.scores(a, b)
        for pair in np.flatnonzero(self.share_wording(a, b)):
            is_copy, change = self.compare(a[pair], b[pair])
            if is_copy or change:
                scores[pair] = is_copy
        return scores

    def should_yield(self, a: int, b: int) -> bool:
        """Whether the words suggest that `b` covers more than `a`.

        More words narrow an idea ("bus", "night bus"), but add facts to a claim.
        """
        fewer, more = (a, b) if self.preset == "claims" else (b, a)
        if self.terms.sizes[fewer] >= self.terms.sizes[more]:
            return False
        words, other_words = self.terms.of(fewer), self.terms.of(more)
        is_mostly_inside = len(words & other_words) >= 0.75 * len(words) and len(other_words) >= 1.5 * len(words)
        return bool(words) and (words < other_words or is_mostly_inside)


def _without_topic(vectors: Vectors) -> Vectors:
    """What the whole list shares is its topic, and a shared topic is not overlap.

    A short list shows less of its topic. A list that is more alike than a topic explains really does repeat itself.
    """
    count, total = len(vectors), vectors.sum(axis=0)
    mean_cosine = (total @ total - count) / max(count * (count - 1), 1)
    removed = float(np.interp(mean_cosine, _MORE_THAN_A_TOPIC, (_TOPIC_REMOVED, 0)))
    return unit(vectors - removed * total / (count + 2) * vectors.any(axis=1, keepdims=True))  # no words, no topic


def _cosines(matrix: Any, a: Indices, b: Indices) -> Scores:
    if a.ndim == 2:
        products = matrix[a.ravel()] @ matrix[b.ravel()].T
        return np.asarray(products.toarray() if sparse.issparse(products) else products)
    dot: Callable[[Any, Any], Any] = _sparse_dot if sparse.issparse(matrix) else np.vecdot
    parts = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(a), _PAIRS_AT_ONCE)]
    return np.concatenate([np.zeros(0, np.float32), *(dot(matrix[a[part]], matrix[b[part]]) for part in parts)])


def _sparse_dot(one: sparse.csr_array, other: sparse.csr_array) -> Any:
    return one.multiply(other).sum(axis=1)
