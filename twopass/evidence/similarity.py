"""The quick score of any pair, from vectors and word counts. It finds the candidates that a pair scorer checks."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import regex
from scipy import sparse
from scipy.special import expit

from twopass.evidence.documents import LONG, Document
from twopass.evidence.index import Indices
from twopass.evidence.text.spelling import is_latin
from twopass.evidence.text.terms import Terms
from twopass.evidence.text.words import Corpus
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors, unit
from twopass.models.settings import Preset

_HEADING_SHARE, _TOPIC_REMOVED = 0.35, 0.75
_MORE_THAN_A_TOPIC = (0.3, 0.5)
"""The mean cosine of a list's words from which it may, and surely does, repeat itself."""
_HIGHEST_LOGIT, _NEVER = 6, -20.0
# By how much the odds must grow, by a list's length. They are level around 1,000, so its survivors need about the same.
_ODDS_SHORT = {100: 1, 250: 2.5, 500: 4, 10_000: 8}
_ODDS_LONG = {100: 1, 250: 9, 500: 11, 1_200: 11.7, 5_000: 150}
_PAIRS_AT_ONCE, _TAG_WIDTH = 4_000, 32
_numbers = regex.compile(r"\d+").findall


class Encoded:
    """What is known of each document by itself. Row numbers are places in `documents`."""

    def __init__(self, documents: Sequence[Document], toolkit: Toolkit) -> None:
        self.documents, self.toolkit, count = documents, toolkit, len(documents)
        texts = Corpus([*(each.heading for each in documents), *(each.body for each in documents)])
        self.terms = Terms(texts)
        encoded = toolkit.encoder.encode(texts)
        self.headings, self.wholes = encoded[:count], unit(_HEADING_SHARE * encoded[:count] + encoded[count:])
        self.lengths = np.array([each.length for each in documents], np.float32)
        self.scopes = np.unique([each.scope for each in documents], return_inverse=True)[1]
        # The English sentence encoder finds all text in another script alike.
        self.is_short = np.array([d.length < LONG and (not toolkit.sentences or is_latin(d.text)) for d in documents])
        self.sentences = np.zeros((count, 0), np.float32)
        if toolkit.sentences:
            texts_read = [
                each.text if is_short else "" for each, is_short in zip(documents, self.is_short, strict=True)
            ]
            self.sentences = toolkit.sentences.encode(texts_read)
        # A search must find what is in an item's own scope, and what has its numbers, among any number of look-alikes.
        numbers = [" ".join(sorted(_numbers(each.text))) if each.length < LONG else "" for each in documents]
        self.numbers = _tags(numbers)
        self.tags = np.hstack([2 * _tags([each.scope for each in documents], "scope"), 0.55 * self.numbers])


class Similarity:
    """Scores are relative to a list: what all of it shares is its topic, and a shared topic is not overlap.

    Methods take row numbers. Two arrays of one shape are read as pairs; a column and a row, as every combination.
    """

    def __init__(self, encoded: Encoded, preset: Preset, among: Indices | None = None) -> None:
        """`among` is the list, if that is only some of the rows."""
        self.encoded, self.preset = encoded, preset
        self.rows = np.arange(len(encoded.documents)) if among is None else among
        length = len(self.rows) + encoded.toolkit.unseen
        self._crowding = [
            float(np.interp(length, list(odds), list(odds.values()))) for odds in (_ODDS_SHORT, _ODDS_LONG)
        ]
        self._words, self._heading_words = encoded.terms.weighted(self.rows)
        share = float(np.interp(_mean_cosine(self._words[self.rows]), _MORE_THAN_A_TOPIC, (1, 0)))
        self.wholes = _without_topic(encoded.wholes, self.rows, share * _TOPIC_REMOVED)
        self._headings = _without_topic(encoded.headings, self.rows, share * _TOPIC_REMOVED)
        self._sentences = _without_topic(encoded.sentences, self.rows, share)
        self.vectors = unit(np.hstack([self.wholes, self._sentences]))

    def are_short(self, a: Indices, b: Indices) -> Any:
        return self.encoded.is_short[a] & self.encoded.is_short[b]

    def features(self, a: Indices, b: Indices, *, short: bool) -> dict[str, Any]:
        encoded = self.encoded
        meaning, words = _cosines(self.wholes, a, b), _cosines(self._words, a, b)
        if encoded.toolkit.is_multilingual:  # stems are English, so paraphrases in other languages share fewer
            words = np.maximum(words, meaning * np.abs(meaning))
        common = {"meaning": meaning, "words": words, "claims": float(self.preset == "claims")}
        if short:
            return common | {
                "plain_meaning": _cosines(encoded.sentences if encoded.toolkit.sentences else encoded.wholes, a, b),
                "claim_similarity": (meaning + words) * (self.preset == "claims"),
                "sentence": _cosines(self._sentences, a, b),
                "length": (np.log1p(encoded.lengths[a]) + np.log1p(encoded.lengths[b])) / 2,
            }
        have_headings = encoded.terms.has_heading[a] & encoded.terms.has_heading[b]
        return common | {
            "similarity": meaning + words,
            "heading_words": np.where(have_headings, _cosines(self._heading_words, a, b), words),
            "heading_meaning": np.where(have_headings, _cosines(self._headings, a, b), meaning),
        }

    def scores(self, a: Indices, b: Indices) -> Vectors:
        """The fitted chance that a pair is a duplicate."""
        weights, are_short = self.encoded.toolkit.weights, self.are_short(a, b)
        logits = np.full(are_short.shape, _NEVER, np.float32)
        for regression, applies in ((weights.short, are_short), (weights.long, ~are_short)):
            if applies.any():
                fitted = regression.logit(self.features(a, b, short=applies is are_short))
                logits = np.where(applies, np.minimum(fitted, _HIGHEST_LOGIT), logits)
        return np.asarray(expit(logits) * (self.encoded.scopes[a] == self.encoded.scopes[b]), np.float32)

    def discounted(self, scores: Any, a: Any, b: Any) -> Any:
        """A longer list offers each item more look-alikes, so it needs stronger evidence."""
        odds = self._crowding[1] + (self._crowding[0] - self._crowding[1]) * self.are_short(a, b)
        return scores / (scores + odds * (1 - scores))

    def word_cosines(self, a: Indices, b: Indices) -> Vectors:
        return _cosines(self._words, a, b)


def _tags(labels: list[str], salt: str = "") -> Vectors:
    """A random direction for each label. With no salt the empty one has none, and one label alone needs none."""
    distinct, rows = np.unique([zlib.crc32((salt + label).encode()) for label in labels], return_inverse=True)
    width = _TAG_WIDTH * (len(distinct) > 1)
    directions = [np.random.default_rng(seed).standard_normal(width, np.float32) * bool(seed) for seed in distinct]
    return unit(np.array(directions))[rows]


def _mean_cosine(rows: sparse.csr_array) -> float:
    count, total = rows.shape[0], rows.sum(axis=0)
    return float((total @ total - count) / max(count * (count - 1), 1))


def _without_topic(vectors: Vectors, among: Indices, share: float) -> Vectors:
    """A short list shows less of its topic. A row with no words has none."""
    has_words = np.asarray(vectors.any(axis=1, keepdims=True))
    return unit(vectors - share * vectors[among].sum(axis=0) / (int(has_words[among].sum()) + 2) * has_words)


def _cosines(matrix: Any, a: Indices, b: Indices) -> Vectors:
    if a.ndim == 2:
        products = matrix[a.ravel()] @ matrix[b.ravel()].T
        return np.asarray(products.toarray() if sparse.issparse(products) else products)
    dot: Callable[[Any, Any], Any] = _sparse_dot if sparse.issparse(matrix) else np.vecdot
    parts = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(a), _PAIRS_AT_ONCE)]
    return np.concatenate([np.zeros(0, np.float32), *(dot(matrix[a[part]], matrix[b[part]]) for part in parts)])


def _sparse_dot(one: sparse.csr_array, other: sparse.csr_array) -> Any:
    return one.multiply(other).sum(axis=1)
