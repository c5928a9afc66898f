"""From pair scores to groups, in which every member was checked against the one that stands for it.

A round proposes groups by average linkage. Rounds repeat on the leaders, read as a list of their own, so that a run on
the survivors finds next to nothing more.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from twopass.evidence.batches import best_few, places, similar_batches
from twopass.evidence.candidates import Candidates
from twopass.evidence.pairs import Evidence, Pair, PairScorer
from twopass.evidence.similarity import Similarity
from twopass.grouping import grouped
from twopass.models.questions import Capacity

Clusters = dict[int, dict[int, Evidence]]
"""Each leader's members, with the evidence on the leader and that member."""

THRESHOLD = 0.3
"""The mean pair score at which two groups join."""
FLOOR = 0.2
"""The least score between a member and its leader. Without it, a large group drifts."""

_EXPLORED, _WORTH_EXPLORING = 3, 0.03
_GROUP_FLOOR, _SAMPLED, _SHORT_LIST = 0.3, 30, 250
_LOOK_ALIKE = 0.6
_WHOLE_LIST, _BLOCK = 1_200, 300
_MOST_ROUNDS, _SETTLED = 10, 0.005
_BREADTH_WEIGHT, _SIZE_WEIGHT = 0.1, 1


class Clustering:
    def __init__(self, similarity: Similarity, scorer: PairScorer) -> None:
        self.clusters: Clusters = {row: {} for row in similarity.rows.tolist()}
        self.unchecked: set[Pair] = set()
        """Pairs that might have merged, had the scorer been able to check them."""
        self._rivals: defaultdict[int, set[int]] = defaultdict(set)
        self._scorer, self._documents = scorer, similarity.encoded.documents
        self._whole_list = similarity
        for _ in range(_MOST_ROUNDS):
            before = set(self.clusters)
            self._round(similarity)
            if len(self.clusters) < 2 or len(before - self.clusters.keys()) <= _SETTLED * len(before):
                break
            similarity = Similarity(similarity.encoded, similarity.preset, np.array(sorted(self.clusters)))

    def _round(self, similarity: Similarity) -> None:
        self._similarity, rows = similarity, similarity.rows
        self._known: defaultdict[int, dict[int, Evidence]] = defaultdict(dict)
        candidates = Candidates.of(similarity)
        near = best_few(candidates.neighbours(rows, rows), _EXPLORED)
        promise = np.where(near.scores >= _WORTH_EXPLORING, near.scores * 0.5 ** places(near), 0)
        near = near.where(np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)])
        closest = zip(near.rows.tolist(), near.others.tolist(), strict=True)
        self._check([*closest, *_sharing_rare_numbers(similarity)], exploring=True)

        blocks = similar_batches(candidates, rows, Capacity(len(rows) if len(rows) <= _WHOLE_LIST else _BLOCK))
        groups = [group for block in blocks for group in self._proposed(block)]
        links = sorted((link for group in groups for link in group.items()), key=lambda link: -link[1][1])
        self._check([(leader, member) for member, (leader, _) in links if leader != member])
        moves = [move for group in groups for move in self._moves(group)]
        self._check([(leader, follower) for leader, member in moves for follower in self.clusters[member]])
        for leader, member in moves:
            self._merge(leader, member)

    def _check(self, pairs: Sequence[Pair], *, exploring: bool = False) -> None:
        ordered = ((min(pair), max(pair)) for pair in pairs if not all(self._is_fixed(row) for row in pair))
        wanted = [(a, b) for a, b in dict.fromkeys(ordered) if b not in self._known[a]]
        for (a, b), found in zip(
            wanted, self._scorer.score(wanted, self._similarity, exploring=exploring), strict=True
        ):
            if found.is_checked:
                self._known[a][b], self._known[b][a] = found, found.reversed()
            elif not exploring:
                self.unchecked.add((a, b))
            if found.is_checked and found.splits:
                self._rivals[a].add(b)
                self._rivals[b].add(a)

    def _proposed(self, block: list[int]) -> Iterator[dict[int, tuple[int, float]]]:
        """Each group's members, the fittest first, with the leader that each should go to and their score."""
        if len(block) < 2:
            return
        rows, place = np.array(block), {row: number for number, row in enumerate(block)}
        scores = self._similarity.scores(rows[:, None], rows[None, :])
        for row in block:
            for other in self._known[row].keys() & place.keys():
                scores[place[row], place[other]] = self._known[row][other].same
        scores = self._similarity.discounted(scores, rows[:, None], rows[None, :])
        np.fill_diagonal(scores, 0)
        labels = fcluster(linkage(squareform(1 - scores, checks=False), "average"), 1 - THRESHOLD, "distance")
        for group in grouped((label, number) for number, label in enumerate(labels)).values():
            if len(group) > 1:
                centrality = scores[np.ix_(group, group)].sum(axis=1) / (len(group) - 1)
                members = set(rows[group].tolist())
                fitness = {n: c + self._standing(block[n], members) for n, c in zip(group, centrality, strict=True)}
                group.sort(key=lambda number: (not self._is_fixed(block[number]), -fitness[number]))
                leaders = [number for number in group if self._is_fixed(block[number])] or group[:1]
                best = {n: n if n in leaders else leaders[scores[n, leaders].argmax()] for n in group}
                yield {block[n]: (block[to], float(scores[n, to])) for n, to in best.items()}

    def _standing(self, row: int, group: set[int]) -> float:
        """A leader should cover the others, and one that already has followers should keep them."""
        breadth = [e.first_covers - e.second_covers for other, e in self._known[row].items() if other in group]
        weight = _BREADTH_WEIGHT if self._similarity.preset == "ideas" else 1
        return weight * sum(breadth) / max(len(breadth), 1) + _SIZE_WEIGHT * float(np.log1p(len(self.clusters[row])))

    def _moves(self, group: dict[int, tuple[int, float]]) -> Iterator[Pair]:
        """A member that its leader cannot take goes to a fitter one that can, or else becomes a leader itself."""
        holds: dict[int, set[int]] = {}
        for member, (leader, _) in group.items():
            own = {member, *self.clusters[member]}
            rivals = set().union(*(self._rivals.get(row, ()) for row in own))
            homes = [
                home
                for home in self._known[member].keys() & holds.keys()
                if self._takes(home, member, FLOOR if home == leader else max(FLOOR, THRESHOLD))
                and rivals.isdisjoint(holds[home])
                and self._are_alike_as_groups(home, member)
            ]
            if homes and not self._is_fixed(member):
                home = max(homes, key=lambda home: (self._known[home][member].same, -home))
                holds[home] |= own
                yield home, member
            else:
                holds[member] = own

    def _merge(self, leader: int, member: int) -> None:
        """Followers that the new leader cannot take stay behind, and meet again in the next round."""
        followers = self.clusters[member]
        if all(row in self._known[leader] for row in followers):
            moving = [member, *(row for row in self.clusters.pop(member) if self._takes(leader, row, FLOOR))]
            self.clusters[leader] |= {row: self._known[leader][row] for row in moving}
            self.clusters |= {row: {} for row in followers.keys() - moving}

    def _are_alike_as_groups(self, one: int, other: int) -> bool:
        """One close pair of leaders must not join two groups that have little else in common.

        A long list has larger groups, whose members are further apart. There the discount does this job.
        """
        if not (self.clusters[one] or self.clusters[other]) or len(self._whole_list.rows) > _SHORT_LIST:
            return True
        rows, others = (np.array([leader, *self.clusters[leader]][:_SAMPLED]) for leader in (one, other))
        scores = self._whole_list.scores(rows[:, None], others[None, :])
        return bool(scores.mean() >= _GROUP_FLOOR)

    def _takes(self, leader: int, member: int, least: float) -> bool:
        found = self._known[leader].get(member)
        if not found or self._similarity.discounted(found.same, leader, member) < least:
            return False
        return self._similarity.preset == "ideas" or not found.reversed().first_is_broader

    def _is_fixed(self, row: int) -> bool:
        return self._documents[row].is_fixed


def _sharing_rare_numbers(similarity: Similarity) -> list[Pair]:
    """Among texts that differ only in a number, a typo is enough to hide a copy from the search."""
    numbers = similarity.encoded.numbers
    holders = grouped((numbers[row].tobytes(), row) for row in similarity.rows.tolist() if numbers[row].any())
    pairs = [pair for rows in holders.values() if len(rows) <= _EXPLORED for pair in combinations(rows, 2)]
    words = similarity.word_cosines(*np.array(pairs, np.intp).reshape(-1, 2).T)
    return [pair for pair, cosine in zip(pairs, words, strict=True) if cosine >= _LOOK_ALIKE]
