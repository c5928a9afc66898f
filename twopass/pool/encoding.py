"""The encoder whose vectors a pool keeps. They find the part of the pool that a batch must be compared with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twopass.effort import Models
from twopass.errors import InputError
from twopass.evidence.documents import whole_text
from twopass.evidence.encoders import Encoder
from twopass.evidence.neural.catalogue import ENCODER, MINILM
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors
from twopass.evidence.wordllama import WordLlama
from twopass.models.content import Content
from twopass.pool.entries import Encoding
from twopass.runtime import Setup

_SECONDS_TO_REACH_THE_HUB = 30
_REMEDY = "open it as it was made, or have every item encoded anew with reembed=True (--reembed)"


def choose_encoding(setup: Setup) -> Encoding:
    """The encoder that a run would use, or else the word table."""
    models = Models(setup.settings, setup.encoder)
    effort = models.effort()
    name = (models.encoder(effort) or WordLlama).name
    return Encoding(effort=effort, encoder=name, signature=setup.encoder.signature if setup.encoder else None)


def refuse_another(encoding: Encoding, setup: Setup, name: str) -> None:
    """Raise if the caller's own embeddings are not those that made the pool's vectors."""
    own = setup.encoder
    if own and not (encoding.signature and np.allclose(own.signature, encoding.signature, atol=0.02)):
        raise InputError(f"{name} was made with another encoder, {encoding.encoder}; {_REMEDY}")


def encoder_of(encoding: Encoding, setup: Setup, name: str) -> Encoder:
    refuse_another(encoding, setup, name)
    if setup.encoder:
        return setup.encoder
    if encoding.signature:
        raise InputError(f"{name} was made with your own embeddings, {encoding.encoder}; {_REMEDY}")
    if model := next((model for model in (ENCODER, MINILM) if model.name == encoding.encoder), None):
        return SentenceEncoder(
            model, folder_of(model, setup.settings.models_dir, _SECONDS_TO_REACH_THE_HUB), setup.compute
        )
    return WordLlama(setup.settings.models_dir)


def encode(contents: Sequence[Content], encoder: Encoder) -> Vectors:
    texts = list(map(whole_text, contents))
    row = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    return np.asarray(encoder.encode(list(row))[[row[text] for text in texts]], np.float32)


def remembering(toolkit: Toolkit, name: str, known: Mapping[str, Vectors]) -> Toolkit:
    """The toolkit with an encoder that looks up the `known` vectors, if they are its own."""
    if toolkit.encoder and toolkit.encoder.name == name:
        return replace(toolkit, encoder=_Remembering(toolkit.encoder, known))
    return toolkit


@dataclass(frozen=True)
class _Remembering:
    encoder: Encoder
    known: Mapping[str, Vectors]

    @property
    def name(self) -> str:
        return self.encoder.name

    def encode(self, texts: Sequence[str]) -> Vectors:
        unknown = [text for text in dict.fromkeys(texts) if text not in self.known]
        vectors = {**self.known, **dict(zip(unknown, self.encoder.encode(unknown) if unknown else (), strict=True))}
        return np.stack([vectors[text] for text in texts])
