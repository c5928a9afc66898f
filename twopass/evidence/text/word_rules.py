"""What the words alone say about a pair, where no entailment model reads it."""

from collections import Counter
from functools import lru_cache
from itertools import product

import regex
from rapidfuzz.distance import Indel, LCSseq

from twopass.evidence.text import english
from twopass.evidence.text.guard import Difference, Wording
from twopass.evidence.text.words import is_unspaced, stem
from twopass.grouping import grouped
from twopass.models.settings import Preset

_REVERSING = frozenset(map(stem, english.REVERSING_WORDS)) | {"by", "only", "off"}
_BOUND_TO_ITS_PLACE = english.NEGATIONS | {"only"}
_OPPOSED = grouped(
    (stem(a), stem(b)) for left, right in english.OPPOSITES for a, b in (*product(left, right), *product(right, left))
)
_SPACED_NEGATIONS = frozenset(word for word in english.NEGATIONS if not is_unspaced(word))
"""The others are also parts of ordinary words."""
_is_one_ideograph = regex.compile(r"\p{Han}").fullmatch
_JOINERS = english.CONJUNCTIONS | set("和与與及或と")
_SMALL_STEMS = frozenset(map(stem, english.SMALL_WORDS))
_FREE_IN_A_CLAIM = english.ARTICLES | {"of", "that"}
_LONGEST_ROLE, _SHORTEST_ROOT = 12, 5


def opposition(one: Wording, other: Wording, *, are_close: bool) -> str | None:
    """A negation on one side only, or a pair of opposites."""
    negations = english.NEGATIONS if are_close else _SPACED_NEGATIONS
    denials = negations.intersection(one.written), negations.intersection(other.written)
    if bool(denials[0]) != bool(denials[1]):
        return f"only one has “{min(denials[0] or denials[1])}”"
    pairs = _opposites(one, other) or [pair[::-1] for pair in _opposites(other, one)]
    return "one has “{}” where the other has “{}”".format(*pairs[0]) if pairs else None


def is_harmless(change: Difference, one: Wording, other: Wording, preset: Preset) -> bool:
    """Whether near-identical texts may merge. A claim may gain only an article or a further clause."""
    denies = not english.NEGATIONS.isdisjoint(change.lost), not english.NEGATIONS.isdisjoint(change.gained)
    if denies[0] != denies[1]:
        return False
    if preset == "claims":
        is_trifle = _FREE_IN_A_CLAIM.issuperset(change.lost + change.gained)
        return (is_trifle or appended(one, other)[:1] == ["and"]) and not _order_matters(change, one, other)
    lost, gained = _roots(one, change.lost), _roots(other, change.gained)
    if lost and gained:
        lost, gained = _unmatched(lost, gained), _unmatched(gained, lost)
    if lost and gained and change.kind == "word":
        return False
    added = lost + gained
    if denies[0] and added:  # "not all" is not "no"
        return False
    has_possessive = one.has_possessive(change.lost) or other.has_possessive(change.gained)
    if has_possessive and (added or _is_reordered(change, one, other)):  # it may be about someone else
        return False
    return not (_may_reverse(added) or _order_matters(change, one, other))


def fools_the_model(change: Difference, one: Wording, other: Wording) -> bool:
    """The entailment model overlooks who does what in "is caused by" against "causes", and where an "only" stands."""
    if _is_reordered(change, one, other):
        return "only" in one.written and "only" not in (one.tokens[-1], other.tokens[-1])
    return "by" in change.lost + change.gained and not one.numbers


def appended(one: Wording, other: Wording) -> list[str]:
    """What the longer text adds at its end, if it begins with all of the shorter."""
    shorter, longer = sorted((one.tokens, other.tokens), key=len)
    return longer[len(shorter) :] if longer[: len(shorter)] == shorter else []


def more_words_cover_more(one: Wording, other: Wording, preset: Preset) -> bool:
    """They add facts to a claim. They narrow an idea ("bus", "night bus"), unless they join something further on."""
    return preset == "claims" or _joins_more_on(one, other) or _joins_more_on(other, one)


def _joins_more_on(text: Wording, base: Wording) -> bool:
    """As "… and build benches" does. "… in parks and streets" has an "and" too, but only narrows."""
    if text.written.keys().isdisjoint(english.CONJUNCTIONS) or not base.stems - _SMALL_STEMS < text.stems:
        return False
    edits = LCSseq.opcodes(list(map(stem, base.tokens)), list(map(stem, text.tokens))).as_list()
    added = [text.tokens[start:end] for tag, _, _, start, end in edits if tag == "insert"]
    return any(english.CONJUNCTIONS & {run[0], run[-1]} and not english.STOP_WORDS.issuperset(run) for run in added)


def _may_reverse(added: list[str]) -> bool:
    letters = "".join(added)
    may_spell_not = not letters.isascii() and any(map(is_unspaced, added)) and not _is_one_ideograph(letters)
    has_number = not letters.isalpha() and any(root[-1].isdecimal() for root in added)
    return may_spell_not or has_number or not _REVERSING.isdisjoint(added)


def _is_reordered(change: Difference, one: Wording, other: Wording) -> bool:
    # A word that has moved takes edits beyond the change, unless it is lost in one form and gained in another.
    is_all_change = Indel.distance(one.tokens, other.tokens) == len(change.lost) + len(change.gained)
    if is_all_change and set(map(stem, change.lost)).isdisjoint(map(stem, change.gained)):
        return False
    first, second = _orders(one, other)
    return first != second


def _order_matters(change: Difference, one: Wording, other: Wording) -> bool:
    """Where a "not" or an "only" stands is what it means."""
    if not _is_reordered(change, one, other):
        return False
    return not _BOUND_TO_ITS_PLACE.isdisjoint(one.written) or _roles_differ(*_orders(one, other))


def _roles_differ(first: list[str], second: list[str]) -> bool:
    """Whether "… X middle Y …" became "… Y middle X …". A phrase that has merely moved leaves no middle."""
    changed = [place for place, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    first, second = first[changed[0] : changed[-1] + 1], second[changed[0] : changed[-1] + 1]
    for x, y in product(range(1, min(_LONGEST_ROLE, len(first) - 2) + 1), repeat=2):
        if (middle := first[x:-y]) and second == first[-y:] + middle + first[:x]:
            return not (middle[0] in _JOINERS and middle[-1] in _JOINERS)
    return False


def _opposites(text: Wording, other: Wording) -> list[tuple[str, str]]:
    """The words that only `text` has, each with one that it denies and that only `other` has."""
    denied = [(word, root) for word in text.written if word not in other.written for root in _denied_by(word)]
    if not denied:
        return []
    gained = {stem(word): word for word in other.written if word not in text.written}
    return [(word, gained[root]) for word, root in denied if root in gained]


@lru_cache(maxsize=20_000)
def _denied_by(word: str) -> tuple[str, ...]:
    """The stems of its opposites. "Unsafe" denies "safe", but not the other way round, so most words have none."""
    # The prefix goes before the ending does: "unsafe" would be cut to "unsaf", while "safe" stays whole.
    bare = (word.removeprefix(prefix) for prefix in english.NEGATING_PREFIXES if word.startswith(prefix))
    return *sorted(_OPPOSED.get(stem(word), ())), *(stem(each) for each in bare if len(each) > 3)


def _orders(one: Wording, other: Wording) -> list[list[str]]:
    """The stems that both have equally often, in the order of each."""
    texts = [list(map(stem, text.tokens)) for text in (one, other)]
    ours, theirs = map(Counter, texts)
    return [[root for root in stems if ours[root] == theirs[root]] for stems in texts]


def _roots(text: Wording, tokens: list[str]) -> list[str]:
    """With a capital, "A" and "IT" are no small words."""
    return [
        stem(token)
        for token in tokens
        if token not in english.NEGATIONS and (token not in english.SMALL_WORDS or token in text.names)
    ]


def _unmatched(roots: list[str], others: list[str]) -> list[str]:
    for other in others:
        roots = [root for root in roots if not _match(root, other)]
    return roots


def _match(a: str, b: str) -> bool:
    """ "Chargers" matches "charging"."""
    return a == b or ((a.startswith(b) or b.startswith(a)) and min(len(a), len(b)) >= _SHORTEST_ROOT)
