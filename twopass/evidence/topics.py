"""Clusters a list into a few topics, or sorts it into given ones."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from twopass.evidence.documents import Document, documents_of
from twopass.evidence.encoded import encode
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors, unit
from twopass.models.content import Content

_MOST_WORDS, _MOST_LINKED, _ROUNDS = 1_000, 2_000, 5
_SMALLEST_SHARE = 0.3
"""A branch with less than this share of an even topic's items is no topic of its own."""
_FITS, _CLEAR = 0.06, 0.1
"""An item whose cosine with every topic is below the first belongs to none."""
_PRIOR = 2
"""A mean is shrunk as if by this many more items that say nothing, so that a few items do not make it."""


def topic_vectors(contents: Sequence[Content], toolkit: Toolkit) -> Vectors:
    """Encode the items by meaning and by words, without what the whole list shares."""
    encoded = encode(_documents(contents), toolkit)
    holders = encoded.stems.sign().sum(axis=0)
    common = np.argsort(-holders, kind="stable")[:_MOST_WORDS]
    rarity = np.log((1 + len(contents)) / (1 + holders[common]))
    return _centred(*encoded.wholes.values(), unit(np.log1p(encoded.stems[:, common].toarray()) * rarity))


def closest_names(contents: Sequence[Content], names: Sequence[str], toolkit: Toolkit) -> list[int | None]:
    """Give each item the place of the name that fits it best, or None. A name first learns from its clear cases."""
    named = [Content(id=name, fields={"text": name}) for name in names]
    items, topics = (_centred(*encode(_documents(each), toolkit).wholes.values()) for each in (contents, named))
    cosines = items @ topics.T
    members = ((cosines == cosines.max(axis=1, keepdims=True)) & (cosines > _CLEAR)).T
    return closest_topics(items, topics + members @ items / (members.sum(axis=1, keepdims=True) + _PRIOR))


def topic_centres(vectors: Vectors, count: int) -> Vectors:
    """Find the centres of at most `count` topics.

    Average linkage over a sample of the rows gives them, since it lets topics differ in size, and k-means refines them.
    """
    centres = _largest_branches(vectors[:: 1 + len(vectors) // _MOST_LINKED], count)
    for _ in range(_ROUNDS):
        labels = (vectors @ centres.T).argmax(axis=1)
        centres = unit(np.array([vectors[labels == label].sum(axis=0) for label in np.unique(labels)]))
    return centres


def closest_topics(vectors: Vectors, topics: Vectors) -> list[int | None]:
    """Give each row the place of its closest topic, or None if it fits none."""
    cosines = vectors @ unit(topics).T
    return [int(row.argmax()) if row.max(initial=0) >= _FITS else None for row in cosines]


def _documents(contents: Sequence[Content]) -> list[Document]:
    return [document for content in contents for document in documents_of([content])]


def _centred(*views: Vectors) -> Vectors:
    return unit(np.hstack([unit(view - view.sum(axis=0) / (len(view) + _PRIOR)) for view in views]))


def _largest_branches(vectors: Vectors, count: int) -> Vectors:
    """Cut the tree ever lower until it has `count` branches of some size, and return the largest ones' centres."""
    if len(vectors) <= count:
        return vectors
    smallest = max(2, _SMALLEST_SHARE * len(vectors) / count)
    distances = squareform(1 - vectors @ vectors.T, checks=False).clip(0)  # SciPy's own cosine fails on a zero vector
    cuts = cut_tree(linkage(distances, "average"), range(count, min(3 * count, len(vectors)) + 1)).T
    labels = max(cuts, key=lambda cut: min((np.bincount(cut) >= smallest).sum(), count))
    largest = np.argsort(-np.bincount(labels), kind="stable")[:count]
    return unit(np.array([vectors[labels == label].sum(axis=0) for label in largest]))
