"""From pair scores to groups, in which every member was checked against the one that stands for it.

A round proposes groups by average linkage. Rounds repeat on the leaders, read as a list of their own, so that a run on
the survivors finds next to nothing more.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from twopass.evidence.batches import best_few
from twopass.evidence.leads import Leads
from twopass.evidence.linkage import linked_groups
from twopass.evidence.pairs import Evidence, Pair, PairScorer
from twopass.evidence.similarity import Similarity

Clusters = dict[int, dict[int, Evidence]]
"""Each leader's members, with the evidence on the leader and that member."""

THRESHOLD = 0.3
"""The mean pair score at which two groups join."""
FLOOR = 0.2
"""The least score between a member and its leader. Without it, a large group drifts."""

_GROUP_FLOOR, _SAMPLED, _SHORT_LIST = 0.3, 30, 250
_MOST_ROUNDS, _SETTLED = 10, 0.005
_BREADTH_WEIGHT, _SIZE_WEIGHT = 0.1, 1
_DIGITS = 6
"""Rounding errors must not choose between two that are equally fit."""


class Clustering:
    def __init__(self, similarity: Similarity, scorer: PairScorer) -> None:
        self.clusters: Clusters = {row: {} for row in similarity.rows.tolist()}
        self.unchecked: set[Pair] = set()
        """Pairs that might have merged, had the scorer been able to check them."""
        self._rivals: defaultdict[int, set[int]] = defaultdict(set)
        self._scorer, self._whole_list = scorer, similarity
        self._fixed = {row for row, document in enumerate(similarity.encoded.documents) if document.is_fixed}
        self._known, self._met = dict[Pair, Evidence](), defaultdict[int, list[int]](list)
        leads = Leads(similarity)
        self.nearest = best_few(leads.near, 1)
        """Each row's closest in the whole list, by the quick score."""
        for _ in range(_MOST_ROUNDS):
            before = set(self.clusters)
            self._round(leads)
            if len(self.clusters) < 2 or len(before - self.clusters.keys()) <= _SETTLED * len(before):
                break
            earlier, leads = leads, leads.among(np.array(sorted(self.clusters)))
            if not leads.has_same_scores(earlier):
                self._known, self._met = {}, defaultdict(list)
            del earlier
        del self._known, self._met, self._rivals, self._similarity

    def _round(self, leads: Leads) -> None:
        self._similarity = leads.similarity
        self._check(leads.to_explore(), exploring=True)
        groups = [group for block in leads.blocks(self._known, THRESHOLD) for group in self._proposed(block)]
        links = sorted((link for group in groups for link in group.items()), key=lambda link: -link[1][1])
        self._check([(leader, member) for member, (leader, _) in links if leader != member])
        moves = [move for group in groups for move in self._moves(group)]
        self._check([(leader, follower) for leader, member in moves for follower in self.clusters[member]])
        for leader, member in moves:
            self._merge(leader, member)

    def _check(self, pairs: Sequence[Pair], *, exploring: bool = False) -> None:
        ordered = dict.fromkeys((a, b) if a < b else (b, a) for a, b in pairs)
        wanted = [pair for pair in ordered if pair not in self._known and not self._fixed.issuperset(pair)]
        for pair, found in zip(wanted, self._scorer.score(wanted, self._similarity, exploring=exploring), strict=True):
            a, b = pair
            if found.is_checked:
                self._known[pair] = found
                self._met[a].append(b)
                self._met[b].append(a)
            elif not exploring:
                self.unchecked.add(pair)
            if found.is_checked and found.splits:
                self._rivals[a].add(b)
                self._rivals[b].add(a)

    def _evidence(self, a: int, b: int) -> Evidence:
        return self._known[a, b] if a < b else self._known[b, a].reversed()

    def _proposed(self, block: list[int]) -> Iterator[dict[int, tuple[int, float]]]:
        """Each group's members, the fittest first, with the leader that each should go to and their score."""
        if len(block) < 2:
            return
        rows, place = np.array(block), {row: number for number, row in enumerate(block)}
        scores = self._similarity.scores(rows[:, None], rows[None, :])
        met = [(a, b) for a in block for b in self._met.get(a, ()) if a < b and b in place]
        a, b = np.array([(place[a], place[b]) for a, b in met], np.intp).reshape(-1, 2).T
        scores[a, b] = scores[b, a] = [self._known[pair].same for pair in met]
        scores = self._similarity.discounted(scores, rows[:, None], rows[None, :])
        np.fill_diagonal(scores, 0)
        for group in linked_groups(scores, THRESHOLD):
            centrality = (scores[group][:, group].sum(axis=1) / (len(group) - 1)).tolist()
            members = {block[number] for number in group}
            fitness = {n: c + self._standing(block[n], members) for n, c in zip(group, centrality, strict=True)}
            group.sort(key=lambda number: (block[number] not in self._fixed, -round(fitness[number], _DIGITS)))
            leaders = [number for number in group if block[number] in self._fixed] or group[:1]
            closest = scores[group][:, leaders].argmax(axis=1).tolist()
            best = {n: n if n in leaders else leaders[at] for n, at in zip(group, closest, strict=True)}
            yield {block[n]: (block[to], float(scores[n, to])) for n, to in best.items()}

    def _standing(self, row: int, group: set[int]) -> float:
        """A leader should cover the others, and one that already has followers should keep them."""
        found = [self._evidence(row, other) for other in self._met.get(row, ()) if other in group]
        breadth = sum(each.first_covers - each.second_covers for each in found) / max(len(found), 1)
        weight = _BREADTH_WEIGHT if self._similarity.preset == "ideas" else 1
        return weight * breadth + _SIZE_WEIGHT * math.log1p(len(self.clusters[row]))

    def _moves(self, group: dict[int, tuple[int, float]]) -> Iterator[Pair]:
        """A member that its leader cannot take goes to a fitter one that can, or else becomes a leader itself."""
        holds: dict[int, set[int]] = {}
        for member, (leader, _) in group.items():
            own = {member, *self.clusters[member]}
            rivals = {rival for row in own for rival in self._rivals.get(row, ())}
            homes = [
                home
                for home in self._met.get(member, ())
                if home in holds
                and self._takes(home, member, FLOOR if home == leader else max(FLOOR, THRESHOLD))
                and rivals.isdisjoint(holds[home])
                and self._are_alike_as_groups(home, member)
            ]
            if homes and member not in self._fixed:
                home = max(homes, key=lambda home: (self._evidence(home, member).same, -home))
                holds[home] |= own
                yield home, member
            else:
                holds[member] = own

    def _merge(self, leader: int, member: int) -> None:
        """Followers that the new leader cannot take stay behind, and meet again in the next round."""
        followers = self.clusters[member]
        if all((min(row, leader), max(row, leader)) in self._known for row in followers):
            moving = [member, *(row for row in self.clusters.pop(member) if self._takes(leader, row, FLOOR))]
            self.clusters[leader] |= {row: self._evidence(leader, row) for row in moving}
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
        found = self._evidence(leader, member)
        if self._similarity.discounted_pair(found.same, leader, member) < least:
            return False
        return self._similarity.preset == "ideas" or not found.reversed().first_is_broader
