"""The quick score of any pair, from vectors and word counts. It finds the candidates that a pair scorer checks."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from twopass.evidence.compute import multiplied
from twopass.evidence.encoded import Encoded
from twopass.evidence.index import Indices
from twopass.evidence.vectors import Vectors, dots, sigmoid, unit
from twopass.grouping import slices
from twopass.models.settings import Preset

Features = dict[str, Any]

_TOPIC_REMOVED = 0.75
_MORE_THAN_A_TOPIC = (0.3, 0.5)
"""The mean cosine of a list's words from which it may, and surely does, repeat itself."""
_HIGHEST_LOGIT = 6
# By how much the odds must grow, by a list's length. They are level around 1,000, so its survivors need about the same.
_ODDS_SHORT = {100: 1, 250: 2.5, 500: 4, 10_000: 8}
_ODDS_LONG = {100: 1, 250: 9, 500: 11, 1_200: 11.7, 5_000: 150}
_PAIRS_AT_ONCE, _ROWS_AT_ONCE = 6_000, 1_000


class _Cosines(NamedTuple):
    plain: Vectors
    meaning: Vectors
    """The same with the list's topic taken out."""
    words: Vectors


class Similarity:
    """Scores are relative to a list: what all of it shares is its topic, and a shared topic is not overlap.

    Methods take row numbers. Two arrays of one shape are read as pairs; a column and a row, as every combination.
    So is each column and row of two stacks.
    """

    def __init__(self, encoded: Encoded, preset: Preset, among: Indices | None = None) -> None:
        """`among` is the list, if that is only some of the rows."""
        self.encoded, self.preset = encoded, preset
        self._hold(np.arange(len(encoded.documents)) if among is None else among, len(encoded.documents))
        is_listed = np.bincount(self.rows, minlength=len(encoded.documents)).astype(np.float32)
        self._words, self._heading_words = encoded.terms.weighted(self.rows)
        share = float(np.interp(_mean_cosine(self._words, is_listed), _MORE_THAN_A_TOPIC, (1, 0)))
        self.wholes = _WithoutTopic(encoded.wholes, is_listed, share * _TOPIC_REMOVED)
        self._headings = _WithoutTopic(encoded.headings, is_listed, share * _TOPIC_REMOVED)
        self._sentences = _WithoutTopic(encoded.sentences, is_listed, share)

    def weighed_among(self, rows: Indices) -> "Similarity":
        """For a list that has lost enough to have another topic."""
        return Similarity(self.encoded, self.preset, rows).shortened(rows, self._counted_length)

    def shortened(self, rows: Indices, length: int | None = None) -> "Similarity":
        """The same scores, with the discount of these rows, or of a list of `length` if that is shorter."""
        shorter = copy(self)
        shorter._hold(rows, length or self._counted_length)
        return shorter

    def directions(self, rows: Indices) -> Vectors:
        """With the list's topic taken out."""
        return unit(np.hstack([self.wholes[rows], self._sentences[rows]]))

    def search_keys(self, rows: Indices) -> Vectors:
        keys = np.empty((len(rows), self._keys(rows[:0]).shape[1]), np.float32)
        multiplied(lambda part: np.copyto(keys[part], self._keys(rows[part])), slices(len(rows), _ROWS_AT_ONCE))
        return keys

    def are_short(self, a: Indices, b: Indices) -> Any:
        return self.encoded.is_short[a] & self.encoded.is_short[b]

    def features(self, a: Indices, b: Indices, *, short: bool) -> Features:
        return (self._short_features if short else self._long_features)(a, b, self._cosines(a, b))

    def scores(self, a: Indices, b: Indices) -> Vectors:
        """The fitted chance that a pair is a duplicate."""
        return self.scores_and_word_cosines(a, b)[0]

    def scores_and_word_cosines(self, a: Indices, b: Indices) -> tuple[Vectors, Vectors]:
        if a.ndim > 1:
            return self._measured(a, b)
        found = multiplied(lambda part: self._measured(a[part], b[part]), slices(len(a) or 1, _PAIRS_AT_ONCE))
        scores, words = np.hstack(found)
        return scores, words

    def discounted(self, scores: Any, a: Any, b: Any) -> Any:
        """A longer list offers each item more look-alikes, so it needs stronger evidence."""
        odds = np.where(self.are_short(a, b), *self._crowding)
        return scores / (scores + odds * (1 - scores))

    def discounted_pair(self, score: float, a: int, b: int) -> float:
        odds = self._crowding[not (self.encoded.is_short[a] and self.encoded.is_short[b])]
        return score / (score + odds * (1 - score))

    def word_cosines(self, a: Indices, b: Indices) -> Vectors:
        return dots(self._words, a, b)

    def _hold(self, rows: Indices, length: int) -> None:
        self.rows, self._counted_length = rows, min(len(rows), length)
        whole = self._counted_length + self.encoded.toolkit.unseen
        self._crowding = [
            float(np.interp(whole, list(odds), list(odds.values()))) for odds in (_ODDS_SHORT, _ODDS_LONG)
        ]

    def _keys(self, rows: Indices) -> Vectors:
        return np.hstack([self.directions(rows), self.encoded.tags(rows)])

    def _measured(self, a: Indices, b: Indices) -> tuple[Vectors, Vectors]:
        weights, are_short, cosines = self.encoded.toolkit.weights, self.are_short(a, b), self._cosines(a, b)
        logits = np.zeros(are_short.shape, np.float32)
        if not are_short.all():
            logits[...] = weights.long.logit(self._long_features(a, b, cosines))
        if are_short.any():
            np.copyto(logits, weights.short.logit(self._short_features(a, b, cosines)), where=are_short)
        same_scope = self.encoded.scopes[a] == self.encoded.scopes[b]
        return np.asarray(sigmoid(np.minimum(logits, _HIGHEST_LOGIT)) * same_scope, np.float32), cosines.words

    def _cosines(self, a: Indices, b: Indices) -> _Cosines:
        plain = dots(self.encoded.wholes, a, b)
        return _Cosines(plain, self.wholes.cosines(a, b, plain), self.word_cosines(a, b))

    def _common_features(self, cosines: _Cosines) -> Features:
        _, meaning, words = cosines
        if self.encoded.toolkit.is_multilingual:  # stems are English, so paraphrases in other languages share fewer
            words = np.maximum(words, meaning * np.abs(meaning))
        return {"meaning": meaning, "words": words, "claims": float(self.preset == "claims")}

    def _short_features(self, a: Indices, b: Indices, cosines: _Cosines) -> Features:
        encoded, common = self.encoded, self._common_features(cosines)
        features = common | {
            "plain_meaning": cosines.plain,
            "claim_similarity": (common["meaning"] + common["words"]) * common["claims"],
            "sentence": 0.0,
            "length": (np.log1p(encoded.lengths[a]) + np.log1p(encoded.lengths[b])) / 2,
        }
        if encoded.toolkit.sentences:
            plain = dots(encoded.sentences, a, b)
            features |= {"plain_meaning": plain, "sentence": self._sentences.cosines(a, b, plain)}
        return features

    def _long_features(self, a: Indices, b: Indices, cosines: _Cosines) -> Features:
        encoded, common = self.encoded, self._common_features(cosines)
        have_headings = encoded.terms.has_heading[a] & encoded.terms.has_heading[b]
        headings = self._headings.cosines(a, b, dots(encoded.headings, a, b))
        return common | {
            "similarity": common["meaning"] + common["words"],
            "heading_words": np.where(have_headings, dots(self._heading_words, a, b), common["words"]),
            "heading_meaning": np.where(have_headings, headings, common["meaning"]),
        }


class _WithoutTopic:
    """Unit vectors less a share of their mean. Cosines follow from the plain ones, so the vectors are not copied."""

    def __init__(self, vectors: Vectors, is_listed: Vectors, share: float) -> None:
        """A short list shows less of its topic. A row with no words has none."""
        has_words = np.vecdot(vectors, vectors) > 0
        total = np.einsum("i,ij", is_listed, vectors)  # `@` would leave BLAS's threads spinning beside the search
        self._vectors, self._topic = vectors, share * total / (float(is_listed[has_words].sum()) + 2)
        self._offsets = np.vecdot(vectors, self._topic) - self._topic @ self._topic / 2
        self._scales = has_words / np.sqrt(np.maximum(1 - 2 * self._offsets, 1e-9))

    def __getitem__(self, rows: Indices) -> Vectors:
        return np.asarray((self._vectors[rows] - self._topic) * self._scales[rows, None])

    def cosines(self, a: Indices, b: Indices, plain: Vectors) -> Vectors:
        return np.asarray((plain - (self._offsets[a] + self._offsets[b])) * (self._scales[a] * self._scales[b]))


def _mean_cosine(rows: sparse.csr_array, is_listed: Vectors) -> float:
    count, total = float(is_listed.sum()), is_listed @ rows
    return float((total @ total - count) / max(count * (count - 1), 1))
