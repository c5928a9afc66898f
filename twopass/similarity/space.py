"""One list's items as points, and the score of any pair of them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.models.cards import Card, body_of, heading_of, text_of
from twopass.models.settings import Preset
from twopass.similarity.embedder import Embedder
from twopass.similarity.neighbours import Indices, nearest
from twopass.similarity.reading import Reading, read
from twopass.similarity.terms import Terms
from twopass.similarity.weights import Weights, shipped_weights
from twopass.similarity.wording import MOST_EDITED_WORDS, Comparison, compare
from twopass.similarity.wordllama import Vectors, unit
from twopass.similarity.words import Corpus

Scores = NDArray[np.float32]

NEIGHBOURS = 8
_HEADING_SHARE = 0.35
_TOPIC_REMOVED = 0.75
_MORE_THAN_A_TOPIC = (0.65, 0.8)
_SHORT_TEXT, _LONG_TEXT = 8, 40
_HIGHEST_LOGIT = 15  # keeps a score of 1 for copies
_FITTED_LENGTH = 100
_PAIRS_AT_ONCE = 4_000


class Neighbours(NamedTuple):
    """Parallel arrays: each row's neighbours stand together, the best first."""

    rows: Indices
    others: Indices
    scores: Scores

    def where(self, wanted: np.ndarray) -> "Neighbours":
        return Neighbours(self.rows[wanted], self.others[wanted], self.scores[wanted])


class Space:
    """A pair's score depends on the whole list but not on any batch, so every node sees the same one.

    Methods take row numbers. Two arrays of one shape are read as pairs; a column and a row, as every combination.
    """

    def __init__(self, cards: Sequence[Card], preset: Preset, embed: Embedder, weights: Weights | None = None) -> None:
        self.cards = cards
        self.preset = preset
        self.ids = [card["id"] for card in cards]
        self.row = {item: row for row, item in enumerate(self.ids)}
        self.embed = embed
        self._weights = weights or shipped_weights()
        self._crowding = max(len(cards) / _FITTED_LENGTH, 1)
        self._reading = lru_cache(maxsize=4096)(self._read)
        self._comparison = lru_cache(maxsize=100_000)(lambda a, b: compare(self._reading(a), self._reading(b)))

        texts = Corpus([*map(heading_of, cards), *map(body_of, cards)])
        self.terms = Terms(texts)
        self._has_heading = np.diff(self.terms.heading.indptr) > 0
        self._word_counts = np.diff(self.terms.words.indptr)
        embedded = embed(texts)
        in_heading, in_body = embedded[: len(cards)], embedded[len(cards) :]
        self.vectors = _without_topic(unit(_HEADING_SHARE * in_heading + in_body))
        self._heading_vectors = _without_topic(in_heading)
        self._searches: dict[bytes, tuple[Indices, Neighbours]] = {}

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

    def neighbours(self, rows: Indices, among: Indices) -> Neighbours:
        """Successive steps search among the same items, so an earlier search is reused if it covers these rows."""
        key = np.sort(among).tobytes()
        if key in self._searches:
            searched, found = self._searches[key]
            if np.isin(rows, searched).all():
                return found.where(np.isin(found.rows, rows))
        a, b = self._nearest(rows, among)
        scores = self.scores(a, b)
        found = Neighbours(a, b, scores).where(np.lexsort((-scores, a)))
        self._searches[key] = rows, found
        return found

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

    def _read(self, row: int) -> Reading:
        return read(text_of(self.cards[row]))

    def _nearest(self, rows: Indices, among: Indices) -> tuple[Indices, Indices]:
        if not (len(rows) and len(among)):
            return rows[:0], among[:0]
        found = nearest(self.vectors[rows], self.vectors[among], NEIGHBOURS + 1)
        a, b = np.broadcast_to(rows[:, None], found.shape), among[found]
        wanted = (found >= 0) & (a != b)
        return a[wanted], b[wanted]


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
