"""The trained reader: an entailment model with an adapter, which `training/` makes."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from twopass.evidence.neural.catalogue import ENGLISH_READER, MULTILINGUAL_READER, HubModel
from twopass.evidence.neural.networks import OnnxModel
from twopass.evidence.reading.protocol import CONFIRMED, Reader, Reading
from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.windows import Tokens, swapped, windows
from twopass.evidence.text.spelling import is_english
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped
from twopass.models.settings import Preset

_FIRST_COVERS = {
    "ideas": {Relation.SAME, Relation.SECOND_ADDS_DETAIL},
    "claims": {Relation.SAME, Relation.FIRST_ADDS_DETAIL, Relation.FIRST_ADDS_IDEA},
}
_SAME_POINT = [Relation.SAME, Relation.FIRST_ADDS_DETAIL, Relation.SECOND_ADDS_DETAIL]
_TRUST = {MULTILINGUAL_READER.name: 0.3}
"""A factor on the odds of a merge. This reader has seen little of each language, and is wrong more often."""
_REVERSED = [relation.reversed() for relation in Relation]
_SEEN = {
    Relation.SAME: "they say the same",
    Relation.FIRST_ADDS_DETAIL: "one adds a detail to the other",
    Relation.FIRST_ADDS_IDEA: "one adds a second point to the other",
    Relation.CONFLICT: "they contradict each other",
    Relation.DIFFERENT: "they may make different points",
}
_UNSURE = "they may make one point"


class PairModel:
    """Reads pairs with one model."""

    def __init__(self, network: OnnxModel, preset: Preset) -> None:
        self.models, self.network, self._preset = [network.name], network, preset

    def read(self, pairs: Sequence[tuple[str, str]], odds: float = 1) -> list[Reading]:
        """The openings come first. Only a pair that they confirm is read to its end, and with its sides swapped."""
        cut = [windows(*pair, self.network.tokenize) for pair in pairs]
        openings = self._run([opening for opening, *_ in cut], odds)
        readings = [self._reading(chances[None]) for chances in openings]
        confirmed = [place for place, reading in enumerate(readings) if reading.overlap >= CONFIRMED]
        swapped_openings = self._run([swapped(cut[place][0]) for place in confirmed], odds)[:, _REVERSED]
        rest = iter(self._run([window for place in confirmed for window in cut[place][1:]], odds))
        for place, again in zip(confirmed, swapped_openings, strict=True):
            readings[place] = self._reading(np.array([openings[place], again, *(next(rest) for _ in cut[place][1:])]))
        return readings

    def _run(self, inputs: list[Tokens], odds: float) -> Vectors:
        chances = self.network.run(inputs).reshape(-1, len(Relation))
        chances[:, _SAME_POINT] *= odds * _TRUST.get(self.network.name, 1)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _reading(self, chances: Vectors) -> Reading:
        """From each window's chance of each relation.

        A claim must hold in every window. Two tellings of one idea drift apart, so there the windows are averaged, in
        a way that lets one clear refusal outweigh the rest. A conflict in any window is a conflict.
        """

        def chance_of(relations: Collection[Relation]) -> float:
            by_window = chances[:, sorted(relations)].sum(axis=1)
            return float(by_window.min() if self._preset == "claims" else np.exp(np.log(by_window + 1e-9).mean()))

        first = _FIRST_COVERS[self._preset]
        second = {relation.reversed() for relation in first}
        conflict = float(chances[:, Relation.CONFLICT].max())
        reading = Reading(chance_of(first | second), chance_of(first), chance_of(second), conflict, is_graded=True)
        relation = Relation.CONFLICT if reading.is_conflict else Relation(chances.mean(axis=0).argmax())
        is_unsure = relation == Relation.DIFFERENT and reading.overlap >= CONFIRMED
        return reading._replace(seen=_UNSURE if is_unsure else _SEEN[min(relation, relation.reversed())])


class TrainedReader:
    """Gives each pair to the small English model if it can, and else to the multilingual one, loaded only then."""

    def __init__(self, reader_for: Callable[[HubModel], Reader]) -> None:
        self.reader_for = reader_for
        self._readers = {ENGLISH_READER: reader_for(ENGLISH_READER)}

    @property
    def models(self) -> list[str]:
        return [name for reader in self._readers.values() for name in reader.models]

    def read(self, pairs: Sequence[tuple[str, str]], odds: float = 1) -> list[Reading]:
        """`odds` is how much likelier than usual these pairs are to overlap. Only a model can weigh that."""
        readings: dict[tuple[str, str], Reading] = {}
        for model, own in grouped((_model_for(*pair), pair) for pair in pairs).items():
            if model not in self._readers:
                self._readers[model] = self.reader_for(model)
            reader = self._readers[model]
            found = reader.read(own, odds) if isinstance(reader, PairModel) else reader.read(own)
            readings.update(zip(own, found, strict=True))
        return [readings[pair] for pair in pairs]


def _model_for(one: str, other: str) -> HubModel:
    """Two short texts may show their language only together."""
    return ENGLISH_READER if all(map(is_english, (one, other, f"{one}\n{other}"))) else MULTILINGUAL_READER
