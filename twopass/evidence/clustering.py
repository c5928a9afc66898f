"""From pair scores to groups, in which every member was checked against the one that stands for it.

A round proposes groups by average linkage. Rounds repeat on the leaders, read as a list of their own, so that a run on
the survivors finds next to nothing more. A list of many thousands does not get that far.
"""

from collections.abc import Iterator
from itertools import compress, count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twopass.evidence.batches import best_few
from twopass.evidence.checked import Checked, Table, pair_codes, sides_of_codes
from twopass.evidence.index import Indices
from twopass.evidence.leads import WHOLE_LIST, Leads
from twopass.evidence.pairs import CLEARLY_BROADER, Evidence, Pair, PairScorer, sides_of
from twopass.evidence.proposals import THRESHOLD, Proposals, proposals
from twopass.evidence.similarity import Similarity
from twopass.grouping import grouped

FLOOR = 0.2
"""The least score between a member and its leader. Without it, a large group drifts."""

_GROUP_FLOOR, _SAMPLED, _SHORT_LIST = 0.3, 30, 250
_MOST_ROUNDS, _SETTLED = 10, 0.005
_CROWDED, _ROUNDS_IF_CROWDED = 5_000, 4
"""A longer list starts at the odds for its number of ideas, to which many rounds would only slowly bring it down."""


class Clustering:
    def __init__(self, similarity: Similarity, scorer: PairScorer) -> None:
        self.clusters: dict[int, list[int]] = {row: [] for row in similarity.rows.tolist()}
        """Each leader's members."""
        self.unchecked: set[Pair] = set()
        """Pairs that might have merged, had the scorer been able to check them."""
        self._rivals = np.zeros((2, 0), np.intp)
        """Each column is a pair that may not share a group."""
        self._scorer, self._whole_list, self._checked = scorer, similarity, Checked()
        self._is_fixed = similarity.encoded.is_fixed
        self.leader_of = np.arange(len(self._is_fixed))
        self.joined_on = [Evidence(1, 1, 1)] * len(self._is_fixed)
        """For each member, the evidence on its leader and itself."""
        leads = Leads(similarity)
        self.nearest = best_few(leads.near, 1)
        """Each row's closest in the whole list, by the quick score."""
        if is_crowded := len(self.clusters) > _CROWDED:
            leads.discount_by_ideas()
        for rounds in count(1):
            before = set(self.clusters)
            self._round(leads)
            is_settled = len(self.clusters) < 2 or len(before - self.clusters.keys()) <= _SETTLED * len(before)
            is_costly = is_crowded and len(self.clusters) > WHOLE_LIST
            if is_settled or rounds >= (_ROUNDS_IF_CROWDED if is_costly else _MOST_ROUNDS):
                break
            earlier, leads = leads, leads.among(np.array(sorted(self.clusters)))
            if not leads.has_same_scores(earlier):
                self._checked = Checked()
            del earlier
        del self._checked, self._rivals, self._similarity

    def _round(self, leads: Leads) -> None:
        self._similarity = leads.similarity
        self._check(*leads.to_explore(self._checked), exploring=True)
        followers = np.zeros(len(self._is_fixed), np.intp)
        followers[list(self.clusters)] = list(map(len, self.clusters.values()))
        proposed = proposals(leads.blocks(self._checked), self._similarity, self._checked.table, followers)
        best_first = np.argsort(-proposed.scores, kind="stable")
        self._check(proposed.leaders[best_first], proposed.members[best_first])
        self._merge(list(self._moves(proposed)))

    def _check(self, a: Indices, b: Indices, *, exploring: bool = False) -> None:
        codes = pair_codes(a, b)[(a != b) & self._checked.lacks(a, b) & ~(self._is_fixed[a] & self._is_fixed[b])]
        a, b = sides_of_codes(codes[np.sort(np.unique(codes, return_index=True)[1])])
        pairs = list(zip(a.tolist(), b.tolist(), strict=True))
        found = self._scorer.score(pairs, self._similarity, exploring=exploring)
        is_checked = np.array([each.is_checked for each in found], bool)
        splits = is_checked & np.array([each.splits for each in found], bool)
        self._checked.add(a[is_checked], b[is_checked], list(compress(found, is_checked)))
        self._rivals = np.hstack([self._rivals, [a[splits], b[splits]]])
        if not exploring:
            self.unchecked.update(compress(pairs, ~is_checked))

    def _moves(self, proposed: Proposals) -> Iterator[Pair]:
        """A member that its leader cannot take goes to a fitter one that can, or else becomes a leader itself."""
        moved: dict[int, int] = {}
        place = np.full(len(self._is_fixed), -1)
        place[proposed.members] = np.arange(len(proposed.members))
        rivals = self._fitter_rivals(proposed, place)
        for member, homes in self._offers(proposed, place).items():
            barred = {moved.get(leader, leader) for leader in rivals.get(member, ())}
            for home in homes:
                if home not in moved and home not in barred and self._are_alike_as_groups(home, member):
                    moved[member] = home
                    yield home, member
                    break

    def _fitter_rivals(self, proposed: Proposals, place: Indices) -> dict[int, list[int]]:
        """For each member in turn, the fitter ones of its group whose cluster holds a rival of one in its own."""
        pairs = np.sort(place[self.leader_of[self._rivals]], axis=0)
        pairs = pairs[:, proposed.are_together(*pairs)]
        fitter, members = proposed.members[pairs[:, np.argsort(pairs[1])]].tolist()
        return grouped(zip(members, fitter, strict=True))

    def _offers(self, proposed: Proposals, place: Indices) -> dict[int, list[int]]:
        """For each member in turn, the fitter ones of its group that could take it, the closest first."""
        table = self._checked.table
        table = table.where(proposed.are_together(place[table.rows], place[table.others]))
        table = table.turned(place[table.rows] > place[table.others])
        least = np.where(table.rows == proposed.leaders[place[table.others]], FLOOR, THRESHOLD)
        table = table.where(self._takes(table, least) & ~self._is_fixed[table.others])
        table = table.where(np.lexsort((table.rows, -table.scores, place[table.others])))
        return grouped(zip(table.others.tolist(), table.rows.tolist(), strict=True))

    def _merge(self, moves: list[Pair]) -> None:
        """Followers that the new leader cannot take stay behind, and meet again in the next round."""
        pairs = sides_of((leader, row) for leader, member in moves for row in (member, *self.clusters[member]))
        self._check(*pairs)
        members = self.leader_of[pairs[1]]
        waiting = members[self._checked.lacks(*pairs)]  # none moves before all its followers were checked
        table, found = self._checked.between(*pairs[:, ~np.isin(members, waiting)])
        for member in table.others[self.leader_of[table.others] == table.others].tolist():
            del self.clusters[member]
        homes = np.where(self._takes(table, FLOOR), table.rows, table.others)
        self.leader_of[table.others] = homes
        for home, row, evidence in zip(homes.tolist(), table.others.tolist(), found, strict=True):
            if home == row:
                self.clusters[row] = []
            else:
                self.clusters[home].append(row)
                self.joined_on[row] = evidence

    def _are_alike_as_groups(self, one: int, other: int) -> bool:
        """One close pair of leaders must not join two groups that have little else in common.

        A long list has larger groups, whose members are further apart. There the discount does this job.
        """
        if len(self._whole_list.rows) > _SHORT_LIST or not (self.clusters[one] or self.clusters[other]):
            return True
        rows, others = (np.array([leader, *self.clusters[leader]][:_SAMPLED]) for leader in (one, other))
        scores = self._whole_list.scores(rows[:, None], others[None, :])
        return bool(scores.mean() >= _GROUP_FLOOR)

    def _takes(self, table: Table, least: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row can take the other. A claim never goes into one that says less."""
        is_close = self._similarity.discounted(table.scores, table.rows, table.others) >= least
        return np.asarray(is_close & ((table.breadths >= -CLEARLY_BROADER) | (self._similarity.preset == "ideas")))
