"""What the words of a pair say, as bounds on its score. It needs only the two texts, so any machine can do it."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from twopass.evidence.documents import LONG
from twopass.evidence.pairs import UNCONFIRMED, Evidence
from twopass.evidence.text.guard import DECISIVE, Difference, Wording, differ_in_many_words, difference, other_numbers
from twopass.evidence.text.word_rules import appended, is_harmless, more_words_cover_more, opposition
from twopass.models.settings import Preset

NEAR_COPY, CLAUSE = 0.99, 14
_PHRASE = 5


class Side(NamedTuple):
    text: str
    whole: str
    """With any template left in."""
    stems: int


class TextPair(NamedTuple):
    one: Side
    other: Side
    shared_stems: int


class Bounds(NamedTuple):
    at_most: Evidence
    least: float = 0
    is_final: bool = False
    """No score and no model overrules it."""

    def around(self, score: float) -> Evidence:
        most = self.at_most
        return most if score >= most.same else Evidence(max(score, self.least), *most[1:])


def final(verdict: Evidence) -> Bounds:
    return Bounds(verdict, verdict.same, is_final=True)


def read_pairs(preset: Preset, pairs: Sequence[TextPair]) -> list[Bounds]:
    return list(map(WordReader(preset).read, pairs))


class WordReader:
    def __init__(self, preset: Preset) -> None:
        self._preset, self._wording = preset, lru_cache(maxsize=1_000)(Wording)

    def read(self, pair: TextPair) -> Bounds:
        one, other, change = self.compare(pair.one, pair.other)
        verdict = self._decided(pair, one, other, change)
        return final(verdict) if verdict else self._bounded(pair, one, other, change)

    def texts(self, one: Side, other: Side) -> tuple[str, str]:
        """Without templates, unless these are where two near-identical texts differ: "Ann: …" and "Bob: …"."""
        have_templates = one.text != one.whole and other.text != other.whole
        if have_templates and self._differ_in_templates(one, other):
            return one.whole, other.whole
        return one.text, other.text

    def compare(self, first: Side, second: Side) -> tuple[Wording, Wording, Difference | None]:
        one, other = map(self._wording, self.texts(first, second))
        return one, other, difference(one, other)

    def _differ_in_templates(self, one: Side, other: Side) -> bool:
        ours, theirs = self._wording(one.text), self._wording(other.text)
        if differ_in_many_words(ours, theirs):
            return False
        change, own = difference(self._wording(one.whole), self._wording(other.whole)), {*ours.written, *theirs.written}
        return change is not None and not (own.issuperset(change.lost) or own.issuperset(change.gained))

    def _decided(self, pair: TextPair, one: Wording, other: Wording, change: Difference | None) -> Evidence | None:
        if change and change.kind == "typo":
            if pair.one.whole.casefold() == pair.other.whole.casefold():
                return Evidence(0, conflict=1, seen="a unit differs in its case", splits=True)
            return Evidence(NEAR_COPY, 1, 1, seen="the same words, but for a typo, spacing or a template")
        is_one_fact = self._preset == "claims" and (is_one_clause(one, other) or not one.numbers & other.numbers)
        if change is None and one.numbers and (is_one_fact or is_inside(one, other)):
            change = other_numbers(one, other)
        if change and change.kind in DECISIVE:
            same = UNCONFIRMED if change.kind == "spelling" else 0  # a person may know it for a typo
            return Evidence(same, conflict=change.kind == "number", seen=change.described(one, other), splits=True)
        return None

    def _bounded(self, pair: TextPair, one: Wording, other: Wording, change: Difference | None) -> Bounds:
        # A long text, or a claim of several clauses, has room for a "no" or a "more" that turns nothing round.
        are_close = bool(change) or is_inside(one, other)
        is_brief = is_one_clause(one, other)
        is_brief |= self._preset == "ideas" and min(len(one.tokens), len(other.tokens)) < LONG
        if (are_close or is_brief) and (opposed := opposition(one, other, are_close=are_close)):
            is_sure = change is not None
            return Bounds(Evidence(0 if is_sure else UNCONFIRMED, conflict=is_sure, seen=opposed, splits=is_sure))
        if change is None:
            may_lose_a_fact = (
                self._preset == "claims" and is_one_clause(one, other) and appended(one, other)[:1] != ["and"]
            )
            return _up_to(UNCONFIRMED if may_lose_a_fact else 1, *self._covers(pair, one, other))
        seen = change.described(one, other)
        if not is_harmless(change, one, other, self._preset):
            # Of a phrase of a few words, one replaced leaves too little to tell a variant from its opposite.
            is_variant = change.kind != "addition" and len(one.tokens) > _PHRASE
            return Bounds(Evidence(UNCONFIRMED, seen=seen, splits=is_variant))
        covers = self._covers(pair, one, other)
        if pair.shared_stems == pair.one.stems == pair.other.stems or self._preset == "claims":
            return Bounds(Evidence(NEAR_COPY, *covers, seen=seen), least=NEAR_COPY)
        return Bounds(Evidence(1, *covers, seen=seen))

    def _covers(self, pair: TextPair, one: Wording, other: Wording) -> tuple[float, float]:
        ours, theirs = pair.one.stems, pair.other.stems
        if not extends(max(ours, theirs), min(ours, theirs), pair.shared_stems):
            return 1.0, 1.0
        is_first_broader = (ours > theirs) == more_words_cover_more(one, other, self._preset)
        return (1.0, 0.0) if is_first_broader else (0.0, 1.0)


def extends(stems: Any, fewer: Any, shared: Any) -> Any:
    """Whether a text has the stems of another, and more. It takes counts, or arrays of them."""
    is_mostly_inside = (shared >= 0.75 * fewer) & (stems >= 1.5 * fewer)
    return (stems > fewer) & (fewer > 0) & ((shared == fewer) | is_mostly_inside)


def is_one_clause(one: Wording, other: Wording) -> bool:
    return min(len(one.tokens), len(other.tokens)) <= CLAUSE


def is_inside(one: Wording, other: Wording) -> bool:
    """Whether one text has every word of the other, numbers and inflections aside."""
    return one.stems <= other.stems or other.stems <= one.stems


@cache
def _up_to(same: float, first_covers: float, second_covers: float) -> Bounds:
    """Most pairs get one of these few, so they are shared."""
    return Bounds(Evidence(same, first_covers, second_covers))
