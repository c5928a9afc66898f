"""The models that one list is measured and read with."""

from dataclasses import dataclass

from twopass.evidence.encoders import Encoder
from twopass.evidence.reading.protocol import Reader
from twopass.evidence.weights import Weights
from twopass.evidence.wordllama import WordLlama


@dataclass(frozen=True)
class Toolkit:
    table: WordLlama
    encoder: Encoder | None
    """A sentence encoder: the built-in one, or the caller's."""
    reader: Reader
    weights: Weights

    @property
    def names(self) -> list[str]:
        return [self.table.name, *([self.encoder.name] if self.encoder else []), *self.reader.models]
