"""The readers that need no model. They compare words."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from twopass.evidence.documents import LONG
from twopass.evidence.reading.protocol import Reading
from twopass.evidence.text.english import ARTICLES, CONJUNCTIONS, LINKING_WORDS, NEGATIONS, REVERSING_WORDS, STOP_WORDS
from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.passages import passages_in
from twopass.evidence.text.spelling import is_typo
from twopass.evidence.text.values import as_number
from twopass.evidence.text.words import stems, tokens_in
from twopass.models.settings import Preset

Words = list[str]

_CONTRACTED_NOT, _POSSESSIVE = regex.compile(r"(?i)(?<=\w\w)n['’]t\b"), regex.compile(r"(?<=\w)['’]s\b")
_NO_AS_AN_ANSWER = regex.compile(r"(?i)\bno,")
_A_AS_A_NAME = regex.compile(r"(?<=\w )A\b")
_SCRAP = regex.compile(r"\P{Han}{1,2}")
"""It may be a unit, a code, or part of a denial."""
_NOT_A_DETAIL = CONJUNCTIONS | set(stems(sorted(REVERSING_WORDS)))
_FEW_WORDS, _FEW_SHARE, _PHRASE, _CLAUSE = 3, 0.125, 5, 14
_TEXTS_KEPT = 20_000
_ESSAY, _SHARED_BY_ESSAYS, _SHARED_ON_A_FORM = 200, 0.35, 0.1


class _Wording:
    """A text with what is compared of it."""

    def __init__(self, text: str) -> None:
        self.words, self.passages = _words(text), frozenset(passages_in(text))
        self.vocabulary = frozenset(self.words)


class WordComparison:
    """Confirms two texts only if they have the same words. It reads where the trained reader cannot be fetched.

    Case, markup, articles, spacing, typos and the place of one phrase may differ. So may the endings and the linking
    words of an idea, but not of a claim.
    """

    models: Sequence[str] = ()

    def __init__(self, preset: Preset) -> None:
        self._preset, self._wording = preset, lru_cache(_TEXTS_KEPT)(_Wording)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        wordings = ((self._wording(one), self._wording(other)) for one, other in pairs)
        return [self._near_copies(a.words, b.words) if _are_near(a, b) else self._reworded(a, b) for a, b in wordings]

    def _near_copies(self, one: Words, other: Words) -> Reading:
        lost, gained = _surplus(one, other), _surplus(other, one)
        may_be_rephrased = self._preset == "ideas" or {"that"}.issuperset(lost + gained)
        if _are_respellings(one, other) or (may_be_rephrased and _are_rephrasings(one, other)):
            return Reading(1, 1, 1, seen="they have nearly the same words")
        is_denial = _denies(lost) != _denies(gained) and _affirmed(one) == _affirmed(other)
        if is_denial or (lost and gained and all(word[-1].isdecimal() for word in lost + gained)):
            return Reading(conflict=1, seen=_described(lost, gained))
        return self._edited(one, other, Reading(seen=_described(lost, gained)))

    def _reworded(self, one: _Wording, other: _Wording) -> Reading:
        return Reading(seen="their words differ, and no model has read them")

    def _edited(self, one: Words, other: Words, refusal: Reading) -> Reading:
        return refusal


class Resembling(WordComparison):
    """The reader of fast effort. It lets resemblance decide, except where that is known to mislead.

    Two texts look alike if only a few words differ, whatever those mean. Of such edits it confirms only additions.
    """

    def _reworded(self, one: _Wording, other: _Wording) -> Reading:
        """Any two essays look alike, as do any two texts on one form, so these must also share words of their own."""
        shorter, shared = min(len(one.words), len(other.words)), one.passages & other.passages
        if shorter < LONG and _denies(one.words) != _denies(other.words):
            return Reading(seen="only one has a negation")
        if shorter <= _CLAUSE and self._preset == "claims":
            return self._edited(one.words, other.words, super()._reworded(one, other))._replace(are_variants=False)
        if shared or shorter >= _ESSAY:
            common = STOP_WORDS.union(*(self._wording(passage).vocabulary for passage in shared))
            ours, theirs = one.vocabulary - common, other.vocabulary - common
            if len(ours & theirs) < min(len(ours), len(theirs)) * (_SHARED_ON_A_FORM if shared else _SHARED_BY_ESSAYS):
                return Reading(seen="most of their own words differ")
        return Reading(1, 1, 1)

    def _edited(self, one: Words, other: Words, refusal: Reading) -> Reading:
        """Added words narrow an idea, unless they reverse it or join another on. A claim may gain a clause."""
        ours, theirs = (stems([word for word in words if word not in LINKING_WORDS]) for words in (one, other))
        lost, gained = _surplus(ours, theirs), _surplus(theirs, ours)
        if _denies(one) != _denies(other) or _has_replacement(ours, theirs) or not _keeps_roles(one, other):
            return refusal._replace(are_variants=len(one) > _PHRASE)
        if self._preset == "claims":
            statement, extended = sorted((one, other), key=len)
            is_confirmed = extended[: len(statement) + 1] == [*statement, "and"]
        else:
            is_confirmed = not any(map(_SCRAP.fullmatch, lost + gained))
            is_confirmed &= _NOT_A_DETAIL.isdisjoint(lost + gained)
        reading = Reading(1, len(lost) <= len(gained), len(lost) >= len(gained), seen=refusal.seen)
        return (reading if self._preset == "ideas" else reading.reversed()) if is_confirmed else refusal


def _words(text: str) -> Words:
    """In lower case, and without articles. A capital "A" may be a name, and "No," denies nothing that follows."""
    plain = _NO_AS_AN_ANSWER.sub("nay", _POSSESSIVE.sub(" s", _CONTRACTED_NOT.sub(" not", plain_text(text))))
    tokens = tokens_in((plain if plain.isupper() else _A_AS_A_NAME.sub("Aa", plain)).casefold())
    return [as_number(each) if each[-1].isdecimal() else each for each in tokens if each not in ARTICLES] or [
        text.strip()
    ]


def _are_near(one: _Wording, other: _Wording) -> bool:
    """Whether only a few words differ, or only spaces, or one holds all the words of a short other."""
    shared = len(one.vocabulary & other.vocabulary)
    fewer, more = sorted(len(each.vocabulary) - shared for each in (one, other))
    is_small_edit = more <= _FEW_WORDS and (2 * fewer <= min(len(one.words), len(other.words)) or more == 1)
    is_small_share = fewer + more <= _FEW_SHARE * (len(one.vocabulary) + len(other.vocabulary))
    is_inside = fewer == 0 and min(len(one.words), len(other.words)) <= _CLAUSE
    return (
        is_small_edit or is_small_share or is_inside or (more <= _PHRASE and "".join(one.words) == "".join(other.words))
    )


def _are_respellings(one: Words, other: Words) -> bool:
    """Whether they differ only in typos, or in spacing, as "health care" and "healthcare" do."""
    lost, gained = _surplus(one, other), _surplus(other, one)
    if "".join(one) == "".join(other):
        return all(map(str.isalpha, lost + gained)) and _denies(lost) == _denies(gained)
    return len(one) == len(other) and all(a == b or is_typo(a, b) for a, b in zip(one, other, strict=True))


def _are_rephrasings(one: Words, other: Words) -> bool:
    """Whether they have the same stems in the same roles, but for linking words that only one has."""
    lost, gained = _surplus(stems(one), stems(other)), _surplus(stems(other), stems(one))
    return not (lost and gained) and LINKING_WORDS.issuperset(lost + gained) and _keeps_roles(one, other)


def _keeps_roles(one: Words, other: Words) -> bool:
    """Whether the stems that both have stand in the same order, but for one moved phrase.

    "X to Y" does not become "Y to X" in that way. Where a "not" or an "only" stands is what it means.
    """
    counts = Counter(stems(one)), Counter(stems(other))
    ours, theirs = ([stem for stem in stems(words) if counts[0][stem] == counts[1][stem]] for words in (one, other))
    if not (changed := [place for place, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]):
        return bool(ours)
    ours, theirs = (words[changed[0] : changed[-1] + 1] for words in (ours, theirs))
    is_rotated = any(ours[cut:] + ours[:cut] == theirs for cut in range(len(ours)))
    is_a_swap = len(ours) == 2 and len(one) == len(other)
    return is_rotated and not (is_a_swap or _denies(one) or "only" in one)


def _has_replacement(one: Words, other: Words) -> bool:
    """In a long text, a word dropped here and another added there is none."""
    if min(len(one), len(other)) <= _CLAUSE:
        return bool(_surplus(one, other) and _surplus(other, one))
    return any(change == "replace" for change, *_ in Levenshtein.opcodes(one, other))


def _surplus(words: Words, others: Words) -> Words:
    return list((Counter(words) - Counter(others)).elements())


def _denies(words: Words) -> bool:
    return not NEGATIONS.isdisjoint(words)


def _affirmed(words: Words) -> Words:
    return stems([word for word in words if word not in NEGATIONS and word not in LINKING_WORDS])


def _described(lost: Words, gained: Words) -> str:
    ours, theirs = (" ".join(words[: 2 * _FEW_WORDS]) for words in (lost, gained))
    if ours and theirs:
        return f"one has “{ours}” where the other has “{theirs}”"
    return f"only one has “{ours or theirs}”" if ours or theirs else "the words stand in another order"
