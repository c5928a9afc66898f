"""What an English dictionary tells: whether a word is a typo of another, and whether a text is English."""

import unicodedata
from functools import cache

import regex
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

_COMMON = 500
"""The count in the dictionary of about its 25,000th word. A slip from a rarer one may be a term that it lacks."""
_SHORTEST_WITH_A_TYPO = 4
_SAMPLED_CHARS, _FEWEST_UNKNOWN, _UNKNOWN_SHARE, _OTHER_SCRIPT_SHARE = 600, 4, 0.4, 0.2
_PLAIN_WORD = regex.compile(r"(?<![^\s¿¡'’])\p{L}\p{Ll}+(?=[.,;:?!]?(?:\s|$))")
"""Not code, a path or an abbreviation, which belong to no language."""
_LETTER, _OTHER_SCRIPT = regex.compile(r"\p{L}"), regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def is_typo(one: str, other: str) -> bool:
    """Whether two words are one slip apart, and one is common while the other is no word: "library" and "libary"."""
    if any(_without_accents(a) == b and _dictionary()[b] >= _COMMON for a, b in ((one, other), (other, one))):
        return True
    if min(len(one), len(other)) < _SHORTEST_WITH_A_TYPO or one[0] != other[0] or OSA.distance(one, other) != 1:
        return False
    rarer, commoner = sorted(_dictionary()[word] for word in (one, other))
    return bool(rarer == 0 and commoner >= _COMMON)


def is_english(text: str) -> bool:
    """In doubt it is. It takes another script, or many unknown words, and not a few terms or typos."""
    sample = text[:_SAMPLED_CHARS]
    if len(_OTHER_SCRIPT.findall(sample)) > _OTHER_SCRIPT_SHARE * len(_LETTER.findall(sample)):
        return False
    words = {word.lower() for word in _PLAIN_WORD.findall(sample)}
    unknown = sum(1 + (not word.isascii()) for word in words if _dictionary()[word] < _COMMON)
    return unknown < max(_FEWEST_UNKNOWN, _UNKNOWN_SHARE * len(words))


def foreign_share(text: str) -> float:
    """Return the share of a text's words that are no common English ones. It tells short texts apart too."""
    words = {word.lower() for word in _PLAIN_WORD.findall(text[:_SAMPLED_CHARS])}
    return sum(_dictionary()[word] < _COMMON for word in words) / max(len(words), 1) if is_english(text) else 1


def _without_accents(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()
