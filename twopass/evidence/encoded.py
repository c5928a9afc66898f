"""The vectors and word counts of each document, without its markup and the list's templates."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from twopass.evidence.documents import LONG, Document, joined
from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.templates import without_templates
from twopass.evidence.text.terms import Counts, count_stems, count_words
from twopass.evidence.text.words import length_in_words
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors, unit

_HEADING_SHARE, _HEADING_WEIGHT = 0.35, 2


class Encoded(NamedTuple):
    """A row for each document. One that has no heading is its own."""

    wholes: dict[str, Vectors]
    """From the word `table`, and from the sentence `encoder` if there is one."""
    headings: dict[str, Vectors]
    stems: sparse.csr_array
    heading_stems: sparse.csr_array
    stem_names: list[str]
    lengths: Vectors
    """In words."""
    numbers: Vectors
    """A direction for the numbers that a short text holds, so that a search finds them among its look-alikes."""


def encode(documents: Sequence[Document], toolkit: Toolkit) -> Encoded:
    headings = [plain_text(each.heading) for each in documents]
    bodies = without_templates([plain_text(each.body) for each in documents])
    texts, count = list(map(joined, headings, bodies)), len(documents)
    # All the headings are counted, and then all the bodies.
    words = count_words([*headings, *bodies])
    heading_rows = np.array([row if heading else count + row for row, heading in enumerate(headings)], np.intp)
    sums, (stems, stem_names) = toolkit.table.sums(words), count_stems(words)
    wholes, heads = {"table": unit(sums[:count] + sums[count:])}, {"table": unit(sums[heading_rows])}
    if toolkit.encoder:
        both = toolkit.encoder.encode(
            [*texts, *(heading or text for heading, text in zip(headings, texts, strict=True))]
        )
        wholes["encoder"], heads["encoder"] = both[:count], both[count:]
    lengths = np.array(list(map(length_in_words, texts)), np.float32)
    numbers = _number_directions(words)
    return Encoded(
        wholes={name: unit(wholes[name] + _HEADING_SHARE * heads[name]) for name in wholes},
        headings=heads,
        stems=_HEADING_WEIGHT * stems[:count] + stems[count:],
        heading_stems=stems[heading_rows],
        stem_names=stem_names,
        lengths=lengths,
        numbers=unit(numbers[:count] + numbers[count:]) * (lengths < LONG)[:, None],
    )


def _number_directions(counts: Counts) -> Vectors:
    """For each text, the sum of its numbers' hashes, read as vectors."""
    hashes = (hashlib.sha256(word.encode()).digest() if word[-1:].isdecimal() else bytes(32) for word in counts.words)
    return np.asarray(counts.matrix @ np.frombuffer(b"".join(hashes), np.int8).reshape(-1, 32).astype(np.float32))
