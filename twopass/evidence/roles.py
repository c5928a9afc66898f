"""Tells who does what to whom from a mere change of word order."""

from collections import Counter
from itertools import combinations, pairwise, product

from twopass.evidence import english
from twopass.evidence.tokens import Reading
from twopass.evidence.words import SEPARATORS, stem

_JOINERS = SEPARATORS | english.CONJUNCTIONS | set("和与與及或と")
_SUBORDINATORS = english.SUBORDINATORS | {"becaus", "sinc", "befor", "onc"}
_ONLY = stem("only")
_LONGEST_ROLE = 12


def roles_differ(one: Reading, other: Reading) -> bool:
    """The passive voice exchanges the places and keeps the roles."""
    if _prepositions_trade_objects(one, other) or _only_has_moved(one, other):
        return True
    counts, other_counts = Counter(one.sequence), Counter(other.sequence)
    shared = {token for token, times in counts.items() if other_counts[token] == times}
    first, second = ([token for token in reading.sequence if token in shared] for reading in (one, other))
    if one.is_passive != other.is_passive:
        return first == second
    return first != second and _trade_places(first, second)


def _prepositions_trade_objects(one: Reading, other: Reading) -> bool:
    """As in "from Leeds to York" and "to Leeds from York"."""
    first, second = _objects(one), _objects(other)
    return any(
        (first[p] - first[q]) & (second[q] - second[p]) and (first[q] - first[p]) & (second[p] - second[q])
        for p, q in combinations(first.keys() & second.keys(), 2)
    )


def _objects(reading: Reading) -> dict[str, set[str]]:
    """The words that follow each preposition, up to the next one or the end of the clause."""
    objects: dict[str, set[str]] = {}
    phrase: set[str] = set()
    for token in reading.sequence:
        if token in english.PREPOSITIONS:
            phrase = objects.setdefault(token, set())
        elif token in SEPARATORS:
            phrase = set()
        else:
            phrase.add(token)
    return objects


def _only_has_moved(one: Reading, other: Reading) -> bool:
    first, second = (
        {b for a, b in pairwise(each.sequence) if a == _ONLY and b in each.content} for each in (one, other)
    )
    return bool(first and second) and first.isdisjoint(second) and first <= other.content.keys()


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
