"""The quick score of any pair, from vectors and word counts. It finds the candidates that a pair scorer checks."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from twopass.evidence.compute import multiplied
from twopass.evidence.encoded import Encoded
from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors, dots, sigmoid, unit
from twopass.models.settings import Preset

_TOPIC_REMOVED = 0.75
_MORE_THAN_A_TOPIC = (0.3, 0.5)
"""The mean cosine of a list's words from which it may, and surely does, repeat itself."""
_HIGHEST_LOGIT = 6
# By how much the odds must grow, by a list's length. They are level around 1,000, so its survivors need about the same.
_ODDS_SHORT = {100: 1, 250: 2.5, 500: 4, 10_000: 8}
_ODDS_LONG = {100: 1, 250: 9, 500: 11, 1_200: 11.7, 5_000: 150}
_AT_ONCE = 3_000


class Similarity:
    """Scores are relative to a list: what all of it shares is its topic, and a shared topic is not overlap.

    Methods take row numbers. Two arrays of one shape are read as pairs; a column and a row, as every combination.
    """

    def __init__(self, encoded: Encoded, preset: Preset, among: Indices | None = None) -> None:
        """`among` is the list, if that is only some of the rows."""
        self.encoded, self.preset = encoded, preset
        self._hold(np.arange(len(encoded.documents)) if among is None else among)
        is_listed = np.bincount(self.rows, minlength=len(encoded.documents)).astype(np.float32)
        self._words, self._heading_words = encoded.terms.weighted(self.rows)
        share = float(np.interp(_mean_cosine(self._words, is_listed), _MORE_THAN_A_TOPIC, (1, 0)))
        self.wholes = _WithoutTopic(encoded.wholes, is_listed, share * _TOPIC_REMOVED)
        self._headings = _WithoutTopic(encoded.headings, is_listed, share * _TOPIC_REMOVED)
        self._sentences = _WithoutTopic(encoded.sentences, is_listed, share)

    def shortened(self, rows: Indices) -> "Similarity":
        """For a list that has lost too little to have another topic. Its scores are the same, its discount is not."""
        shorter = copy(self)
        shorter._hold(rows)
        return shorter

    def directions(self, rows: Indices) -> Vectors:
        """With the list's topic taken out."""
        return unit(np.hstack([self.wholes[rows], self._sentences[rows]]))

    def search_keys(self, rows: Indices) -> Vectors:
        keys = np.empty((len(rows), self._keys(rows[:0]).shape[1]), np.float32)
        for start in range(0, len(rows), _AT_ONCE):
            keys[start : start + _AT_ONCE] = self._keys(rows[start : start + _AT_ONCE])
        return keys

    def are_short(self, a: Indices, b: Indices) -> Any:
        return self.encoded.is_short[a] & self.encoded.is_short[b]

    def features(self, a: Indices, b: Indices, *, short: bool) -> dict[str, Any]:
        encoded, plain = self.encoded, dots(self.encoded.wholes, a, b)
        meaning, words = self.wholes.cosines(a, b, plain), dots(self._words, a, b)
        if encoded.toolkit.is_multilingual:  # stems are English, so paraphrases in other languages share fewer
            words = np.maximum(words, meaning * np.abs(meaning))
        common = {"meaning": meaning, "words": words, "claims": float(self.preset == "claims")}
        if short:
            plain_sentence = dots(encoded.sentences, a, b)
            return common | {
                "plain_meaning": plain_sentence if encoded.toolkit.sentences else plain,
                "claim_similarity": (meaning + words) * (self.preset == "claims"),
                "sentence": self._sentences.cosines(a, b, plain_sentence),
                "length": (np.log1p(encoded.lengths[a]) + np.log1p(encoded.lengths[b])) / 2,
            }
        have_headings = encoded.terms.has_heading[a] & encoded.terms.has_heading[b]
        headings = self._headings.cosines(a, b, dots(encoded.headings, a, b))
        return common | {
            "similarity": meaning + words,
            "heading_words": np.where(have_headings, dots(self._heading_words, a, b), words),
            "heading_meaning": np.where(have_headings, headings, meaning),
        }

    def scores(self, a: Indices, b: Indices) -> Vectors:
        """The fitted chance that a pair is a duplicate."""
        if a.ndim == 2:
            return self._scores(a, b)
        parts = [slice(start, start + _AT_ONCE) for start in range(0, len(a) or 1, _AT_ONCE)]
        return np.concatenate(multiplied(lambda part: self._scores(a[part], b[part]), parts))

    def discounted(self, scores: Any, a: Any, b: Any) -> Any:
        """A longer list offers each item more look-alikes, so it needs stronger evidence."""
        odds = np.where(self.are_short(a, b), *self._crowding)
        return scores / (scores + odds * (1 - scores))

    def discounted_pair(self, score: float, a: int, b: int) -> float:
        odds = self._crowding[not (self.encoded.is_short[a] and self.encoded.is_short[b])]
        return score / (score + odds * (1 - score))

    def word_cosines(self, a: Indices, b: Indices) -> Vectors:
        return dots(self._words, a, b)

    def _hold(self, rows: Indices) -> None:
        self.rows, length = rows, len(rows) + self.encoded.toolkit.unseen
        self._crowding = [
            float(np.interp(length, list(odds), list(odds.values()))) for odds in (_ODDS_SHORT, _ODDS_LONG)
        ]

    def _keys(self, rows: Indices) -> Vectors:
        return np.hstack([self.directions(rows), self.encoded.tags(rows)])

    def _scores(self, a: Indices, b: Indices) -> Vectors:
        weights, is_short, are_short = self.encoded.toolkit.weights, self.encoded.is_short, self.are_short(a, b)
        logits = np.zeros(are_short.shape, np.float32)
        if not are_short.all():
            logits[...] = weights.long.logit(self.features(a, b, short=False))
        if are_short.any():
            pairs = (a[is_short[a[:, 0]]], b[:, is_short[b[0]]]) if a.ndim == 2 else (a[are_short], b[are_short])
            logits[are_short] = weights.short.logit(self.features(*pairs, short=True)).ravel()
        same_scope = self.encoded.scopes[a] == self.encoded.scopes[b]
        return np.asarray(sigmoid(np.minimum(logits, _HIGHEST_LOGIT)) * same_scope, np.float32)


class _WithoutTopic:
    """Unit vectors less a share of their mean. Cosines follow from the plain ones, so the vectors are not copied."""

    def __init__(self, vectors: Vectors, is_listed: Vectors, share: float) -> None:
        """A short list shows less of its topic. A row with no words has none."""
        has_words = np.vecdot(vectors, vectors) > 0
        self._vectors, self._topic = vectors, share * (is_listed @ vectors) / (float(is_listed @ has_words) + 2)
        self._offsets = vectors @ self._topic - self._topic @ self._topic / 2
        self._scales = has_words / np.sqrt(np.maximum(1 - 2 * self._offsets, 1e-9))

    def __getitem__(self, rows: Indices) -> Vectors:
        return np.asarray((self._vectors[rows] - self._topic) * self._scales[rows, None])

    def cosines(self, a: Indices, b: Indices, plain: Vectors) -> Vectors:
        return np.asarray((plain - (self._offsets[a] + self._offsets[b])) * (self._scales[a] * self._scales[b]))


def _mean_cosine(rows: sparse.csr_array, is_listed: Vectors) -> float:
    count, total = float(is_listed.sum()), is_listed @ rows
    return float((total @ total - count) / max(count * (count - 1), 1))
