"""What the evidence has to say about a list, by item ID. The checks and the local judge read this."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from twopass.evidence.candidates import NEIGHBOURS, Neighbours, search
from twopass.evidence.clustering import Clustering
from twopass.evidence.documents import LONG, Document
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.pairs import Evidence, RowPair, Scorer, lower_first, sides_of
from twopass.evidence.reading.protocol import Reading
from twopass.evidence.resemblance import Resemblance
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Indices, Vectors, dots
from twopass.models.verdicts import Pair, Source, Verdict, absorb

_RELATED, _ON_ONE_SUBJECT, _CLOSEST = 0.25, 0.4, 2


class Matcher:
    """Its own rows are the items in input order. Copies share a document, and the stages below it work on those."""

    def __init__(self, ids: Sequence[str], documents: Sequence[Document], toolkit: Toolkit, rule: MergeRule) -> None:
        self.ids, self.row = ids, {item: row for row, item in enumerate(ids)}
        self.toolkit, self.rule, self._documents = toolkit, rule, documents
        self._document_of = {item: place for place, document in enumerate(documents) for item in document.ids}
        self._document_rows = np.array([self._document_of[item] for item in ids], np.intp)
        self._lock = threading.RLock()

    def document(self, item: str) -> Document:
        return self._documents[self._document_of[item]]

    # Resemblance, which is cheap.

    def rows_of(self, ids: Sequence[str]) -> Indices:
        return np.array([self.row[item] for item in ids], np.intp)

    def is_short(self, item: str) -> bool:
        return bool(self._resemblance.lengths[self._document_of[item]] < LONG)

    def directions(self, rows: Indices) -> Vectors:
        """Unit vectors with the topic taken out."""
        return self._resemblance.directions(self._document_rows[rows])

    def resemblances(self, items: Sequence[str]) -> Vectors:
        """Of every two of these."""
        documents = self._document_rows[self.rows_of(items)]
        return self._resemblance.scores(documents[:, None], documents[None, :])

    def neighbours(self, rows: Indices, among: Indices) -> Neighbours:
        """Each row's nearest, with their resemblance."""
        documents, resemblance = self._document_rows, self._resemblance
        reaches = None if resemblance.reaches is None else resemblance.reaches[documents]
        near = search(resemblance.keys[documents], resemblance.scopes[documents], rows, among, NEIGHBOURS, reaches)
        a, b = documents[near.rows], documents[near.others]
        return near._replace(scores=np.where(a == b, np.float32(1), resemblance.scores(a, b))).in_order()

    def closest(self, items: Sequence[str], among: Sequence[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Each item's best few matches, the best first, with their resemblance."""
        near = self.neighbours(self.rows_of(items), self.rows_of(among)).best(count)
        matches: dict[str, list[tuple[str, float]]] = {item: [] for item in items}
        for (row, other), score in zip(near.pairs(), near.scores.tolist(), strict=True):
            matches[self.ids[row]].append((self.ids[other], score))
        return matches

    def related(self) -> Neighbours:
        """Near neighbours that speak of the same thing, whether or not they agree, with their cosines."""
        everything = np.arange(len(self.ids))
        near = self.neighbours(everything, everything)
        particular = dots(self.directions(everything), near.rows, near.others)
        plain = self._resemblance.plain_cosines(self._document_rows[near.rows], self._document_rows[near.others])
        # Two that conflict can share a subject and nothing else, so a row's closest count with their topic left in.
        is_related = (particular >= _RELATED) | ((plain >= _ON_ONE_SUBJECT) & (near.places() < _CLOSEST))
        return near._replace(scores=particular).where(is_related)

    def relevance(self, items: Sequence[str], context: str) -> Vectors:
        """How close each item is to the context, or else to the theme of the list."""
        return self._resemblance.relevance(self._document_rows[self.rows_of(items)], context)

    # Evidence, for which a pair is read.

    def evidence(self, pairs: Sequence[Pair]) -> list[Evidence]:
        with self._lock:
            return self._scorer.evidence(self._document_pairs(pairs))

    def scores(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        return {pair: found.score for pair, found in zip(pairs, self.evidence(pairs), strict=True)}

    def allowed(self, pairs: Sequence[Pair]) -> list[Pair]:
        """The pairs whose first may absorb their second, by the merge rule."""
        return [pair for pair, found in zip(pairs, self.evidence(pairs), strict=True) if self.rule.allows(found)]

    def covers(self, item: str, other: str) -> bool:
        """Whether the reader confirms that `item` can stand for `other`, whatever their score."""
        reading = self.evidence([(item, other)])[0].reading
        return self.rule.confirms(reading) and not reading.second_is_broader

    def is_broader(self, item: str, than: str) -> bool:
        return self.evidence([(item, than)])[0].reading.first_is_broader

    def readings(self, pairs: Sequence[Pair]) -> list[Reading]:
        """What the reader alone says, with no comparison of values: two numbers may be those of two other things."""
        with self._lock:
            return self._scorer.read([lower_first(*pair) for pair in self._document_pairs(pairs)])

    def described(self, found: Mapping[Pair, Evidence]) -> list[str]:
        """Each pair's evidence as a sentence that a person can check against the two items."""
        shared = self._resemblance.shared_words(*sides_of(self._document_pairs(found)))
        return list(map(Evidence.described, found.values(), shared))

    def absorptions(self, pairs: Sequence[Pair], source: Source = "judge") -> dict[str, Verdict]:
        """For each pair, a verdict that the second goes into the first, with the evidence as its reason."""
        found = dict(zip(pairs, self.evidence(pairs), strict=True))
        return {
            item: absorb(home, "subset" if evidence.reading.first_is_broader else "duplicate", why, source)
            for ((home, item), evidence), why in zip(found.items(), self.described(found), strict=True)
        }

    # The groups that the evidence would form by itself. The first call does most of a local run's work.

    def groups(self) -> list[list[str]]:
        """All items, each group with its survivor first."""
        return self._groups

    def place_of(self, item: str) -> int:
        """Its place in its group. The survivor has 0."""
        return self._places[item][1]

    def cluster_of(self, item: str) -> int:
        return self._places[item][0]

    def group_of(self, item: str) -> list[str]:
        return self._groups[self.cluster_of(item)]

    def together(self, one: str, other: str) -> bool:
        return self.cluster_of(one) == self.cluster_of(other)

    def apart_among(self, pairs: Sequence[Pair]) -> list[Pair]:
        return [pair for pair in pairs if not self.together(*pair)]

    @cached_property
    def _places(self) -> dict[str, tuple[int, int]]:
        return {item: (number, place) for number, group in enumerate(self._groups) for place, item in enumerate(group)}

    @cached_property
    def _groups(self) -> list[list[str]]:
        settled = {
            row: self._document_of[d.settled_in] for row, d in enumerate(self._documents) if d.settled_in is not None
        }
        with self._lock:
            groups = Clustering(self._resemblance, self._scorer, self.rule, settled).groups()
            members = {row for rows in groups.values() for row in rows}
            survivors = (row for row in range(len(self._documents)) if row not in members)
            return [self._items_of(row, groups.get(row, [])) for row in survivors]

    def _items_of(self, survivor: int, members: list[int]) -> list[str]:
        """Of two that can each stand for the other, the earlier survives."""
        order = [self._documents[row].ids for row in (survivor, *members)]
        if len(members) == 1 and self._documents[survivor].settled_in is None:
            (found,) = self._scorer.evidence([(members[0], survivor)])
            if self.rule.allows(found) and not found.reading.second_is_broader:
                order.sort(key=lambda ids: self.row[ids[0]])
        return [item for ids in order for item in ids]

    def _document_pairs(self, pairs: Iterable[Pair]) -> list[RowPair]:
        return [(self._document_of[one], self._document_of[other]) for one, other in pairs]

    @cached_property
    def _resemblance(self) -> Resemblance:
        return Resemblance(self._documents, self.toolkit, self.rule.preset)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self._documents, self._resemblance, self.toolkit, self.rule.preset)
