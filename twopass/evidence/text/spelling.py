"""What an English dictionary tells: whether a word is a typo of another, and whether a text is English."""

import unicodedata
from itertools import groupby

import regex
from rapidfuzz.distance import OSA

from twopass.dictionary import times_seen
from twopass.evidence.text.english import STOP_WORDS

_COMMON = 500
"""The count in the dictionary of about its 25,000th word. A slip from a rarer one may be a term that it lacks."""
_SAMPLED_CHARS = 400
_words = regex.compile(r"\p{L}[\p{L}\p{M}]*").findall
_other_scripts = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1).findall


def may_be_typo(one: str, other: str) -> bool:
    """A quick test that every typo passes."""
    if not (one.isascii() and other.isascii()):
        return True
    is_near = (one[:1] == other[:1] or len(one) == len(other)) and min(len(one), len(other)) >= 3
    return is_near and bool(OSA.distance(one, other, score_cutoff=2) <= 2)


def is_typo(one: str, other: str, *, of_name: bool) -> bool:
    """Only on evidence: one is a common word, and the other no word. Two names are often one letter apart."""
    shortest, longest = sorted(map(len, (one, other)))
    if longest >= 4 and (_without_accents(one) == other or _without_accents(other) == one):
        return True
    if not (one + other).isalpha() or OSA.distance(one, other, score_cutoff=2) > 2:
        return False
    rarer, commoner = sorted(map(times_seen, (one, other)))
    is_jumble = sorted(one) == sorted(other)
    if rarer or (of_name and not (longest >= 5 and (is_jumble or _undoubled(one) == _undoubled(other)))):
        return False
    if not commoner:  # each may be a slip from one word: "spned" and "sepnd"
        return is_jumble and shortest >= 5 and one.isascii() and one[0] == other[0]
    is_slip = is_jumble or (longest >= 4 and one[0] == other[0] and commoner >= _COMMON)
    return shortest >= 3 and is_slip and (OSA.distance(one, other) == 1 or (is_jumble and shortest >= 8))


def is_word(token: str) -> bool:
    return token in STOP_WORDS or (len(token) > 1 and times_seen(token) > 0)


def is_latin(text: str) -> bool:
    sample = text[:_SAMPLED_CHARS]
    return sample.isascii() or 4 * len(_other_scripts(sample)) <= sum(map(len, _words(sample)))


def is_english(text: str) -> bool:
    """In doubt it is: names, codes and single words belong to no language."""
    words = _words(text[:_SAMPLED_CHARS].lower())
    if not is_latin(text):
        return False
    if len(words) < 2 or sum(word in STOP_WORDS and len(word) > 2 for word in words) >= 0.15 * len(words):
        return True
    longer = [word for word in words if len(word) > 3]
    return 2 * sum(times_seen(word) > 0 for word in longer) >= len(longer)


def _without_accents(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]
