"""Compares the numbers, codes, paths and signs of two texts. A model overlooks these, and plain comparison does not."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import regex

from twopass.evidence.text.passages import passages_in

Kind = Literal["number", "code", "sign"]

_VALUE = regex.compile(
    r"""(?V1x)
    (?P<code>
        (?<![\w.~/:-]) (?: \w+:// | [\w.~-]*/[\w.-]+[/.](?=\w) ) [^\s<>()\[\]"'`|]* (?<![.,;:!?])   # a link or a path
      | (?<![\w-])\p{L}[\w-]++ (?: \.[a-z]\w* )+            # a dotted name
      | \b[A-Za-z\d]+ (?: _[A-Za-z\d]+ )+          # snake_case
      | \b[A-Za-z]*[a-z]{2}[A-Z][A-Za-z\d]*        # camelCase
      | (?<![^\s`]) --?[A-Za-z][\w-]*              # a flag
      | <(?P<tag>\w+)> (?!.{0,999}?</(?P=tag)>)           # a tag that is spoken of, and not used
      | (?<=\]\()[^\s)]+ | \[[ x]\] | ~~[^~\n]+~~    # what markup would hide: a link's target, a tick, struck text
      | \b[A-Z] (?: \+\+ | \# )
      | (?<=\d\ ?) (?: [mM][A-Z] | [KMGT][bB] ) \w*  # a unit, whose case is its size
    )
    | (?P<number> (?: (?<![^\s(])[-−] )? \d+ (?: [.,]\d+ )* )
    | (?P<sign> (?: (?<=\s)[<>!=]=? | ^[-+] ) (?=\s) | [\p{So}\p{Sc}≤≥≠] | (?<!\S)[:;]-?[()] )
    | (?: \p{L}\p{Ll}*+ [.,;:]?\  )++ (*SKIP)(*FAIL)   # most of a text is plain words, which hold no value
    """
)
_LIST_NUMBER = regex.compile(r"(?m)^[ \t*#]*+\(?\d{1,3}(?:[.)]\s|、)")
_NEXT_WORD = regex.compile(r" ?(\p{L}+|%)")
_THOUSANDS = regex.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
_IDLE_ZEROS = regex.compile(r"^0+(?=\d+$)|\.0+$")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\0]+")


class Value(NamedTuple):
    kind: Kind
    text: str


class Values(NamedTuple):
    """The values of one text."""

    essential: dict[Value, str]
    """Those that are part of its point, wherever they stand, each with the word that follows it."""
    by_passage: dict[str, list[Value]]
    """All of them, under the other words of their passage."""


def values_in(text: str, point: str) -> Values:
    """`point` is the part of the text in which every value matters."""
    by_passage: dict[str, list[Value]] = {}
    for passage in passages_in(_LIST_NUMBER.sub("", text)):
        if found := [value for value, _ in _found_in(passage)]:
            by_passage.setdefault(_NOT_A_LETTER.sub("", _VALUE.sub("\0", passage).casefold()), []).extend(found)
    return Values(dict(_found_in(_LIST_NUMBER.sub("", point))), by_passage)


def differing_values(one: Values, other: Values) -> tuple[Value, Value] | None:
    """A value of each that keeps two texts apart: in otherwise equal passages, or in their points."""
    if not (one.by_passage and other.by_passage):
        return None
    for words in sorted(one.by_passage.keys() & other.by_passage.keys()):
        if clash := [(a, b) for a, b in zip(one.by_passage[words], other.by_passage[words], strict=False) if a != b]:
            return clash[0]
    ours, theirs = _unmatched(one, other), _unmatched(other, one)
    return next(((ours[kind], theirs[kind]) for kind in ours if kind in theirs), None)


def _found_in(text: str) -> Iterator[tuple[Value, str]]:
    for found in _VALUE.finditer(text):
        kind = next(kind for kind in get_args(Kind) if found[kind])
        following = _NEXT_WORD.match(text, found.end())
        yield Value(kind, as_number(found[0]) if kind == "number" else found[0]), following[1] if following else ""


def as_number(text: str) -> str:
    """One spelling for 2,000 and 2000, for 1,5 and 1.5, and for 03 and 3."""
    text = text.replace("−", "-")
    return _IDLE_ZEROS.sub("", text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))


def _unmatched(values: Values, other: Values) -> dict[Kind, Value]:
    """A value of each kind that the other text lacks.

    Two numbers with the same digits may be equal if the words after them differ, as in "1.5 million" and "1,500,000
    people". That is for a reader to say.
    """
    scalable = {_digits(value): (value, word) for value, word in other.essential.items() if value.kind == "number"}

    def may_be_scaled(value: Value, word: str) -> bool:
        twin, its_word = scalable.get(_digits(value), (value, word))
        return word != its_word and abs(len(value.text.replace(".", "")) - len(twin.text.replace(".", ""))) >= 2

    lacking = ((value, word) for value, word in values.essential.items() if value not in other.essential)
    return {value.kind: value for value, word in sorted(lacking, reverse=True) if not may_be_scaled(value, word)}


def _digits(value: Value) -> str:
    return value.text.replace(".", "").strip("0")
