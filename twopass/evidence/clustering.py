"""From pair scores to groups, in which every member was checked against the one that stands for it.

A round proposes groups by average linkage. Rounds repeat on the leaders, read as a list of their own, so that a run on
the survivors finds next to nothing more. A list of many thousands does not get that far.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter

import numpy as np

from twopass.evidence.batches import best_few
from twopass.evidence.checked import Checked
from twopass.evidence.leads import Leads
from twopass.evidence.pairs import Evidence, Pair, PairScorer
from twopass.evidence.proposals import THRESHOLD, Proposal, proposals
from twopass.evidence.similarity import Similarity

Clusters = dict[int, dict[int, Evidence]]
"""Each leader's members, with the evidence on the leader and that member."""

FLOOR = 0.2
"""The least score between a member and its leader. Without it, a large group drifts."""

_GROUP_FLOOR, _SAMPLED, _SHORT_LIST = 0.3, 30, 250
_MOST_ROUNDS, _SETTLED = 10, 0.005
_CROWDED, _ROUNDS_IF_CROWDED = 5_000, 4
"""Round after round would shorten such a list and lower its odds. To begin with those odds takes far fewer."""


class Clustering:
    def __init__(self, similarity: Similarity, scorer: PairScorer) -> None:
        self.clusters: Clusters = {row: {} for row in similarity.rows.tolist()}
        self.unchecked: set[Pair] = set()
        """Pairs that might have merged, had the scorer been able to check them."""
        self._rivals: defaultdict[int, set[int]] = defaultdict(set)
        self._scorer, self._whole_list, self._checked = scorer, similarity, Checked()
        self._fixed = set(np.flatnonzero(similarity.encoded.is_fixed).tolist())
        leads = Leads(similarity)
        self.nearest = best_few(leads.near, 1)
        """Each row's closest in the whole list, by the quick score."""
        if is_crowded := len(self.clusters) > _CROWDED:
            leads.discount_by_ideas()
        for _ in range(_ROUNDS_IF_CROWDED if is_crowded else _MOST_ROUNDS):
            before = set(self.clusters)
            self._round(leads)
            if len(self.clusters) < 2 or len(before - self.clusters.keys()) <= _SETTLED * len(before):
                break
            earlier, leads = leads, leads.among(np.array(sorted(self.clusters)))
            if not leads.has_same_scores(earlier):
                self._checked = Checked()
            del earlier
        del self._checked, self._rivals, self._similarity

    def _round(self, leads: Leads) -> None:
        self._similarity = leads.similarity
        self._check(leads.to_explore(self._checked), exploring=True)
        followers = np.zeros(len(self._similarity.encoded.documents), np.intp)
        followers[list(self.clusters)] = list(map(len, self.clusters.values()))
        groups = list(proposals(leads.blocks(self._checked), self._similarity, self._checked.table, followers))
        links = sorted((link for group in groups for link in zip(*group, strict=True)), key=itemgetter(2), reverse=True)
        self._check((leader, member) for member, leader, _ in links if leader != member)
        moves = [move for group in groups for move in self._moves(group)]
        self._check((leader, follower) for leader, member in moves for follower in self.clusters[member])
        for leader, member in moves:
            self._merge(leader, member)

    def _check(self, pairs: Iterable[Pair], *, exploring: bool = False) -> None:
        ordered = dict.fromkeys((a, b) if a < b else (b, a) for a, b in pairs if b not in self._checked.of[a])
        wanted = [pair for pair in ordered if not self._fixed.issuperset(pair)]
        scored = zip(wanted, self._scorer.score(wanted, self._similarity, exploring=exploring), strict=True)
        checked = {pair: found for pair, found in scored if found.is_checked}
        self._checked.add(checked)
        if not exploring:
            self.unchecked.update(pair for pair in wanted if pair not in checked)
        for a, b in (pair for pair, found in checked.items() if found.splits):
            self._rivals[a].add(b)
            self._rivals[b].add(a)

    def _moves(self, group: Proposal) -> Iterator[Pair]:
        """A member that its leader cannot take goes to a fitter one that can, or else becomes a leader itself."""
        holds: dict[int, set[int]] = {}
        for member, leader in zip(group.members, group.leaders, strict=True):
            own, met = {member, *self.clusters[member]}, self._checked.of[member]
            rivals = {rival for row in own & self._rivals.keys() for rival in self._rivals[row]}
            homes = [
                (met[home].same, -home)
                for home in met.keys() & holds.keys()
                if self._takes(home, member, FLOOR if home == leader else max(FLOOR, THRESHOLD))
                and rivals.isdisjoint(holds[home])
                and self._are_alike_as_groups(home, member)
            ]
            if homes and member not in self._fixed:
                home = -max(homes)[1]
                holds[home] |= own
                yield home, member
            else:
                holds[member] = own

    def _merge(self, leader: int, member: int) -> None:
        """Followers that the new leader cannot take stay behind, and meet again in the next round."""
        met, members = self._checked.of[leader], self.clusters[leader]
        if self.clusters[member].keys() <= met.keys():
            members[member] = met[member]
            for follower in self.clusters.pop(member):
                if self._takes(leader, follower, FLOOR):
                    members[follower] = met[follower]
                else:
                    self.clusters[follower] = {}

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
        found = self._checked.of[leader][member]
        if self._similarity.discounted_pair(found.same, leader, member) < least:
            return False
        return self._similarity.preset == "ideas" or not found.reversed().first_is_broader
