"""One text, read closely enough to see a small change in it."""

import re
from collections import Counter
from dataclasses import dataclass, field

from twopass.similarity import english
from twopass.similarity.words import SEPARATORS, stem, tokens_in

_THOUSANDS = re.compile(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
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
    numbers: Counter[str] = field(default_factory=Counter)
    negated: list[str] = field(default_factory=list)
    """For each negation, the stem that follows it."""
    is_passive: bool = False


def read(text: str) -> Reading:
    reading = Reading(is_passive=bool(_PASSIVE.search(text.lower())))
    tokens = tokens_in(text)
    shouts, previous = text.isupper(), "."
    for token in tokens:
        word = token.casefold().replace("’", "'")
        word = english.MISTYPED.get(token, word)
        is_name = token[0].isupper() and previous not in _SENTENCE_ENDS and not shouts
        if previous[-1].isdecimal():
            if word in _ORDINAL_ENDINGS:
                continue
            if len(token) <= 4 and not shouts:
                reading.cased_units.add(token)
        _add(reading, word, is_name)
        previous = token
    return reading


def _add(reading: Reading, word: str, is_name: bool) -> None:
    if word in english.NEGATIONS or word.endswith("n't"):
        reading.negated.append("")
    elif word in SEPARATORS:
        reading.sequence.append(word)
    elif word in _GRAMMAR:
        reading.grammar.add(word)
        reading.sequence.append(word)
    elif word[-1].isdecimal() or word in english.NUMBER_WORDS:
        reading.numbers[_number(word)] += 1
        reading.sequence.append(_number(word))
    elif word not in english.FILLERS or (is_name and word == "a"):
        _add_content(reading, word, is_name)


def _add_content(reading: Reading, word: str, is_name: bool) -> None:
    root = english.UNITS.get(word) or stem(word)
    reading.sequence.append(root)
    reading.content.setdefault(root, word)
    if word in english.UNITS:
        reading.units.add(root)
    elif is_name:
        reading.names.add(root)
    if reading.negated and not reading.negated[-1]:
        reading.negated[-1] = root
    if root in _REVERSING_STEMS:
        reading.negated.append("")


def _number(word: str) -> str:
    word = english.NUMBER_WORDS.get(word, word).replace("−", "-")
    return word.replace(",", "") if _THOUSANDS.fullmatch(word) else word
