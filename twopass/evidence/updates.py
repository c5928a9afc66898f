"""Decides whether a newer fact replaces an older one, as "Lives in Berlin" does "Lives in Munich".

The reader's chance of conflict cannot tell that from "Likes jazz" and "Likes folk". So the reader's model runs here
with another adapter, which `training/updates.py` makes for this one question.
"""

from collections.abc import Sequence

import regex

from twopass.evidence.matcher import Matcher
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.networks import OnnxModel
from twopass.evidence.reading.protocol import Reader, Reading
from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.trained import PairModel, TrainedReader
from twopass.evidence.reading.windows import windows
from twopass.evidence.reading.words import WordComparison
from twopass.models.verdicts import Pair

_REPLACES = 0.5
"""Training moves the model's odds so that this is the threshold."""
_DIGITS = regex.compile(r"\d+")


def supersedes(matcher: Matcher, pairs: Sequence[Pair]) -> list[bool]:
    """For each pair of a newer and an older item, whether the newer replaces the older.

    In doubt it does not, since a true fact that is retired is lost. With no trained reader, only a plain denial does.
    """
    texts: dict[Pair, tuple[str, str]] = {}
    for pair in pairs:
        newer, older = map(matcher.document, pair)
        if newer.scope == older.scope and newer.text != older.text:
            texts[pair] = older.text, newer.text
    readings = _update_reader(matcher.toolkit.reader).read(list(texts.values()))
    replaced = {pair for pair, reading in zip(texts, readings, strict=True) if reading.conflict > _REPLACES}
    return [pair in replaced for pair in pairs]


def for_updates(model: HubModel) -> HubModel:
    """Return a reader's model with its adapter for updates."""
    return model._replace(adapter=f"updates-{model.adapter}")


class _UpdateModel:
    """Reads an older and a newer text. Its chance of conflict is the chance that the newer replaces the older."""

    def __init__(self, network: OnnxModel) -> None:
        self.models, self._network = [network.name], network

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """A text that needs several windows says more than one fact, so such a pair replaces nothing."""
        cut = {pair: windows(*pair, self._network.tokenize) for pair in pairs}
        whole = {pair: found[0] for pair, found in cut.items() if len(found) == 1}
        outputs = self._network.run(list(whole.values()))
        chances = {pair: float(output[Relation.CONFLICT]) for pair, output in zip(whole, outputs, strict=True)}
        return [Reading(conflict=chances.get(pair, 0), is_graded=True) for pair in pairs]


class _Denials:
    """Finds a conflict only where two texts have the same words but for a negation."""

    models: Sequence[str] = ()

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """To a comparison of words two numbers also conflict, but "Ran in 2022" and "Ran in 2023" both hold."""
        return [
            reading if _DIGITS.findall(one) == _DIGITS.findall(other) else Reading()
            for (one, other), reading in zip(pairs, WordComparison("claims").read(pairs), strict=True)
        ]


def _update_reader(reader: Reader) -> Reader:
    """Uses the models that the run's own reader has, from the same folders and in the same place."""
    if not isinstance(reader, TrainedReader):
        return _Denials()

    def reader_for(model: HubModel) -> Reader:
        if not isinstance(own := reader.reader_for(model), PairModel):
            return _Denials()
        return _UpdateModel(own.network.with_model(for_updates(model)))

    return TrainedReader(reader_for)
