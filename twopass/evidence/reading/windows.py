"""Cuts a pair of texts into the windows that the trained reader sees, so that it reads all of both."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable

import regex
from rapidfuzz.distance import Indel, LCSseq

from twopass.evidence.text.passages import passages_in
from twopass.grouping import parts

Tokens = list[int]

SIDE = 94
"""The most tokens of one text in a window."""
START, SEPARATOR = 1, 2
"""The special tokens of both readers' vocabularies."""

_OPENING = 16
_SYMBOL = regex.compile(r"\p{So}")


def windows(one: str, other: str, tokenize: Callable[[str], Tokens]) -> list[Tokens]:
    """The model's inputs for a pair, the openings first."""
    ours, theirs = (_pieces(tokenize(_with_symbols_named(text))) for text in differing_passages(one, other))
    return [
        [START, *ours[min(place, len(ours) - 1)], SEPARATOR, *theirs[min(place, len(theirs) - 1)], SEPARATOR]
        for place in range(max(len(ours), len(theirs)))
    ]


def swapped(window: Tokens) -> Tokens:
    """The same window with its two texts the other way round."""
    middle = window.index(SEPARATOR) + 1
    return [START, *window[middle:], *window[1:middle]]


def differing_passages(one: str, other: str) -> tuple[str, str]:
    """Both texts without the passages that they share in the same order, which would drown what differs.

    A shared opening stays, to name the subject, and so does the label of a passage that differs. If a passage has
    moved, its place is the difference, and nothing is set aside.
    """
    ours, theirs = passages_in(one), passages_in(other)
    first, second = list[str](), list[str]()
    for change, start, end, other_start, other_end in Indel.opcodes(ours, theirs).as_list():
        if change != "equal":
            first += ours[start:end]
            second += theirs[other_start:other_end]
            continue
        kept = {start} if 0 in (start, other_start) else set()
        if ours[end - 1].endswith(":") and (end, other_end) != (len(ours), len(theirs)):
            kept.add(end - 1)
        for text in (first, second):
            text += [ours[place] for place in sorted(kept)]
    has_moved = (Counter(ours) & Counter(theirs)).total() > LCSseq.similarity(ours, theirs)
    return (one, other) if has_moved else ("\n".join(first), "\n".join(second))


def _pieces(tokens: Tokens) -> list[Tokens]:
    """Pieces of about one size. Each repeats the opening, so that the reader knows what it is about."""
    if len(tokens) <= SIDE:
        return [tokens]
    opening, rest = tokens[:_OPENING], tokens[_OPENING:]
    return [opening + part for part in parts(rest, math.ceil(len(rest) / math.ceil(len(rest) / (SIDE - _OPENING))))]


def _with_symbols_named(text: str) -> str:
    """The vocabularies lack most emoji, and would read ✅ and ❌ as the same unknown token."""
    return _SYMBOL.sub(lambda symbol: f" ({unicodedata.name(symbol[0], 'symbol').lower()}) ", text)
