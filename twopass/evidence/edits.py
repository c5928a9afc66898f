"""Rules for two texts that are worded nearly the same, where embeddings see no difference."""

from collections.abc import Callable, Collection
from itertools import pairwise, product
from typing import Literal, NamedTuple

from twopass.evidence.roles import roles_differ
from twopass.evidence.tokens import Reading
from twopass.evidence.variants import are_opposite, are_synonyms, is_typo
from twopass.evidence.words import is_unspaced

Change = Literal["negation", "number", "unit", "name", "direction", "role", "word"]

# Beyond these the two were written separately, and true duplicates differ in numbers and negations all the time.
_MOST_CHANGED_SHARE, _MOST_CHANGED_WORDS = 0.3, 6
_MOST_TYPOS = 4
_SHORT_TEXT = 20
MOST_EDITED_WORDS = _MOST_CHANGED_WORDS + 2 * _MOST_TYPOS


class Comparison(NamedTuple):
    is_copy: bool = False
    """The same words, but for case, punctuation, order or a typo."""
    change: Change | None = None
    """What keeps the two apart."""


def compare(one: Reading, other: Reading) -> Comparison:
    only_one, only_other = set(one.content.keys() - other.content), set(other.content.keys() - one.content)
    if len(only_one) + len(only_other) > MOST_EDITED_WORDS:
        return Comparison(change=_denial(one, other) or _denial(other, one))
    if "".join(one.content.values()) == "".join(other.content.values()):  # "health care" and "healthcare"
        only_one, only_other = set(), set()

    def cross_out(are_same: Callable[[str, str], bool]) -> None:
        for a, b in product(sorted(only_one), sorted(only_other)):
            if a in only_one and b in only_other and are_same(a, b):
                only_one.remove(a)
                only_other.remove(b)

    def is_slip(a: str, b: str) -> bool:
        words = one.content[a], other.content[b]
        is_two_units = a in one.units and b in other.units
        of_name = a in one.names and b in other.names
        return not is_two_units and is_typo(*words, of_name=of_name) and not are_opposite(*words)

    cross_out(is_slip)
    changed, total = len(only_one) + len(only_other), len(one.content) + len(other.content)
    is_small_edit = _is_small_edit(only_one, only_other, min(len(one.content), len(other.content)))
    if changed > min(_MOST_CHANGED_SHARE * total, _MOST_CHANGED_WORDS) and not is_small_edit:
        return Comparison(change=_denial(one, other) or _denial(other, one))
    if change := _change(one, other, only_one, only_other):
        return Comparison(change=change)
    cross_out(lambda a, b: are_synonyms(one.content[a], other.content[b]))
    if is_small_edit and _is_replacement(one, other, only_one, only_other):
        return Comparison(change="word")
    return Comparison(is_copy=changed == 0)


def _denial(short: Reading, long: Reading) -> Change | None:
    """A text may repeat every word of a shorter one, only to deny it or to give another number."""
    if not short.content.keys() <= long.content.keys():
        return None
    said_once = {root for root in short.content if long.sequence.count(root) == 1}
    if bool(said_once.intersection(long.negated)) != bool(said_once.intersection(short.negated)):
        return "negation"
    return "number" if short.numbers - long.numbers and long.numbers - short.numbers else None


def _is_small_edit(only_one: Collection[str], only_other: Collection[str], shortest: int) -> bool:
    """A word or two differ, and at least half of the shorter text is shared."""
    fewer, more = sorted(sum(0.5 if is_unspaced(word) else 1 for word in side) for side in (only_one, only_other))
    return fewer <= 2 and more <= 3 and 2 * min(len(only_one), len(only_other)) <= shortest


def _is_replacement(one: Reading, other: Reading, only_one: set[str], only_other: set[str]) -> bool:
    """In a long text, a word dropped here and another added there is no replacement: they must share a neighbour."""
    if min(len(one.content), len(other.content)) <= _SHORT_TEXT:
        return bool(only_one and only_other)
    return not _neighbours(one, only_one).isdisjoint(_neighbours(other, only_other))


def _neighbours(reading: Reading, roots: set[str]) -> set[tuple[str, str]]:
    pairs = list(pairwise(["", *reading.sequence, ""]))
    return {("after", a) for a, b in pairs if b in roots} | {("before", b) for a, b in pairs if a in roots}


def _change(one: Reading, other: Reading, only_one: set[str], only_other: set[str]) -> Change | None:
    if _negations_differ(one, other, len(only_one) + len(only_other)):
        return "negation"
    lost, gained = one.numbers - other.numbers, other.numbers - one.numbers
    if (lost and gained) or ((lost or gained) and len(only_one) + len(only_other) <= 1):
        return "number"
    is_remeasured = bool(only_one & one.measures or only_other & other.measures) and len(only_one | only_other) == 1
    if (only_one & one.units and only_other & other.units) or is_remeasured or _unit_case_differs(one, other):
        return "unit"
    words = [one.content[root] for root in only_one] + list(one.grammar - other.grammar)
    other_words = [other.content[root] for root in only_other] + list(other.grammar - one.grammar)
    if any(are_opposite(a, b) for a, b in product(words, other_words) if _can_oppose(a, b, one, other)):
        return "direction"
    if only_one & one.names and only_other & other.names:
        return "name"
    if _extends_a_name(one, only_one) or _extends_a_name(other, only_other):
        return "name"
    return "role" if roles_differ(one, other) else None


def _extends_a_name(reading: Reading, added: set[str]) -> bool:
    """As "New" does to "Mexico". In a text in title case, capitals mark no name."""
    has_plain_words = len(reading.content) - len(reading.names) >= 2
    names = reading.names
    return has_plain_words and any(a in added & names and b in names - added for a, b in pairwise(reading.sequence))


def _can_oppose(a: str, b: str, one: Reading, other: Reading) -> bool:
    """Prepositions change with any rewording, so they oppose each other only where no other word changed."""
    return not (a in one.grammar and b in other.grammar) or one.content.keys() == other.content.keys()


def _negations_differ(one: Reading, other: Reading, changed_words: int) -> bool:
    if len(one.negated) != len(other.negated):
        # "No I/O and no writes" may be reworded with one negation or two.
        return not (one.negated and other.negated) or changed_words <= 2
    shared = one.content.keys() & other.content.keys()
    has_moved = (set(one.negated) - set(other.negated)) & shared and (set(other.negated) - set(one.negated)) & shared
    # Where a word is both negated and not, as in "A is safe and B is not safe", what it is said of tells.
    is_said_twice = any(one.sequence.count(root) > 1 for root in one.negated)
    return bool(has_moved) or (
        is_said_twice
        and bool(one.negated_of & shared and other.negated_of & shared)
        and one.negated_of.isdisjoint(other.negated_of)
    )


def _unit_case_differs(one: Reading, other: Reading) -> bool:
    """Milli or mega, bits or bytes."""
    return any(
        a.lower() == b.lower() and not (a + b).isupper() and _prefix_or_bits(a, b)
        for a, b in product(one.cased_units - other.cased_units, other.cased_units - one.cased_units)
    )


def _prefix_or_bits(a: str, b: str) -> bool:
    is_mixed = any(unit != unit.lower() and unit != unit.upper() for unit in (a, b))
    return is_mixed and any({x, y} in ({"m", "M"}, {"b", "B"}) for x, y in zip(a, b, strict=True))
