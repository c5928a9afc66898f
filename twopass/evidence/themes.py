"""Batches for a chat model, which can join ideas that share only a theme. Pair scores alone would scatter those."""

from collections.abc import Iterator, Sequence

import numpy as np

from twopass.evidence.batches import deal, similar_batches
from twopass.evidence.candidates import Neighbours
from twopass.evidence.index import Indices
from twopass.evidence.matcher import Matcher
from twopass.models.questions import Capacity

_BLOCK = 3_000
"""Clustering takes memory in the square of this."""


def themed_batches(matcher: Matcher, rows: Indices, capacity: Capacity, tokens: Sequence[int]) -> list[list[int]]:
    candidates = matcher.candidates
    if len(batches := similar_batches(candidates, rows, capacity, tokens)) < 2:
        return batches
    near, blocks = candidates.neighbours(rows, rows), similar_batches(candidates, rows, Capacity(_BLOCK))
    themes = [theme for block in blocks for theme in _themes(np.sort(block), matcher, near, capacity, tokens)]
    return deal(themes, capacity, tokens)


def _themes(
    rows: Indices, matcher: Matcher, near: Neighbours, capacity: Capacity, tokens: Sequence[int]
) -> Iterator[list[int]]:
    """The largest branches of the tree of average linkage that fit a batch."""
    from scipy.cluster.hierarchy import linkage, to_tree  # slow to import, and most lists are one batch
    from scipy.spatial.distance import squareform

    if len(rows) < 2:
        yield rows.tolist()
        return
    vectors = matcher.directions(rows)
    distances = 2 - vectors @ vectors.T
    inside = near.where(np.isin(near.rows, rows) & np.isin(near.others, rows))
    a, b = np.searchsorted(rows, inside.rows), np.searchsorted(rows, inside.others)
    distances[np.minimum(a, b), np.maximum(a, b)] -= inside.scores  # so that likely duplicates join first
    branches = [to_tree(linkage(squareform(distances.clip(0), checks=False), "average"))]
    while branches:
        branch = branches.pop()
        members = rows[branch.pre_order()].tolist() if branch.count <= capacity.items else []
        if branch.is_leaf() or (members and sum(tokens[row] for row in members if tokens) <= capacity.tokens):
            yield members
        else:
            branches += (branch.left, branch.right)
