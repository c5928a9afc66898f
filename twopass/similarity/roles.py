"""Tells who does what to whom from a mere change of word order."""

from collections import Counter
from itertools import product

from twopass.similarity import english
from twopass.similarity.reading import Reading
from twopass.similarity.words import SEPARATORS

_JOINERS = SEPARATORS | english.CONJUNCTIONS | set("和与與及或と")
_SUBORDINATORS = english.SUBORDINATORS | {"becaus", "sinc", "befor", "onc"}
_LONGEST_ROLE = 12


def roles_differ(one: Reading, other: Reading) -> bool:
    """The passive voice exchanges the places and keeps the roles."""
    counts, other_counts = Counter(one.sequence), Counter(other.sequence)
    shared = {token for token, times in counts.items() if other_counts[token] == times}
    first, second = ([token for token in reading.sequence if token in shared] for reading in (one, other))
    if one.is_passive != other.is_passive:
        return first == second
    return first != second and _trade_places(first, second)


def _trade_places(first: list[str], second: list[str]) -> bool:
    """Whether `first` is "… X middle Y …" and `second` is "… Y middle X …". A moved phrase leaves no middle."""
    changed = [position for position, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    start, end = changed[0], changed[-1] + 1
    is_condition = start > 0 and first[start - 1] in _SUBORDINATORS
    first, second = first[start:end], second[start:end]
    for x_length, y_length in product(range(1, min(_LONGEST_ROLE, len(first) - 2) + 1), repeat=2):
        x, middle, y = first[:x_length], first[x_length:-y_length], first[-y_length:]
        if middle and second == y + middle + x:
            is_list = middle[0] in _JOINERS and middle[-1] in _JOINERS and not is_condition
            carry_their_roles = x[0] in english.PREPOSITIONS or y[0] in english.PREPOSITIONS
            return not (is_list or carry_their_roles)
    return False
