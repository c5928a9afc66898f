"""How much any two documents resemble each other. It proposes the pairs that a reader then confirms or refuses."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from twopass.evidence.candidates import NEIGHBOURS, Neighbours, overlap, search
from twopass.evidence.documents import Document
from twopass.evidence.encoded import encode
from twopass.evidence.text.terms import heaviest_words, tf_idf
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Indices, Vectors, dots, unit
from twopass.evidence.weights import Features
from twopass.models.settings import Preset

NEIGHBOURHOOD = 48
_RELATED, _TOPIC_REMOVED = 0.4, 0.75
_FURTHEST, _MORE_THAN_A_TOPIC = 4, (0.25, 0.5)
_SHORT, _LONG = np.log1p([15, 65], dtype=np.float32)
_HIGHEST_LOGIT, _NUMBER_PULL = 6, 0.5
_WORDS_NAMED = 4


class Resemblance:
    """Scores pairs by their cosines in several views, through a logistic regression.

    Each document is measured against its own neighbourhood. What its neighbours share is its topic, and a shared topic
    is not overlap. So an item on another subject, which is a distant neighbour or none, counts for little.

    Methods take row numbers, which are places in `documents`. Two arrays of one shape are read as pairs; a column and a
    row, as every combination.
    """

    def __init__(self, documents: Sequence[Document], toolkit: Toolkit, preset: Preset) -> None:
        self._table, self._weights, self._is_claim = toolkit.table, toolkit.weights, float(preset == "claims")
        self.scopes = np.unique([each.scope for each in documents], return_inverse=True)[1]
        self.reaches = _reaches_of(documents)
        encoded = encode(documents, toolkit)
        self.lengths, self._stem_names = encoded.lengths, encoded.stem_names
        plain = unit(np.hstack(list(encoded.wholes.values())))
        self.keys = unit(np.hstack([plain, _NUMBER_PULL * encoded.numbers]))
        """The vectors to search by."""

        everything = np.arange(len(documents))
        near = search(self.keys, self.scopes, everything, everything, NEIGHBOURHOOD)
        neighbourhoods = _weighted_neighbourhoods(near, plain)
        self._views: dict[str, Any] = {
            "words": tf_idf(encoded.stems, neighbourhoods.sign(), NEIGHBOURHOOD),
            "heading_words": tf_idf(encoded.heading_stems, neighbourhoods.sign(), NEIGHBOURHOOD),
        }
        topics = _topic_weights(neighbourhoods, near, self._views["words"])
        for name, wholes in encoded.wholes.items():
            self._views[f"plain_{name}"] = wholes
            self._views[name] = unit(wholes - topics @ wholes)
            self._views[f"heading_{name}"] = unit(encoded.headings[name] - topics @ encoded.headings[name])
        self._nearness = np.zeros(len(documents), np.float32)
        """What being in its reach adds to the log odds: the fewer others there are, the more it says."""
        if self.reaches is not None:
            near = search(self.keys, self.scopes, everything, everything, NEIGHBOURHOOD, self.reaches)
            rivals = np.bincount(near.rows, minlength=len(documents)).clip(min=1)
            self._nearness[:] = np.log(NEIGHBOURHOOD / rivals) * [bool(each.reach) for each in documents]
        near = near.best(NEIGHBOURS)
        self.near = near._replace(scores=self.scores(near.rows, near.others)).in_order()
        """Each row's closest in the whole list."""

    def scores(self, a: Indices, b: Indices) -> Vectors:
        """The fitted chance that a pair is a duplicate, before anything has read it."""
        may_merge = (self.scopes[a] == self.scopes[b]) & self.are_near(a, b)
        return np.asarray(expit(self.logits(a, b) + self.nearness(a, b)) * may_merge, np.float32)

    def are_near(self, a: Indices | int, b: Indices | int) -> np.ndarray | bool:
        return self.reaches is None or overlap(self.reaches[a], self.reaches[b])

    def nearness(self, a: Indices, b: Indices) -> Vectors:
        return np.asarray(np.minimum(self._nearness[a], self._nearness[b]))

    def logits(self, a: Indices, b: Indices) -> Vectors:
        return np.asarray(np.minimum(self._weights.resemblance.logit(self.features(a, b)), _HIGHEST_LOGIT))

    def features(self, a: Indices, b: Indices) -> Features:
        """Long texts share more by chance and less word for word, so each cosine has a weight for either length."""
        length = self.longness(a, b)
        cosines = {name: dots(view, a, b) for name, view in self._views.items()}
        return {
            **cosines,
            **{f"long_{name}": length * cosine for name, cosine in cosines.items()},
            "long": length,
            "middling": length * (1 - length),
            "claims": self._is_claim,
            "claims_cosine": self._is_claim * sum(cosines.values()) / len(cosines),
        }

    def longness(self, a: Indices, b: Indices) -> Vectors:
        """From 0 for a pair of short texts to 1 for long ones."""
        mean = (np.log1p(self.lengths[a]) + np.log1p(self.lengths[b])) / 2
        return np.asarray(((mean - _SHORT) / (_LONG - _SHORT)).clip(0, 1), np.float32)

    def plain_cosines(self, a: Indices, b: Indices) -> Vectors:
        """With the topic left in."""
        views = (view for name, view in self._views.items() if name.startswith("plain_"))
        return np.asarray(np.mean([dots(view, a, b) for view in views], axis=0))

    def directions(self, rows: Indices) -> Vectors:
        """Unit vectors with the topic taken out."""
        return unit(np.hstack([self._views[name][rows] for name in ("table", "encoder") if name in self._views]))

    def relevance(self, rows: Indices, context: str) -> Vectors:
        """How far what is particular to each document leans towards the context, or else the whole list's theme."""
        topic = self._table.encode([context])[0] if context.strip() else self._views["plain_table"].mean(axis=0)
        return np.asarray(self._views["table"][rows] @ topic)

    def shared_words(self, a: Indices, b: Indices) -> Iterator[list[str]]:
        """For each pair, the most telling words that both have."""
        return heaviest_words(self._views["words"][a] * self._views["words"][b], self._stem_names, _WORDS_NAMED)


def _reaches_of(documents: Sequence[Document]) -> np.ndarray | None:
    """By document and field, a start and an end. Those that lack a number have a scope of their own."""
    names = sorted({name for each in documents for name in each.reach})
    return np.array([[each.reach.get(name, [0, 0]) for name in names] for each in documents]) if names else None


def _weighted_neighbourhoods(near: Neighbours, keys: Vectors) -> sparse.csr_array:
    """A row for each document, which weighs it and its neighbours. One that is hardly related weighs little."""
    weights = (dots(keys, near.rows, near.others) / _RELATED).clip(0.01, 1) ** 2
    others = sparse.csr_array((weights, (near.rows, near.others)), (len(keys), len(keys)))
    return others + sparse.eye_array(len(keys), dtype=np.float32)


def _topic_weights(neighbourhoods: sparse.csr_array, near: Neighbours, words: sparse.csr_array) -> sparse.csr_array:
    """A row for each document, whose product with the vectors is the topic to take out of its own.

    A few neighbours show little of a topic, so their mean is shrunk as if by two more that say nothing. If even the
    furthest share most of its words, they are no topic but one idea repeated, and nothing is taken out.
    """
    count = neighbourhoods.shape[0]
    furthest = near.where(near.places() >= np.bincount(near.rows, minlength=count)[near.rows] - _FURTHEST)
    shared = np.bincount(furthest.rows, dots(words, furthest.rows, furthest.others), count) / _FURTHEST
    shares = np.interp(shared, _MORE_THAN_A_TOPIC, (_TOPIC_REMOVED, 0)) / (neighbourhoods.sum(axis=1) + 2)
    return sparse.diags_array(shares.astype(np.float32)) @ neighbourhoods
