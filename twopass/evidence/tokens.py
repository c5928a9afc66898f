"""One text, read closely enough to see a small change in it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from twopass.evidence import english
from twopass.evidence.words import SEPARATORS, stem, tokens_in

_THOUSANDS = re.compile(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?")
_TENS_AND_ONES = re.compile(r"[2-9]0 [1-9]")
_NEGATING_PHRASE = re.compile(r"(?i)(?<=\w)-free\b|\b(?:free of|false that|(?<!\ba )few)\b|ไม่|ない|ません|않")
_PASSIVE = re.compile(r"\b(?:is|are|was|were|be|been|gets?) (?:\w+ )?\w+(?:ed|en|wn|[td]) by\b")
_SENTENCE_ENDS = frozenset(".!?:\n")
_REVERSING_STEMS = frozenset(map(stem, english.REVERSING_VERBS))
_GRAMMAR = english.PREPOSITIONS | english.CONJUNCTIONS
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


@dataclass
class Reading:
    sequence: list[str] = field(default_factory=list)
    """Stems, numbers, prepositions and punctuation, in order."""
    content: dict[str, str] = field(default_factory=dict)
    """Each stem that carries meaning, with a word that it came from."""
    grammar: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    units: set[str] = field(default_factory=set)
    cased_units: set[str] = field(default_factory=set)
    """Short words after a number, in their own case."""
    measures: set[str] = field(default_factory=set)
    """The units and abbreviations that follow a number."""
    numbers: Counter[str] = field(default_factory=Counter)
    negated: list[str] = field(default_factory=list)
    """For each negation, the stem that follows it."""
    negated_of: set[str] = field(default_factory=set)
    """What stands before the negations."""
    is_passive: bool = False


def read(text: str) -> Reading:
    reading = Reading(is_passive=bool(_PASSIVE.search(text.lower())))
    tokens = tokens_in(_NEGATING_PHRASE.sub(" not ", text))
    shouts, previous = text.isupper(), "."
    has_letter_names = any(len(token) == 1 and token.isupper() and token not in "AI" for token in tokens)
    for token in tokens:
        word = english.MISTYPED.get(token) or token.casefold().replace("’", "'")
        is_name = token[0].isupper() and previous not in _SENTENCE_ENDS and not shouts
        follows_number = previous[-1].isdecimal()
        if follows_number and word in _ORDINAL_ENDINGS:
            continue
        if follows_number and len(token) <= 4 and not shouts:
            reading.cased_units.add(token)
        is_letter_name = token == "A" and (is_name or has_letter_names)
        if is_letter_name or (token == "IT" and not shouts) or (follows_number and word == "am"):
            _add_content(reading, word, is_name=not follows_number)
        else:
            _add(reading, word, is_name)
        root = english.UNITS.get(word, word)
        if follows_number and root in reading.content and (word in english.UNITS or len(word) <= 2):
            reading.measures.add(root)
        previous = token
    if not (reading.content or reading.numbers):  # such as ":)", which would otherwise equal ":("
        _add_content(reading, "".join(text.casefold().split()), is_name=False)
    return reading


def _add(reading: Reading, word: str, is_name: bool) -> None:
    if word in english.NEGATIONS or word.endswith("n't"):
        reading.negated.append("")
        reading.negated_of.update(reading.sequence[-1:])
    elif word in SEPARATORS:
        reading.sequence.append(word)
    elif word in _GRAMMAR:
        reading.grammar.add(word)
        reading.sequence.append(word)
    elif word[-1].isdecimal() or word in english.NUMBER_WORDS:
        _add_number(reading, word)
    elif word not in english.FILLERS:
        _add_content(reading, word, is_name)
        if word.endswith("'s"):
            reading.sequence.append("'s")


def _add_content(reading: Reading, word: str, is_name: bool) -> None:
    root = english.UNITS.get(word) or stem(word)
    reading.sequence.append(root)
    reading.content.setdefault(root, word)
    if word in english.UNITS:
        reading.units.add(root)
    elif is_name:
        reading.names.add(root)
    is_negated = bool(reading.negated) and not reading.negated[-1]
    if is_negated:
        reading.negated[-1] = root
    if root in _REVERSING_STEMS or (is_negated and word in english.UNIVERSALS):  # "not all" is not "none"
        reading.negated.append("")


def _add_number(reading: Reading, word: str) -> None:
    """A number counts by its value, so "twenty-one" is 21 and "1.5 million" is 1,500,000."""
    number = english.NUMBER_WORDS.get(word, word).replace("−", "-")
    number = (number.replace(",", "") if _THOUSANDS.fullmatch(number) else number).removesuffix(".0")
    last = reading.sequence[-1] if reading.sequence else ""
    if word in english.SCALES and _DECIMAL.fullmatch(last):
        number = f"{(Decimal(last) * english.SCALES[word]).normalize():f}"
    elif word.isalpha() and _TENS_AND_ONES.fullmatch(f"{last} {number}"):
        number = last[0] + number
    else:
        last = ""
    if last:
        reading.numbers -= Counter([reading.sequence.pop()])
    reading.numbers[number] += 1
    reading.sequence.append(number)
