"""From pairs to groups, in which every member is confirmed against its survivor and no two members conflict."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, product

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import squareform

from twopass.evidence.batches import clumps
from twopass.evidence.candidates import Neighbours
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.pairs import Evidence, RowPair, Scorer, lower_first, sides_of
from twopass.evidence.resemblance import Resemblance
from twopass.evidence.vectors import Indices, Vectors
from twopass.grouping import grouped
from twopass.models.questions import Capacity

Groups = dict[int, list[int]]
"""Each survivor's members."""

_NEIGHBOURS_READ, _WORTH_READING, _BEYOND_DOUBT = 5, 0.03, 0.9
_WORTH_A_LOOK = 0.002
"""A row's closest is read on less, as an abbreviation or a translation hardly resembles what it stands for."""
_LARGEST_BLOCK = 2_000
"""Linkage takes memory in the square of this."""
_WITNESSES, _MOST_NARROWER = 2, 12
_BREADTH_WEIGHT = {"ideas": 0.3, "claims": 1.0}
_DIGITS = 5
"""Rounding errors must not choose between two that are equally fit."""


class Clustering:
    def __init__(self, resemblance: Resemblance, scorer: Scorer, rule: MergeRule, settled: Mapping[int, int]) -> None:
        """`settled` holds the rows that cannot move, each with its survivor, which may be itself."""
        self._resemblance, self._scorer, self._rule, self._settled = resemblance, scorer, rule, settled

    def groups(self) -> Groups:
        """Reads the likely pairs, proposes groups by average linkage, and admits the members that the reader confirms.

        Those that it refuses may still belong with each other, so they are proposed again among themselves.
        """
        self._read_neighbours()
        groups = grouped((survivor, row) for row, survivor in self._settled.items() if row != survivor)
        waiting = set(range(len(self._resemblance.scopes)))
        while proposed := grouped(self._proposals(waiting)):
            admitted = self._without_conflicts(self._confirmed(proposed), groups)
            for survivor in proposed:
                groups[survivor] = [*groups.get(survivor, ()), *admitted.get(survivor, ())]
                waiting -= {survivor, *groups[survivor]}
        return groups

    def _read_neighbours(self) -> None:
        """Reads each row's closest few where resemblance leaves doubt, and of the sure pairs enough to connect them."""
        near = self._resemblance.near
        near = near.where(near.scores >= np.where(near.places() == 0, _WORTH_A_LOOK, _WORTH_READING))
        is_open = [not (self._are_settled(*pair) or self._scorer.plain_difference(*pair)) for pair in near.pairs()]
        near = near.where(np.array(is_open, bool))
        self._scorer.evidence(near.where((near.places() < _NEIGHBOURS_READ) & (near.scores < _BEYOND_DOUBT)).pairs())
        sure = {
            lower_first(*pair): score
            for pair, score in zip(near.pairs(), near.scores.tolist(), strict=True)
            if score >= _BEYOND_DOUBT
        }
        while unread := [pair for pair in _spanning_forest(sure) if pair not in self._scorer.known]:
            for pair, evidence in zip(unread, self._scorer.evidence(unread), strict=True):
                if self._rule.allows_either_way(evidence):
                    sure[pair] = 1
                else:
                    del sure[pair]

    def _proposals(self, rows: set[int]) -> Iterator[RowPair]:
        """Pairs of a survivor and a member. Groups are sought within the blocks that confirmed pairs connect."""
        known = {pair: each for pair, each in self._scorer.known.items() if rows.issuperset(pair)}
        links = {pair: each.score for pair, each in known.items() if self._rule.allows_either_way(each)}
        ones, others = sides_of(links)
        near = Neighbours(ones, others, np.array(list(links.values()), np.float32)).in_order()
        blocks = [block for block in clumps(sorted(rows), near, Capacity(_LARGEST_BLOCK), ()) if len(block) > 1]
        block_of = {row: number for number, block in enumerate(blocks) for row in block}
        inside = grouped((block_of[a], (a, b)) for a, b in known if block_of.get(a, -1) == block_of.get(b))
        for number, block in enumerate(blocks):
            yield from self._linked(np.sort(block), {pair: known[pair] for pair in inside[number]})

    def _linked(self, block: Indices, read: Mapping[RowPair, Evidence]) -> Iterator[RowPair]:
        """Average linkage. A pair that was read counts with its score, and any other with its resemblance."""
        scores = self._resemblance.scores(block[:, None], block[None])
        breadths, (a, b) = np.zeros_like(scores), np.searchsorted(block, sides_of(read))
        scores[a, b] = scores[b, a] = [each.score * self._rule.allows_either_way(each) for each in read.values()]
        breadths[a, b] = [each.reading.first_covers - each.reading.second_covers for each in read.values()]
        breadths[b, a] = -breadths[a, b]
        np.fill_diagonal(scores, 0)
        tree = linkage(squareform(1 - scores, checks=False), "average")
        labels = fcluster(tree, 1 - self._rule.min_score, "distance").tolist()
        for places in grouped((label, place) for place, label in enumerate(labels)).values():
            among = np.ix_(places, places)
            yield from self._elected(block[places].tolist(), scores[among], breadths[among])

    def _elected(self, rows: list[int], scores: Vectors, breadths: Vectors) -> Iterator[RowPair]:
        """A survivor should be central and cover the others. Where some are settled, the rest go to the closest."""
        if settled := [place for place, row in enumerate(rows) if row in self._settled]:
            homes = [self._settled[rows[settled[closest]]] for closest in scores[:, settled].argmax(axis=1)]
        else:
            fitness = (scores + _BREADTH_WEIGHT[self._rule.preset] * breadths).sum(axis=1)
            homes = [rows[fitness.round(_DIGITS).argmax()]] * len(rows)
        return ((home, row) for home, row in zip(homes, rows, strict=True) if row != home and row not in self._settled)

    def _confirmed(self, proposed: Groups) -> Groups:
        """The members that their survivor may absorb, the surest first."""
        pairs = [(survivor, member) for survivor, members in proposed.items() for member in members]
        found = sorted(zip(pairs, self._scorer.evidence(pairs), strict=True), key=lambda each: -each[1].score)
        confirmed = grouped(pair for pair, evidence in found if self._rule.allows(evidence))
        for survivor, members in confirmed.items():
            for member in self._narrower(survivor, members)[_MOST_NARROWER:]:  # each would have to meet all the others
                members.remove(member)
        return confirmed

    def _without_conflicts(self, joining: Groups, held: Groups) -> Groups:
        """Of two members that may not share a group, the less sure stays out. Those that remain are checked again."""
        while True:
            groups = {survivor: [*held.get(survivor, ()), *members] for survivor, members in joining.items()}
            self._scorer.evidence([pair for group in groups.items() for pair in self._pairs_to_check(*group)])
            left = {home: self._compatible(held.get(home, []), members) for home, members in joining.items()}
            if left == joining:
                return joining
            joining = left

    def _pairs_to_check(self, survivor: int, members: Sequence[int]) -> Iterator[RowPair]:
        """Members can conflict only in what they add to the survivor.

        So all that add a detail meet each other. In case the reader overlooked one, every member also meets the few
        that are least the same as the survivor.
        """
        found = self._scorer.evidence([(survivor, member) for member in members])
        sameness = [min(each.reading.first_covers, each.reading.second_covers) for each in found]
        witnesses = [member for _, member in sorted(zip(sameness, members, strict=True))[:_WITNESSES]]
        pairs = chain(combinations(self._narrower(survivor, members), 2), product(witnesses, members))
        return (pair for pair in pairs if not self._are_settled(*pair))

    def _narrower(self, survivor: int, members: Sequence[int]) -> list[int]:
        found = self._scorer.evidence([(survivor, member) for member in members])
        return [member for member, each in zip(members, found, strict=True) if each.reading.first_is_broader]

    def _compatible(self, held: list[int], joining: list[int]) -> list[int]:
        admitted = list(held)
        for member in joining:
            if not any(self._scorer.are_known_to_split(member, other) for other in admitted):
                admitted.append(member)
        return admitted[len(held) :]

    def _are_settled(self, one: int, other: int) -> bool:
        return one in self._settled and other in self._settled


def _spanning_forest(scores: Mapping[RowPair, float]) -> list[RowPair]:
    """The pairs with the highest scores that connect all that can be connected, each with its lower row first."""
    sides = sides_of(scores)
    size = sides.max(initial=0) + 1
    distances = 2 - np.array(list(scores.values()))
    tree = minimum_spanning_tree(sparse.csr_array((distances, tuple(sides.astype(np.int32))), (size, size)))
    return [lower_first(*pair) for pair in np.transpose(tree.nonzero()).tolist()]
