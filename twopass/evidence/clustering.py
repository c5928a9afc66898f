"""Groups of likely duplicates: average linkage on pair scores, split again wherever the wording rules object."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from twopass.evidence.batches import Compared, best_few, similar_batches, stranger_batches
from twopass.evidence.candidates import Candidates
from twopass.evidence.index import Indices
from twopass.evidence.word_scorer import Scores, WordScorer
from twopass.models.questions import Capacity

THRESHOLD = 0.3
"""The mean pair score at which two groups join."""

_FLOOR = 0.1
"""The least score between a member and its leader. Without it, a large group drifts."""
_BLOCK = Capacity(items=200)
_ROUNDS = 4
_CLOSEST_CHECKED = 4


def find_clusters(scorer: WordScorer, candidates: Candidates) -> list[list[int]]:
    """Every row in exactly one cluster, in which the fittest survivor comes first.

    Scores are dense only inside a block. Each cluster's leader then meets its neighbours from other blocks.
    """
    clusters = {row: [row] for row in range(len(scorer.ids))}
    compared = Compared(len(clusters))
    blocks = similar_batches(candidates, np.array(list(clusters), np.intp), _BLOCK)
    for round_number in range(1, _ROUNDS + 1):
        groups = [group for block in map(np.array, blocks) for group in _cluster_block(scorer, block, compared)]
        compared.add(blocks)
        done = clusters.keys() - {row for block in blocks for row in block}  # no stranger was left for these to meet
        _join(scorer, clusters, groups)
        if len(blocks) <= 1 or round_number == _ROUNDS:
            break
        near = best_few(
            candidates.neighbours(
                np.array([row for row in clusters if row not in done], np.intp), np.array(list(clusters))
            )
        )
        blocks = stranger_batches(near.where(near.scores >= scorer.raised(THRESHOLD)), compared, _BLOCK)
    return list(clusters.values())


def _join(scorer: WordScorer, clusters: dict[int, list[int]], groups: list[list[int]]) -> None:
    """Merge the clusters whose leaders are in one group. Members that are far from the new leader stay behind."""
    moves = [(leader, other) for leader, *others in groups for other in others]
    followers = [(member, leader) for leader, other in moves for member in clusters[other][1:]]
    scores = scorer.discounted(scorer.ruled_scores(*np.array(followers, np.intp).reshape(-1, 2).T))
    too_far = {member for (member, _), score in zip(followers, scores, strict=True) if score < _FLOOR}
    for leader, other in moves:
        members = clusters.pop(other)
        clusters[leader] += [member for member in members if member not in too_far]
        clusters.update({member: [member] for member in members if member in too_far})


def _cluster_block(scorer: WordScorer, rows: Indices, compared: Compared) -> list[list[int]]:
    if len(rows) < 2:
        return []
    column, row = rows[:, None], rows[None, :]
    were_compared = compared.were_compared(column, row)
    scores = np.where(were_compared, 0, scorer.discounted(scorer.scores(column, row)))
    np.fill_diagonal(scores, 0)
    share_wording = scorer.share_wording(column, row) & ~were_compared
    np.fill_diagonal(share_wording, False)
    # Among items that differ by one word the scores are all about 1, and only the words tell which is closest.
    words = scorer.word_cosines(column, row) if share_wording.any() else np.zeros_like(scores)
    _apply_rules_to_closest(scorer, rows, scores, np.where(share_wording, words, -1))
    closeness = scores.round(2) + words / 200

    labels = fcluster(linkage(squareform(1 - scores, checks=False), "average"), 1 - THRESHOLD, "distance")
    groups = []
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = _by_fitness(scorer, rows, scores, np.flatnonzero(labels == label))
        groups += _split(scorer, rows, scores, closeness, share_wording, members)
    return [rows[group].tolist() for group in groups]


def _apply_rules_to_closest(scorer: WordScorer, rows: Indices, scores: Scores, wording: np.ndarray) -> None:
    """A typo can hide a copy from the embeddings, and a changed number cannot hide a difference from the rules.

    `wording` is how alike two items are worded, or -1 where the rules have nothing to say.
    """
    closest = np.argsort(-wording, axis=1, kind="stable")[:, :_CLOSEST_CHECKED]
    pairs = {(min(a, b), max(a, b)) for a, others in enumerate(closest.tolist()) for b in others if wording[a, b] >= 0}
    for a, b in pairs:
        is_copy, change = scorer.compare(rows[a], rows[b])
        if is_copy or change:
            scores[a, b] = scores[b, a] = is_copy


def _by_fitness(scorer: WordScorer, rows: Indices, scores: Scores, members: Indices) -> list[int]:
    """The most central first, unless its words show it to be narrower than another. Ties go to the earliest."""
    centrality = scores[members[:, None], members].sum(axis=1) / (len(members) - 1)
    order: list[int] = members[np.argsort(-centrality.round(2), kind="stable")].tolist()
    for place in range(1, min(len(order), 2 * _CLOSEST_CHECKED)):
        leader, rival = rows[order[0]], rows[order[place]]
        if scorer.should_yield(leader, rival):
            order.insert(0, order.pop(place))
    return order


def _split(
    scorer: WordScorer,
    rows: Indices,
    scores: Scores,
    closeness: np.ndarray,
    share_wording: np.ndarray,
    members: list[int],
) -> list[list[int]]:
    """Each member joins the closest subgroup in which neither the leader nor its own nearest members differ from it."""
    if scores[members[0], members[1:]].min() >= _FLOOR and not share_wording[np.ix_(members, members)].any():
        return [members]

    def closest(item: int, others: list[int]) -> list[int]:
        return sorted(others, key=closeness[item].__getitem__, reverse=True)[:_CLOSEST_CHECKED]

    def differs(item: int, other: int) -> bool:
        return bool(share_wording[item, other] and scorer.compare(rows[item], rows[other]).change)

    groups: dict[int, list[int]] = {}
    for item in members:
        for leader in closest(item, list(groups)):
            group = groups[leader]
            is_close = scores[item, leader] >= _FLOOR and (len(groups) == 1 or scores[item, group].mean() >= THRESHOLD)
            if is_close and not any(differs(item, other) for other in (leader, *closest(item, group[1:]))):
                group.append(item)
                break
        else:
            groups[item] = [item]
    return list(groups.values())
