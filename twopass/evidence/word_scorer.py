"""The pair scorer of fast effort, and of long items: the quick score, guarded by what the words show."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from twopass.evidence.documents import LONG
from twopass.evidence.pairs import UNCONFIRMED, Evidence, Pair
from twopass.evidence.similarity import Encoded, Similarity
from twopass.evidence.text.guard import DECISIVE, Difference, Wording, difference, other_numbers
from twopass.evidence.text.word_rules import appended, is_harmless, opposition
from twopass.models.settings import Preset

NEAR_COPY = 0.99
_ESSAY, _SHARED_BY_ESSAYS = 200, 0.35
"""Any two texts of this many words have vectors alike, so they must also share this much of their vocabulary."""
_SHARED_BY_NEAR_COPIES, _PHRASE, _CLAUSE = 0.6, 5, 14


class WordScorer:
    def __init__(self, encoded: Encoded, preset: Preset) -> None:
        self._encoded, self._documents, self._preset = encoded, encoded.documents, preset
        self._wording = lru_cache(maxsize=50_000)(Wording.of)
        self.compare = lru_cache(maxsize=200_000)(self._compare)

    def score(self, pairs: Sequence[Pair], similarity: Similarity, *, exploring: bool = False) -> list[Evidence]:
        a, b = np.array(pairs, np.intp).reshape(-1, 2).T
        # Long texts that share few words are no near-copies, and most are like that.
        are_plain = (similarity.word_cosines(a, b) < _SHARED_BY_NEAR_COPIES) & (self._preset == "ideas")
        shorter, longer = np.sort(self._encoded.lengths[[a, b]], axis=0)
        are_plain &= (longer >= LONG) & (shorter > _CLAUSE) & (shorter < _ESSAY)
        return [
            Evidence(score, 1, 1) if is_plain else self.decided(*pair) or self._by_words(*pair, score)
            for pair, score, is_plain in zip(pairs, similarity.scores(a, b).tolist(), are_plain, strict=True)
        ]

    def decided(self, a: int, b: int) -> Evidence | None:
        """The guard's own verdict, which no score and no model overrules."""
        if self._documents[a].scope != self._documents[b].scope:
            return Evidence(0, seen="they differ in a field that keeps items apart")
        one, other, change = self.compare(a, b)
        if change and change.kind == "typo":
            if self._documents[a].whole.casefold() == self._documents[b].whole.casefold():
                return Evidence(0, conflict=1, seen="a unit differs in its case", splits=True)
            return Evidence(NEAR_COPY, 1, 1, seen="the same words, but for a typo, spacing or a template")
        is_one_fact = self._preset == "claims" and (is_one_clause(one, other) or not one.numbers & other.numbers)
        if change is None and (is_one_fact or is_inside(one, other)):
            change = other_numbers(one, other)
        if change and change.kind in DECISIVE:
            same = UNCONFIRMED if change.kind == "spelling" else 0  # a person may know it for a typo
            return Evidence(same, conflict=change.kind == "number", seen=change.described(one, other), splits=True)
        return None

    def texts(self, a: int, b: int) -> tuple[str, str]:
        """Without templates, unless these are where two near-identical texts differ: "Ann: …" and "Bob: …"."""
        one, other = self._documents[a], self._documents[b]
        is_in_templates = one.text != one.whole and other.text != other.whole
        if is_in_templates and (change := difference(self._wording(one.whole), self._wording(other.whole))):
            own = self._wording(one.text).counts + self._wording(other.text).counts
            if any(token not in own for token in change.lost) and any(token not in own for token in change.gained):
                return one.whole, other.whole
        return one.text, other.text

    def _compare(self, a: int, b: int) -> tuple[Wording, Wording, Difference | None]:
        one, other = map(self._wording, self.texts(a, b))
        return one, other, difference(one, other)

    def _by_words(self, a: int, b: int, score: float) -> Evidence:
        one, other, change = self.compare(a, b)
        # A long text, or a claim of several clauses, has room for a "no" or a "more" that turns nothing round.
        is_brief = is_one_clause(one, other) or is_inside(one, other)
        is_brief |= self._preset == "ideas" and min(len(one.tokens), len(other.tokens)) < LONG
        if (change or is_brief) and (
            opposed := opposition(one, other, are_close=bool(change) or is_inside(one, other))
        ):
            is_sure = change is not None
            return Evidence(0 if is_sure else min(score, UNCONFIRMED), conflict=is_sure, seen=opposed, splits=is_sure)
        terms = self._encoded.terms
        if change is None and min(self._encoded.lengths[[a, b]]) >= _ESSAY:
            ours, theirs = terms.of(a), terms.of(b)
            if len(ours & theirs) < _SHARED_BY_ESSAYS * min(len(ours), len(theirs)):
                return Evidence(min(score, UNCONFIRMED), seen="most of their words differ")
        if change is None:
            may_lose_a_fact = (
                self._preset == "claims" and is_one_clause(one, other) and appended(one, other)[:1] != ["and"]
            )
            return Evidence(min(score, UNCONFIRMED) if may_lose_a_fact else score, *self._covers(a, b))
        if not is_harmless(change, one, other, self._preset):
            # Of a phrase of a few words, one replaced leaves too little to tell a variant from its opposite.
            is_variant = change.kind != "addition" and len(one.tokens) > _PHRASE
            return Evidence(min(score, UNCONFIRMED), seen=change.described(one, other), splits=is_variant)
        is_reworded = terms.of(a) == terms.of(b) or self._preset == "claims"
        return Evidence(NEAR_COPY if is_reworded else score, *self._covers(a, b), seen=change.described(one, other))

    def _covers(self, a: int, b: int) -> tuple[float, float]:
        """More words narrow an idea ("bus", "night bus"), but add facts to a claim."""
        terms = self._encoded.terms
        has_more = terms.extends(a, b), terms.extends(b, a)
        first, second = has_more if self._preset == "claims" else has_more[::-1]
        return float(not second), float(not first)


def is_one_clause(one: Wording, other: Wording) -> bool:
    return min(len(one.tokens), len(other.tokens)) <= _CLAUSE


def is_inside(one: Wording, other: Wording) -> bool:
    """Whether one text has every word of the other, numbers aside."""
    return any(a.counts.keys() - a.numbers.keys() <= b.counts.keys() for a, b in ((one, other), (other, one)))
