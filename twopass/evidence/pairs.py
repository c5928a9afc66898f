"""The evidence on a pair of documents: its resemblance, its values and its reading, joined into one score."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from twopass.evidence.documents import LONG, Document
from twopass.evidence.reading.protocol import Reading
from twopass.evidence.reading.trained import TrainedReader
from twopass.evidence.resemblance import Resemblance
from twopass.evidence.text.passages import passages_in
from twopass.evidence.text.values import Values, differing_values, values_in
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Indices
from twopass.evidence.weights import Features
from twopass.grouping import grouped
from twopass.models.settings import Preset

RowPair = tuple[int, int]

_HIGHEST = 0.999
"""Only copies score 1."""
_UNREAD = 0.5
"""The odds are even at best for a pair that no model has read and that its words do not confirm."""
_ONE_SPOT, _ODDS_ON_ONE_SPOT = np.log(4), 2.5
"""From this nearness on, the reader is told that two ideas are likelier to be one. Any more, and it confirms two faults
of one thing, such as a regex that is recompiled and one that backtracks."""


class Evidence(NamedTuple):
    score: float
    """How likely it is that the two belong in one group, from 0 to 1."""
    reading: Reading

    def reversed(self) -> "Evidence":
        return Evidence(self.score, self.reading.reversed())

    def described(self, shared_words: list[str]) -> str:
        """A sentence that a person can check against the two items."""
        seen = self.reading.seen
        if self.score in (0, 1) and seen:
            return f"{seen[0].upper()}{seen[1:]}."
        words = f"both have “{'”, “'.join(shared_words)}”" if shared_words else "they share no word"
        return f"Score {int(self.score * 100) / 100:.2f}: {seen}{'; ' * bool(seen)}{words}."


COPY = Evidence(1, Reading(1, 1, 1, seen="they have the same text"))
_OTHER_SCOPE = Reading(seen="they differ in a field that keeps items apart", are_variants=True)


class Scorer:
    """Gives the evidence on any pair, and has each read only once."""

    def __init__(
        self, documents: Sequence[Document], resemblance: Resemblance, toolkit: Toolkit, preset: Preset
    ) -> None:
        self._documents, self._resemblance, self._toolkit, self._preset = documents, resemblance, toolkit, preset
        self.known: dict[RowPair, Evidence] = {}
        """By the lower row, then the higher."""
        self._values: dict[int, Values] = {}

    def evidence(self, pairs: Sequence[RowPair]) -> list[Evidence]:
        ordered = {lower_first(a, b) for a, b in pairs if a != b}
        if unread := sorted(pair for pair in ordered if pair not in self.known):
            self._learn(unread)
        return [COPY if a == b else self.known[a, b] if a < b else self.known[b, a].reversed() for a, b in pairs]

    def read(self, pairs: Sequence[RowPair], odds: float = 1) -> list[Reading]:
        reader, texts = self._toolkit.reader, [(self._documents[a].text, self._documents[b].text) for a, b in pairs]
        return reader.read(texts, odds) if isinstance(reader, TrainedReader) else reader.read(texts)

    def plain_difference(self, a: int, b: int) -> Reading | None:
        """What keeps two documents apart with no need to read them: scope, reach, or a number, a code or a path."""
        if self._documents[a].scope != self._documents[b].scope or not self._resemblance.are_near(a, b):
            return _OTHER_SCOPE
        if values := differing_values(self._values_of(a), self._values_of(b)):
            seen = f"one has “{values[0].text}” where the other has “{values[1].text}”"
            return Reading(conflict=values[0].kind == "number", seen=seen, are_variants=True)
        return None

    def are_known_to_split(self, a: int, b: int) -> bool:
        """Whether two documents may not share a group, as far as that is known with no more reading."""
        known = self.known.get(lower_first(a, b))
        return known.reading.splits if known else self.plain_difference(a, b) is not None

    def _values_of(self, row: int) -> Values:
        """A long idea may quote figures in passing. There only its heading or its first sentence is its point."""
        if row not in self._values:
            text = self._documents[row].text
            is_all_point = self._preset == "claims" or self._resemblance.lengths[row] < LONG
            self._values[row] = values_in(text, text if is_all_point else passages_in(text)[0])
        return self._values[row]

    def features(self, pairs: Sequence[RowPair], readings: Sequence[Reading]) -> Features:
        """What the score of a pair that the trained reader has read is fitted on."""
        a, b = sides_of(pairs)
        resemblance, length = self._resemblance.logits(a, b), self._resemblance.longness(a, b)
        overlap = logit(np.clip([each.overlap for each in readings], 1e-3, 1 - 1e-3))
        return {
            "resemblance": resemblance,
            "overlap": overlap,
            "long_resemblance": length * resemblance,
            "long_overlap": length * overlap,
            "long": length,
        }

    def _learn(self, pairs: list[RowPair]) -> None:
        plain = {pair: Evidence(0, found) for pair in pairs if (found := self.plain_difference(*pair))}
        rest = [pair for pair in pairs if pair not in plain]
        self.known |= plain
        on_one_spot = (self._resemblance.nearness(*sides_of(rest)) >= _ONE_SPOT) & (self._preset == "ideas")
        for odds, own in grouped(zip(np.where(on_one_spot, _ODDS_ON_ONE_SPOT, 1).tolist(), rest, strict=True)).items():
            readings = self.read(own, odds)
            scores = self._scores(own, readings).clip(max=_HIGHEST).tolist()
            self.known |= zip(own, map(Evidence, scores, readings), strict=True)

    def _scores(self, pairs: list[RowPair], readings: list[Reading]) -> np.ndarray:
        """A graded reading is weighed with resemblance and nearness. Any other leaves the resemblance to speak."""
        unweighed = expit(self._resemblance.logits(*sides_of(pairs))).astype(np.float32)
        scores = unweighed * [1 if each.overlap else _UNREAD for each in readings]
        if (fitted := self._toolkit.weights.read) and any(is_graded := [each.is_graded for each in readings]):
            logits = fitted.logit(self.features(pairs, readings)) + self._resemblance.nearness(*sides_of(pairs))
            scores = np.where(is_graded, expit(logits), scores)
        return np.asarray(scores)


def lower_first(a: int, b: int) -> RowPair:
    """The one order in which a pair is read and remembered."""
    return (a, b) if a < b else (b, a)


def sides_of(pairs: Iterable[RowPair]) -> Indices:
    """All the firsts, and all the seconds."""
    return np.fromiter(chain.from_iterable(pairs), np.intp).reshape(-1, 2).T
