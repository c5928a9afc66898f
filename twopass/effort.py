"""Turns an effort into the models that measure and read a list, and falls back where they cannot be had."""

from pathlib import Path

from twopass.errors import InputError
from twopass.evidence.compute import HERE, Compute
from twopass.evidence.encoders import Encoder
from twopass.evidence.neural.catalogue import ENCODER, ENGLISH_READER, HubModel
from twopass.evidence.neural.hub import Unavailable, folder_of
from twopass.evidence.neural.networks import OnnxModel, SentenceEncoder
from twopass.evidence.reading.protocol import Reader
from twopass.evidence.reading.trained import PairModel, TrainedReader
from twopass.evidence.reading.words import Resembling, WordComparison
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.weights import shipped_weights
from twopass.evidence.wordllama import WordLlama
from twopass.log import logger
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.settings import Effort, Settings

_SECONDS_UNLESS_ASKED, _SECONDS_IF_ASKED = 6, 30


class Models:
    """Finds the models of one run. With `effort` unset, a missing one is noted and the run goes on without it."""

    def __init__(self, settings: Settings, own: Encoder | None = None) -> None:
        """`own` is the caller's encoder, which takes the built-in one's place."""
        self._settings, self._own = settings, own
        self.notes: list[Diagnostic] = []

    def effort(self) -> Effort:
        """Fast, if the run has no trained reader."""
        needed = (ENGLISH_READER,) if self._own else (ENCODER, ENGLISH_READER)
        return "standard" if self._settings.effort != "fast" and all(map(self._folder_of, needed)) else "fast"

    def encoder(self, effort: Effort, compute: Compute = HERE) -> Encoder | None:
        folder = not self._own and effort == "standard" and self._folder_of(ENCODER)
        return SentenceEncoder(ENCODER, folder, compute) if folder else self._own

    def toolkit(self, effort: Effort, compute: Compute = HERE) -> Toolkit:
        encoder = self.encoder(effort, compute)
        weights = shipped_weights("encoder" if encoder else "table")
        return Toolkit(WordLlama(self._settings.models_dir), encoder, self._reader(effort, compute), weights)

    def _reader(self, effort: Effort, compute: Compute) -> Reader:
        """Resemblance decides only for a caller who asked for fast effort by name."""
        preset = self._settings.preset

        def reader_for(model: HubModel) -> Reader:
            folder = self._folder_of(model)
            return PairModel(OnnxModel(model, folder, compute), preset) if folder else WordComparison(preset)

        if effort == "standard":
            return TrainedReader(reader_for)
        return Resembling(preset) if self._settings.effort == "fast" else WordComparison(preset)

    def _folder_of(self, model: HubModel) -> Path | None:
        is_required = self._settings.effort == "standard"
        try:
            return folder_of(
                model, self._settings.models_dir, _SECONDS_IF_ASKED if is_required else _SECONDS_UNLESS_ASKED
            )
        except Unavailable as error:
            if is_required:
                remedy = "connect once, name a folder that holds it with models_dir, or leave effort unset"
                raise InputError(f"standard effort needs its models: {error}; {remedy}") from None
            logger().warning("effort_fallback", cause=str(error))
            message = f"{error}. Without it, items merge only in nearly the same words; others are suggested."
            self.notes.append(diagnostic("effort_fallback", [], message))
            return None
