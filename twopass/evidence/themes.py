"""Batches for a chat model, which can join ideas that share only a theme. Pair scores alone would scatter those."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from twopass.evidence.batches import LINKS_AN_ITEM, deal, pack
from twopass.evidence.candidates import Neighbours
from twopass.evidence.matcher import Matcher
from twopass.evidence.vectors import Indices, Vectors
from twopass.models.questions import Capacity

_BLOCK = 3_000
"""Clustering takes memory in the square of this."""


def themed_batches(matcher: Matcher, rows: Indices, capacity: Capacity, tokens: Sequence[int]) -> list[list[int]]:
    """Cuts the rows into batches that fit. `tokens` holds the size of every row, if sizes matter."""
    members = rows.tolist()
    if len(rows) <= capacity.items and (not tokens or sum(tokens[row] for row in members) <= capacity.tokens):
        return [members] if members else []
    near = matcher.neighbours(rows, rows)
    blocks = pack(members, near.best(LINKS_AN_ITEM), Capacity(_BLOCK), ())
    themes = [theme for block in blocks for theme in _themes(np.sort(block), matcher, near, capacity, tokens)]
    return deal(themes, capacity, tokens)


def side_by_side(matcher: Matcher, items: Sequence[str]) -> list[str]:
    """In an order in which likely duplicates are neighbours, and so are their themes."""
    vectors, clusters = matcher.directions(matcher.rows_of(items)), np.array(list(map(matcher.cluster_of, items)))
    distances = 3 - vectors @ vectors.T - matcher.resemblances(items) - (clusters[:, None] == clusters)
    return [items[leaf] for leaf in _tree(distances).pre_order()]


def _themes(
    rows: Indices, matcher: Matcher, near: Neighbours, capacity: Capacity, tokens: Sequence[int]
) -> Iterator[list[int]]:
    """The largest branches of the tree of average linkage that fit a batch."""
    if len(rows) < 2:
        yield rows.tolist()
        return
    vectors = matcher.directions(rows)
    distances = 2 - vectors @ vectors.T
    inside = near.where(np.isin(near.rows, rows) & np.isin(near.others, rows))
    a, b = np.searchsorted(rows, inside.rows), np.searchsorted(rows, inside.others)
    distances[np.minimum(a, b), np.maximum(a, b)] -= inside.scores  # so that likely duplicates join first
    branches = [_tree(distances)]
    while branches:
        branch = branches.pop()
        members = rows[branch.pre_order()].tolist() if branch.count <= capacity.items else []
        if branch.is_leaf() or (members and sum(tokens[row] for row in members if tokens) <= capacity.tokens):
            yield members
        else:
            branches += (branch.left, branch.right)


def _tree(distances: Vectors) -> Any:
    return to_tree(linkage(squareform(distances.clip(0), checks=False), "average"))
