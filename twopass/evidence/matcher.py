"""What the evidence has to say about a list, by item ID. The checks and the local judge read this."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from twopass.evidence.batches import best_few
from twopass.evidence.candidates import Candidates, Neighbours
from twopass.evidence.clustering import Clustering
from twopass.evidence.documents import Document
from twopass.evidence.encoded import Encoded
from twopass.evidence.entailment_scorer import EntailmentScorer
from twopass.evidence.index import Indices
from twopass.evidence.pairs import Evidence, Pair, PairScorer
from twopass.evidence.similarity import Similarity
from twopass.evidence.text.guard import Wording
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors, dots
from twopass.evidence.word_scorer import WordScorer
from twopass.grouping import grouped
from twopass.models.settings import Preset
from twopass.models.verdicts import Source, Verdict, absorb

_COPY = Evidence(1, 1, 1, seen="the same text, but for case, punctuation or markup")
_UNSEEN = Evidence(0, is_checked=False)
_RELATED, _WORDS_NAMED = 0.25, 4
_SURE_IF_SHORT, _SURE_IF_LONG = 0.95, 0.6
"""From these scores, about 97% of links are right on the labelled lists."""


class Matcher:
    """Its own rows are the items in input order. Copies share a document, and the scorers work on those."""

    def __init__(self, ids: Sequence[str], documents: Sequence[Document], toolkit: Toolkit, preset: Preset) -> None:
        self.ids, self.row, self.preset = ids, {item: row for row, item in enumerate(ids)}, preset
        self._documents, self.toolkit = documents, toolkit
        self._document_rows, _ = self._places_in([document.ids for document in documents])
        self._document_of = dict(zip(ids, self._document_rows.tolist(), strict=True))
        self._leader_of, self._joined_on = np.arange(len(documents)), [_COPY] * len(documents)
        self._known: dict[Pair, Evidence] = {}
        self._lock = threading.RLock()

    def rows_of(self, ids: Sequence[str]) -> Indices:
        return np.array([self.row[item] for item in ids], np.intp)

    def directions(self, rows: Indices) -> Vectors:
        """With the list's topic taken out."""
        return self._similarity.directions(self._document_rows[rows])

    @cached_property
    def candidates(self) -> Candidates:
        documents, similarity = self._document_rows, self._similarity  # not `self`, whom a cycle would keep in memory

        def score(a: Indices, b: Indices) -> Vectors:
            a, b = documents[a], documents[b]
            return np.where(a == b, np.float32(1), similarity.scores(a, b))

        return Candidates(lambda rows: similarity.search_keys(documents[rows]), score)

    @cached_property
    def related(self) -> Neighbours:
        """Near neighbours that speak of the same thing, with their cosines. The pair score is for duplicates."""
        everything = np.arange(len(self.ids))
        rows, others, scores = self.candidates.neighbours(everything, everything)
        near = Neighbours(rows, others, dots(self.directions(everything), rows, others))
        return near.where((near.scores >= _RELATED) & (scores > 0))

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Each item's cluster, and its place there. The fittest survivor has place 0."""
        clusters, places = self._places_in(self._clusters)
        return dict(zip(self.ids, zip(clusters.tolist(), places.tolist(), strict=True), strict=True))

    @cached_property
    def sure_links(self) -> dict[str, str]:
        """The members that are all but certain to belong with their cluster's leader, each with that leader."""
        return self.links_from(_SURE_IF_SHORT)

    @cached_property
    def sure_groups(self) -> list[list[str]]:
        """The same as groups, each with its leader first."""
        members = grouped((leader, item) for item, leader in self.sure_links.items())
        return [[leader, *items] for leader, items in members.items()]

    @property
    def unchecked(self) -> int:
        """How many likely merges were not made, because the entailment model had done all the work allowed."""
        return len(self._clustering.unchecked) if "_clustering" in vars(self) else 0

    def links_from(self, least_if_short: float) -> dict[str, str]:
        """Members with their leaders. Long items need less, because their scores mislead less."""

        def least(pair: tuple[str, str]) -> float:
            return least_if_short if all(map(self.is_short, pair)) else _SURE_IF_LONG

        weights = self.weights([(item, leader) for leader, *members in self._clusters for item in members])
        return dict(pair for pair, weight in weights.items() if weight >= least(pair))

    def cluster_of(self, item: str) -> int:
        return self.places[item][0]

    def is_short(self, item: str) -> bool:
        return bool(self._encoded.is_short[self._document_of[item]])

    def leader_of(self, item: str) -> str:
        return self._clusters[self.cluster_of(item)][0]

    def cluster_size(self, item: str) -> int:
        return len(self._clusters[self.cluster_of(item)])

    def together(self, one: str, other: str) -> bool:
        return self.places[one][0] == self.places[other][0]

    def strangers_among(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """The pairs that are not together."""
        if not pairs:
            return []
        ones, others = self._clustering.leader_of[self._sides_of(pairs)]
        return list(compress(pairs, (ones != others).tolist()))

    def evidence(self, pairs: Sequence[tuple[str, str]], *, exploring: bool = False) -> list[Evidence]:
        """For a member and its leader, that on which they were joined."""
        a, b = self._sides_of(pairs)
        with self._lock:
            found = list(map(self._joined_on.__getitem__, b.tolist()))  # most pairs are a leader and its member
            rest = np.flatnonzero((self._leader_of[b] != a) | (a == b))
            wanted = list(zip(a[rest].tolist(), b[rest].tolist(), strict=True))
            self._learn(wanted, exploring)
            for place, pair in zip(rest.tolist(), wanted, strict=True):
                found[place] = self._recall(*pair)
        return found

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [found.same for found in self.evidence(pairs)]

    def weights(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], float]:
        """Each pair's score, discounted."""
        return {pair: self.discounted(score, *pair) for pair, score in zip(pairs, self.scores(pairs), strict=True)}

    def quick_scores(self, items: Sequence[str]) -> Vectors:
        """Of every two of these, without the guard or the entailment model."""
        documents = self._document_rows[self.rows_of(items)]
        return self._similarity.scores(documents[:, None], documents[None, :])

    def discounted(self, score: float, one: str, other: str) -> float:
        """What a score is worth in a list of this length."""
        return self._similarity.discounted_pair(score, self._document_of[one], self._document_of[other])

    def closest(self, items: Sequence[str], among: Sequence[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Each item's best few matches, the best first, by the quick score alone."""
        near = best_few(self.candidates.neighbours(self.rows_of(items), self.rows_of(among)), count)
        matches: dict[str, list[tuple[str, float]]] = {item: [] for item in items}
        for row, other, score in zip(near.rows.tolist(), near.others.tolist(), near.scores.tolist(), strict=True):
            matches[self.ids[row]] += [(self.ids[other], score)] if score else []
        return matches

    def closest_of_all(self, items: Sequence[str]) -> dict[str, list[tuple[str, float]]]:
        """The same for one match in the whole list, from the clustering's own search. The items have no copies."""
        near = self._clustering.nearest
        near = near.where(np.isin(near.rows, self._document_rows[self.rows_of(items)]))
        firsts = ([self._documents[row].ids[0] for row in rows.tolist()] for rows in near[:2])
        return {item: [(other, score)] for item, other, score in zip(*firsts, near.scores.tolist(), strict=True)}

    def should_yield(self, item: str, to: str) -> bool:
        """Whether `to` covers more than `item`."""
        known = self._recall(self._document_of[item], self._document_of[to])
        return (self.evidence([(item, to)])[0] if known is _UNSEEN else known).second_is_broader

    def holds_more(self, item: str, than: str) -> bool:
        """It is broader, or joins something further on. Other added words narrow an idea; "and …" does not."""
        ours, theirs = (Wording(self._documents[self._document_of[each]].text).counts for each in (item, than))
        return self.should_yield(than, item) or (theirs < ours and not {"and", "or"}.isdisjoint(ours - theirs))

    def has_narrower_heading(self, item: str, than: str) -> bool:
        terms, other = self._encoded.terms, self._document_of[than]
        is_comparable = self.preset == "ideas" and bool(terms.has_heading[other])
        return is_comparable and terms.of_heading(other) < terms.of_heading(self._document_of[item])

    def described(self, found: Mapping[tuple[str, str], Evidence]) -> list[str]:
        """Each pair's evidence as a sentence that a reader can check against the two items."""
        a, b = self._sides_of(found)
        return list(map(Evidence.described, found.values(), self._encoded.terms.shared(a, b, _WORDS_NAMED)))

    def absorptions(self, found: Mapping[tuple[str, str], Evidence], source: Source = "judge") -> dict[str, Verdict]:
        """The second of each pair goes into the first."""
        return {
            item: absorb(home, "subset" if evidence.first_is_broader else "duplicate", why, source)
            for ((home, item), evidence), why in zip(found.items(), self.described(found), strict=True)
        }

    def relevance(self, items: Sequence[str], context: str) -> Vectors:
        """How close each item is to the context, or else to the theme of the list."""
        wholes = self._encoded.wholes
        topic = self.toolkit.encoder.encode([context])[0] if context.strip() else wholes.mean(axis=0)
        vectors = self._similarity.wholes[self._document_rows[self.rows_of(items)]]
        return np.asarray(np.vecdot(vectors, topic))  # `@` would leave BLAS's threads spinning beside the next search

    def _in_order(self, leader: int, members: list[int]) -> list[str]:
        """Of two that are equally broad, neither is fitter, so the earlier survives."""
        order = [self._documents[row].ids for row in (leader, *members)]
        found = (self._joined_on[row] for row in members)
        is_tie = len(members) == 1 and not any(e.first_is_broader or e.second_is_broader for e in found)
        if is_tie and not self._documents[leader].is_fixed:
            order.sort(key=lambda ids: self.row[ids[0]])
        return [item for ids in order for item in ids]

    def _places_in(self, groups: Sequence[Sequence[str]]) -> tuple[Indices, Indices]:
        """Each row's group, and its place there. Checks walk the list in order, and so should their memory."""
        numbers = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        in_order = np.argsort(self.rows_of(list(chain.from_iterable(groups))))
        return numbers[in_order], in_order - np.searchsorted(numbers, numbers)[in_order]

    def _sides_of(self, pairs: Iterable[tuple[str, str]]) -> Indices:
        """The documents of all the firsts, and of all the seconds."""
        return np.fromiter(map(self._document_of.__getitem__, chain.from_iterable(pairs)), np.intp).reshape(-1, 2).T

    def _learn(self, pairs: list[Pair], exploring: bool) -> None:
        if unknown := list(dict.fromkeys((min(p), max(p)) for p in pairs if not self._recall(*p).is_checked)):
            scored = self._scorer.score(unknown, self._similarity, exploring=exploring)
            self._known.update(zip(unknown, scored, strict=True))

    def _recall(self, a: int, b: int) -> Evidence:
        if a == b:
            return _COPY
        if self._leader_of[b] == a:
            return self._joined_on[b]
        if self._leader_of[a] == b:
            return self._joined_on[a].reversed()
        return self._known.get((a, b), _UNSEEN) if a < b else self._known.get((b, a), _UNSEEN).reversed()

    @cached_property
    def _clusters(self) -> list[list[str]]:
        return [self._in_order(*cluster) for cluster in self._clustering.clusters.items()]

    @cached_property
    def _clustering(self) -> Clustering:
        with self._lock:
            clustering = Clustering(self._similarity, self._scorer)
            self._joined_on, self._leader_of = clustering.joined_on, clustering.leader_of
        return clustering

    @cached_property
    def _encoded(self) -> Encoded:
        return Encoded(self._documents, self.toolkit)

    @cached_property
    def _similarity(self) -> Similarity:
        return Similarity(self._encoded, self.preset)

    @cached_property
    def _scorer(self) -> PairScorer:
        model = self.toolkit.entailment
        return EntailmentScorer(self._encoded, self.preset, model) if model else WordScorer(self._encoded, self.preset)
