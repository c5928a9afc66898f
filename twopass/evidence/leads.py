"""What a round of clustering looks at: the pairs to check first, and the blocks in which groups are sought."""

from copy import copy
from itertools import combinations

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from twopass.evidence.batches import best_few, clumps, places
from twopass.evidence.candidates import NEIGHBOURS, Candidates, Neighbours
from twopass.evidence.checked import Checked, PairIndex, pair_codes
from twopass.evidence.index import Indices
from twopass.evidence.linkage import count_joins
from twopass.evidence.pairs import sides_of
from twopass.evidence.proposals import THRESHOLD
from twopass.evidence.similarity import Similarity
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped
from twopass.models.questions import Capacity

WHOLE_LIST = 1_200
"""Up to this length, a list is one block."""

_EXPLORED, _EXPLORED_IF_LONG, _WORTH_EXPLORING, _WITHIN_REACH = 6, 3, 0.03, 0.05
_NEIGHBOURS_IF_LONG, _RARE = 6, 3
_LONELY = 2
"""A row of a long list that has fewer neighbours left is searched for anew."""
_LIKELY, _LOOK_ALIKE, _SPELLED_ALIKE = 0.5, 0.6, 0.8
_LARGEST_BLOCK, _USUAL_BLOCK = 300, 100
_SAME_TOPIC = 0.6
"""A long list that keeps this share of its rows is not weighed or searched anew."""


class Leads:
    def __init__(self, similarity: Similarity) -> None:
        self.similarity, self._weighed = similarity, len(similarity.rows)
        self._is_long = len(similarity.rows) > WHOLE_LIST
        self._look_alikes = np.zeros(0, np.intp)
        """The codes of the pairs of neighbours that share most of their words."""
        self.near = self._search(similarity.rows)

    def discount_by_ideas(self) -> None:
        """Likely duplicates count once, since more wordings of one idea offer the others no more look-alikes."""
        rows, likely = len(self.similarity.rows), self._links_in(self.near, _LIKELY)
        ideas = rows - count_joins(likely.rows, likely.others)
        fewest = max(rows // (1 + _NEIGHBOURS_IF_LONG), WHOLE_LIST)  # a chain of links can join unlike ideas
        self.similarity = self.similarity.shortened(self.similarity.rows, max(ideas, fewest))

    def has_same_scores(self, other: "Leads") -> bool:
        return self._weighed == other._weighed and self._is_long

    def among(self, rows: Indices) -> "Leads":
        if len(rows) <= max(WHOLE_LIST, _SAME_TOPIC * self._weighed):
            return Leads(self.similarity.weighed_among(rows))
        near = self.near.where(np.isin(self.near.rows, rows) & np.isin(self.near.others, rows))
        lonely = rows[np.bincount(near.rows, minlength=rows[-1] + 1)[rows] < _LONELY]
        leads = copy(self)
        leads.similarity = self.similarity.shortened(rows)
        leads.near = near.where(~np.isin(near.rows, lonely)).joined(leads._search(lonely))
        return leads

    def to_explore(self, checked: Checked) -> Indices:
        """Each row with its closest few, the most promising first. A pair is a column."""
        numbers, has_numbers = self.similarity.encoded.numbers, self.similarity.encoded.has_numbers
        rows, others, scores = self.near
        # Among look-alikes, the one with the same numbers comes first.
        doubled = scores * (1 + (has_numbers[rows] & (numbers[rows] == numbers[others])))
        near = Neighbours(rows, others, doubled).in_order()
        # Unless all the figures for one idea meet, a wording without a figure takes in several.
        are_figures = has_numbers[near.rows] & has_numbers[near.others]
        near = near.where(places(near) < np.where(self._is_long & ~are_figures, _EXPLORED_IF_LONG, _EXPLORED))
        promise = np.where(near.scores >= _WORTH_EXPLORING, near.scores * 0.5 ** places(near), 0)
        near = near.where(np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)])
        near = near.where(checked.lacks(near.rows, near.others))
        near = near.where(self._is_worth_reading(near)) if self._is_long else near
        return np.hstack([near[:2], self._sharing_rare_numbers()])

    def blocks(self, checked: Checked) -> list[Indices]:
        """A group needs a pair that reaches the threshold. A long list is cut along these, and the rest left out."""
        if not self._is_long:
            return [self.similarity.rows]
        near, table, rows = self._links_in(best_few(self.near)), checked.table, self.similarity.rows
        known = Neighbours(*table[:3]).where(np.isin(table.rows, rows) & np.isin(table.others, rows))
        links = near.where(checked.lacks(near.rows, near.others)).joined(self._links_in(known))
        blocks: list[list[int]] = []
        linked = np.flatnonzero(np.bincount(np.append(links.rows, links.others)))
        for clump in clumps(linked.tolist(), links, Capacity(_LARGEST_BLOCK), ()):
            if not blocks or len(blocks[-1]) + len(clump) > _USUAL_BLOCK:
                blocks.append([])
            blocks[-1] += clump
        return list(map(np.sort, blocks))

    def _links_in(self, near: Neighbours, least: float = THRESHOLD) -> Neighbours:
        return near.where(self.similarity.discounted(near.scores, near.rows, near.others) >= least)

    def _search(self, rows: Indices) -> Neighbours:
        similarity, count = self.similarity, _NEIGHBOURS_IF_LONG if self._is_long else NEIGHBOURS
        return Candidates(similarity.search_keys, self._score, count).neighbours(rows, similarity.rows)

    def _score(self, a: Indices, b: Indices) -> Vectors:
        scores, words = self.similarity.scores_and_word_cosines(a, b)
        self._look_alikes = np.append(self._look_alikes, pair_codes(a, b)[words >= _LOOK_ALIKE])
        return scores

    def _is_worth_reading(self, near: Neighbours) -> np.ndarray:
        """Reading lifts a score only so far, unless a typo had hidden a copy. Of long texts it suits near-copies."""
        similarity, (a, b, scores) = self.similarity, near
        is_wanted = similarity.discounted(scores.clip(0, 1), a, b) >= _WITHIN_REACH
        are_short, documents = similarity.are_short(a, b), similarity.encoded.documents
        long, unlikely = is_wanted & ~are_short, ~is_wanted & are_short
        is_wanted[long] = PairIndex(self._look_alikes).has(a[long], b[long])
        texts = ([documents[row].text for row in rows[unlikely].tolist()] for rows in (a, b))
        is_wanted[unlikely] = cpdist(*texts, scorer=Indel.normalized_similarity, processor=str.lower) >= _SPELLED_ALIKE
        return np.asarray(is_wanted)

    def _sharing_rare_numbers(self) -> Indices:
        """Among texts that differ only in a number, a typo is enough to hide a copy from the search."""
        encoded, rows = self.similarity.encoded, self.similarity.rows
        rows = rows[encoded.has_numbers[rows]]
        holders = grouped(zip(encoded.numbers[rows].tolist(), rows.tolist(), strict=True))
        pairs = sides_of(pair for rows in holders.values() if len(rows) <= _RARE for pair in combinations(rows, 2))
        return pairs[:, self.similarity.word_cosines(*pairs) >= _LOOK_ALIKE]
