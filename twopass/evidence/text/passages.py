"""Cuts texts into passages: lines, sentences and the labels of a form."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from twopass.grouping import parts

Passages = tuple[bytes, ...]
"""In UTF-8, which is cut, hashed and lowered several times sooner than a string that has one sign beyond ASCII."""

_TEXTS_AT_ONCE, _SPACE, _NEWLINE = 300, ord(" "), ord("\n")
_ENDS_BEFORE_A_SPACE, _WIDE_ENDS = b".!?:]|", "。！？："
"""A no-break space does not count: it follows an abbreviation, as in "St. Albans"."""
_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())


def passages_of(texts: Sequence[str]) -> Iterator[Passages]:
    for part in parts(texts, _TEXTS_AT_ONCE):
        encoded = [(text if text.isascii() else _broken_at_wide_ends(text)).encode() for text in part]
        codes = np.frombuffer(bytearray(b"\n").join(encoded), np.uint8)
        is_end = np.any([codes[:-1] == end for end in _ENDS_BEFORE_A_SPACE], axis=0)
        codes[1:][is_end & (codes[1:] == _SPACE)] = _NEWLINE
        lines = [
            line.strip(_ASCII_SPACES) if line.isascii() else line.decode().strip().encode()
            for line in codes.tobytes().split(b"\n")
        ]
        starts = np.cumsum([0, *(len(text) + 1 for text in encoded)])
        first_lines = np.searchsorted(np.flatnonzero(codes == _NEWLINE), starts[:-1]).tolist()
        yield from (tuple(filter(None, lines[start:end])) for start, end in pairwise([*first_lines, len(lines)]))


def differing_passages(one: str, other: str) -> tuple[str, str]:
    ours, theirs = passages_of([one, other])
    return in_a_line(p for p in ours if p not in theirs), in_a_line(p for p in theirs if p not in ours)


def in_a_line(passages: Iterable[bytes]) -> str:
    return b" ".join(passages).decode()


def _broken_at_wide_ends(text: str) -> str:
    for end in _WIDE_ENDS:
        if end in text:
            text = text.replace(end, f"{end}\n")
    return text
