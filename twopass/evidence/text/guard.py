"""How two near-identical texts differ. Every encoder finds them alike, so they merge only on positive evidence."""

from collections import Counter
from functools import cached_property, lru_cache
from itertools import chain, pairwise, product
from typing import Literal, NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from twopass.evidence.text.english import NEGATIONS, STOP_WORDS
from twopass.evidence.text.spelling import is_typo, is_word, may_be_typo
from twopass.evidence.text.words import SEPARATORS, folded, is_unspaced, stem, tokens_in

Kind = Literal["typo", "number", "code", "name", "spelling", "word", "addition", "order"]

DECISIVE: tuple[Kind, ...] = ("number", "code", "name", "spelling")
"""No model here can be trusted to tell these apart, so nothing counts as evidence that they are the same."""

_FEW_WORDS, _MOST_CHANGED_SHARE, _MOST_CHANGED, _WITH_TYPOS = 3, 0.25, 6, 12
_SHORT_TEXT, _LONG_WORD = 25, 8
_FUNCTION_WORDS = STOP_WORDS | NEGATIONS
_NO_NUMBERS = Counter[str]()
_is_code = regex.compile(r"_|\p{Ll}\p{Lu}|\p{L}[+#]|\p{L}{2}\.\p{Ll}|\w/\w+/").search


class Wording:
    """What only near-identical texts need is worked out when it is asked for."""

    def __init__(self, text: str) -> None:
        self._text, self._all = text, tokens_in(text)
        written = [token for token in self._all if token not in SEPARATORS] or ["".join(text.split())]  # as ":)"
        self.tokens = list(map(folded, written))
        """In order, without case or punctuation."""
        self.written = dict(zip(self.tokens, written, strict=True))
        """Each token once, with its spelling in the text."""
        numbers = [token for token in self.tokens if token[-1].isdecimal()]
        self.numbers = Counter(numbers) if numbers else _NO_NUMBERS
        self.words = self.written.keys() - numbers

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.tokens)

    @cached_property
    def stems(self) -> set[str]:
        return set(map(stem, self.words))

    @cached_property
    def names(self) -> set[str]:
        """The words with a capital that do not open a sentence."""
        if self._text[1:].islower():
            return set()
        inside = [word for before, word in pairwise(self._all) if before not in SEPARATORS and word.isalpha()]
        has_plain_words = any(word.islower() and len(word) > 1 for word in inside)  # else capitals mark no name
        return {folded(word) for word in inside if has_plain_words and word[0].isupper()}

    @cached_property
    def codes(self) -> set[str]:
        """The words of identifiers and paths, in which one letter makes another thing."""
        return set(chain.from_iterable(map(_codes_in, self._text.split())))

    def has_possessive(self, tokens: list[str]) -> bool:
        has_apostrophe = "'" in self._text or "’" in self._text
        return has_apostrophe and any(self.written[token].endswith(("'s", "’s")) for token in tokens)


class Difference(NamedTuple):
    kind: Kind
    lost: list[str]
    """The tokens that only the first text has."""
    gained: list[str]

    def described(self, one: Wording, other: Wording) -> str:
        sides = " ".join(map(one.written.__getitem__, self.lost)), " ".join(map(other.written.__getitem__, self.gained))
        if all(sides):
            return f"one has “{sides[0]}” where the other has “{sides[1]}”"
        return f"only one has “{''.join(sides)}”" if any(sides) else "the words stand in another order"


def difference(one: Wording, other: Wording) -> Difference | None:
    """None for texts that were written separately, as true duplicates differ in all these ways."""
    if abs(len(one.tokens) - len(other.tokens)) > _WITH_TYPOS:
        return None
    if one.tokens != other.tokens and "".join(one.tokens) == "".join(other.tokens) and one.numbers == other.numbers:
        return Difference("typo", [], [])  # "health care" and "healthcare"
    if differ_in_many_words(one, other):
        return None
    lost, gained = _surplus(one, other), _surplus(other, one)
    if len(lost) + len(gained) > _WITH_TYPOS:
        return None
    if typos := _typos(one, other, lost, gained):
        lost, gained = [token for token in lost if token not in typos], [t for t in gained if t not in typos.values()]
    if not _are_few(lost, gained, one, other):
        return None
    if not (lost or gained):
        return Difference("typo" if [typos.get(t, t) for t in one.tokens] == other.tokens else "order", [], [])
    return _decisive(one, other, lost, gained) or Difference(
        "word" if lost and gained and _is_replacement(one, other) else "addition", lost, gained
    )


def differ_in_many_words(one: Wording, other: Wording) -> bool:
    return len(one.words ^ other.words) > _WITH_TYPOS


def other_numbers(one: Wording, other: Wording) -> Difference | None:
    """None also where a word may make up for the zeros: "1.5 million" and 1,500,000, or 50% and 0.5."""
    if not (one.numbers and other.numbers):
        return None
    lost, gained = one.numbers - other.numbers, other.numbers - one.numbers
    if not (lost and gained):
        return None
    same_digits = {_digits(number) for number in lost} == {_digits(number) for number in gained}
    sides = (one, lost, other), (other, gained, one)
    is_scaled = any(a in own and b not in rest.written for text, own, rest in sides for a, b in pairwise(text.tokens))
    return None if same_digits and is_scaled else Difference("number", list(lost), list(gained))


def _surplus(text: Wording, other: Wording) -> list[str]:
    """What `Counter`'s own subtraction gives, several times sooner."""
    if len(text.written) == len(text.tokens):  # none is repeated
        return [token for token in text.tokens if token not in other.written]
    surplus: list[str] = []
    for token, count in text.counts.items():
        if (more := count - other.counts.get(token, 0)) > 0:
            surplus += [token] * more
    return surplus


@lru_cache(maxsize=30_000)
def _codes_in(chunk: str) -> tuple[str, ...]:
    return tuple(map(folded, tokens_in(chunk))) if _is_code(chunk) else ()


def _digits(number: str) -> str:
    return number.replace(".", "").strip("0")


def _typos(one: Wording, other: Wording, lost: list[str], gained: list[str]) -> dict[str, str]:
    return {
        a: b
        for a, b in product(lost, gained)
        if may_be_typo(a, b)
        and not (a in one.codes or b in other.codes or (one.written[a] + other.written[b]).isupper())
        and is_typo(a, b, of_name=one.written[a][0].isupper() and other.written[b][0].isupper() and len(a) < _LONG_WORD)
    }


def _are_few(lost: list[str], gained: list[str], one: Wording, other: Wording) -> bool:
    fewer, more = sorted((_in_words(lost), _in_words(gained)))
    shortest, total = min(len(one.tokens), len(other.tokens)), len(one.tokens) + len(other.tokens)
    is_small_edit = more <= _FEW_WORDS and (2 * fewer <= shortest or total == 2)
    return is_small_edit or fewer + more <= min(_MOST_CHANGED_SHARE * total, _MOST_CHANGED)


def _in_words(tokens: list[str]) -> float:
    return len(tokens) - (0 if "".join(tokens).isascii() else sum(0.5 for token in tokens if is_unspaced(token)))


def _is_replacement(one: Wording, other: Wording) -> bool:
    """In a long text, a word dropped here and another added there is none."""
    is_short = min(len(one.tokens), len(other.tokens)) <= _SHORT_TEXT
    return is_short or any(edit.tag == "replace" for edit in Levenshtein.editops(one.tokens, other.tokens))


def _decisive(one: Wording, other: Wording, lost: list[str], gained: list[str]) -> Difference | None:
    if found := other_numbers(one, other):
        return found
    for a, b in product(lost, gained):
        if (
            (Levenshtein.normalized_similarity(a, b) > 0.3 and (a in one.codes or b in other.codes))
            or (one.numbers and _is_unit(a, one) and _is_unit(b, other))
            or not (a.isalnum() or any(map(str.isalnum, a + b)))
        ):
            return Difference("code", [a], [b])
        if len(lost) + len(gained) <= _FEW_WORDS + 1 and _may_be_another_word(a, b):
            return Difference("spelling", [a], [b])
    if lost and gained:
        return None
    text, added = (one, lost) if lost else (other, gained)
    if _extends_a_name(text, added):
        return Difference("name", lost, gained)
    # A scrap that is no word may be a code, a unit or a mistyped "not".
    is_scrap = any(token.isascii() and token.isalpha() and len(token) <= 3 and not is_word(token) for token in added)
    return Difference("spelling", lost, gained) if is_scrap else None


def _may_be_another_word(one: str, other: str) -> bool:
    """Spelled nearly alike, and not by inflection. A model that reads words in pieces takes them for one."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < 4 or stem(one) == stem(other) or {one, other} <= _FUNCTION_WORDS:
        return False
    edits = Levenshtein.distance(one, other)
    return edits == 1 or (one[:2] == other[:2] and edits <= len(longer) / 3 and not longer.startswith(stem(shorter)))


def _is_unit(token: str, text: Wording) -> bool:
    return len(token) <= 2 and any(after == token and before in text.numbers for before, after in pairwise(text.tokens))


def _extends_a_name(text: Wording, added: list[str]) -> bool:
    """As "New" does to "York"."""
    names = text.names
    return bool(names) and any(a in added and b not in added and {a, b} <= names for a, b in pairwise(text.tokens))
