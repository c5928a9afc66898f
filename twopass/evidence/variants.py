"""When two different words are a typo, a synonym or an opposite of each other."""

import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA

from twopass.evidence import english
from twopass.evidence.wordllama import is_common_word, word_similarity
from twopass.evidence.words import stem

_SYNONYM_SIMILARITY = 0.6
_SYNONYMS = [frozenset(map(stem, group)) for group in english.SYNONYMS]
_OPPOSITES = [(frozenset(map(stem, one)), frozenset(map(stem, other))) for one, other in english.OPPOSITES]


def is_typo(one: str, other: str, *, of_name: bool) -> bool:
    """One slip apart. Short words and names are often one letter from another word, so less counts as a slip."""
    if not (one.isalpha() and other.isalpha()) or (slips := OSA.distance(one, other, score_cutoff=2)) not in (1, 2):
        return False
    if len(one) >= 4 and (_without_accents(one) == other or _without_accents(other) == one):
        return True
    if slips == 2:  # each may be one slip from the same word: "spned" and "sepnd"
        are_jumbles = len(one) >= 5 and sorted(one) == sorted(other)
        return are_jumbles and not (of_name or is_common_word(one) or is_common_word(other))
    if is_common_word(one) and is_common_word(other):
        return False
    longest = max(len(one), len(other))
    if sorted(one) == sorted(other):
        return longest >= (5 if of_name else 3)
    if one[0] != other[0] or (of_name and (longest < 7 or one[-1] != other[-1] or one[1] != other[1])):
        return False
    if len(one) == len(other):
        return longest >= 6
    return longest >= 5 or (longest == 4 and one[-1] == other[-1] and is_common_word(max(one, other, key=len)))


def _without_accents(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


@lru_cache(maxsize=50_000)
def are_opposite(one: str, other: str) -> bool:
    for a, b in ((one, other), (other, one)):
        if any(stem(a) in left and stem(b) in right for left, right in _OPPOSITES):
            return True
        if len(b) > 3 and any(a.startswith(p) and stem(a[len(p) :]) == stem(b) for p in english.NEGATING_PREFIXES):
            return True
        for prefix, opposed in english.OPPOSED_PREFIXES:
            if a.startswith(prefix) and stem(b) == stem(opposed + a.removeprefix(prefix)):
                return True
        if a.endswith("less") and b.removesuffix("ful") == a.removesuffix("less"):
            return True
    return False


@lru_cache(maxsize=50_000)
def are_synonyms(one: str, other: str) -> bool:
    if not (one.isalpha() and other.isalpha()):
        return False
    if any(stem(one) in group and stem(other) in group for group in _SYNONYMS):
        return True
    # Rare words are embedded by their pieces, so that two drugs of one family would look like synonyms.
    shorter, longer = sorted((stem(one), stem(other)), key=len)
    same_root = len(shorter) >= 5 and longer.startswith(shorter)
    return (same_root or is_common_word(one) or is_common_word(other)) and (
        word_similarity(one, other) >= _SYNONYM_SIMILARITY - 0.2 * same_root
    )
