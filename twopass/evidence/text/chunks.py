"""Cuts texts into chunks, the runs between spaces, and counts them. Most are repeats, and never become a string."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from twopass.evidence.compute import on_all_cores
from twopass.evidence.index import Indices
from twopass.grouping import parts

Hashes = NDArray[np.uint64]

_TEXTS_AT_ONCE, _SPACE = 1_000, ord(" ")
_IS_PUNCTUATION, _IS_LETTER = (np.isin(np.arange(256), list(each.encode())) for each in (",.;:", ascii_lowercase))
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Part(NamedTuple):
    joined: bytes
    spans: Indices
    """Where each distinct chunk starts and ends."""
    hashes: Hashes
    numbers: NDArray[np.int32]
    """Each chunk's place among the distinct ones."""
    sizes: Indices
    """How many chunks each text has."""


def tally_chunks(texts: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """How often each text holds each chunk, and the chunks as they first occur, with ASCII letters in lower case."""
    cut = list(on_all_cores(_cut, parts(texts, _TEXTS_AT_ONCE) or [[]]))
    is_first, columns = _numbered(np.concatenate([part.hashes for part in cut]))
    chunks, indices = list[str](), list[NDArray[np.int32]]()
    bounds = pairwise(np.cumsum([0, *(len(part.hashes) for part in cut)]))
    for part, own in zip(cut, starmap(slice, bounds), strict=True):
        chunks += [part.joined[start:end].decode() for start, end in part.spans[is_first[own]].tolist()]
        indices.append(columns[own][part.numbers])
    starts = np.concatenate([[0], *(part.sizes for part in cut)]).cumsum(dtype=np.int32)
    entries = np.ones(starts[-1], np.float32), np.concatenate(indices), starts
    return sparse.csr_array(entries, (len(texts), len(chunks))), chunks


def _cut(texts: list[str]) -> _Part:
    encoded = [text.encode(errors="replace") for text in texts]
    joined = b" ".join([b"", *encoded, b" " * 8]).lower()
    codes = np.frombuffer(joined, np.uint8)
    spans = np.flatnonzero(np.diff(codes <= _SPACE)).reshape(-1, 2) + 1
    # "word," and "word" hold the same words, so they may as well be one chunk.
    spans[:, 1] -= _IS_PUNCTUATION[codes[spans[:, 1] - 1]] & _IS_LETTER[codes[spans[:, 1] - 2]]
    hashes = _hashes(joined, *spans.T)
    is_first, numbers = _numbered(hashes)
    text_ends = np.cumsum([0, *(len(text) + 1 for text in encoded)])
    return _Part(joined, spans[is_first], hashes[is_first], numbers, np.diff(np.searchsorted(spans[:, 0], text_ends)))


def _hashes(joined: bytes, starts: Indices, ends: Indices) -> Hashes:
    """Takes in eight bytes of every chunk at a time. With 64 bits, even a million chunks hardly ever share one."""
    eights = np.ndarray(len(joined) - 7, "<u8", joined, strides=1)
    hashes, unfinished = np.zeros(len(starts), np.uint64), np.arange(len(starts))
    while len(unfinished):
        bits_beyond = 8 * (starts + 8 - ends).clip(0).astype(np.uint64)
        mixed = hashes[unfinished] ^ (eights[starts] << bits_beyond)
        for _ in range(2):
            mixed = (mixed ^ (mixed >> 32)) * _MIXER
        hashes[unfinished] = mixed
        longer = np.flatnonzero(starts + 8 < ends)
        unfinished, starts, ends = unfinished[longer], starts[longer] + 8, ends[longer]
    return hashes


def _numbered(hashes: Hashes) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Which occur for the first time, and each one's number among those. A table is far quicker than sorting."""
    places = np.arange(len(hashes))
    firsts, unplaced = places.copy(), places
    while bits := len(unplaced).bit_length():
        slots, table = (hashes[unplaced] >> (64 - bits)).astype(np.intp), np.full(1 << bits, len(hashes))
        np.minimum.at(table, slots, unplaced)
        firsts[unplaced] = holders = table[slots]
        unplaced = unplaced[hashes[holders] != hashes[unplaced]]
    return firsts == places, np.cumsum(firsts == places, dtype=np.int32)[firsts] - 1
