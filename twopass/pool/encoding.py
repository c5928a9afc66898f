"""The encoder whose vectors a pool keeps. They find the part of the pool that a batch must be compared with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twopass.effort import folders_for
from twopass.errors import InputError
from twopass.evidence.documents import documents_of, whole_text
from twopass.evidence.encoders import Encoder
from twopass.evidence.neural.catalogue import ENGLISH, ENTAILMENT, MULTILINGUAL, HubModel
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.evidence.toolkit import Toolkit, is_foreign, is_mostly_short
from twopass.evidence.vectors import Vectors
from twopass.evidence.wordllama import WordLlama
from twopass.models.content import Content
from twopass.models.findings import Diagnostic
from twopass.models.settings import Effort
from twopass.pool.entries import Encoding
from twopass.runtime import Setup

_REMEDY = "open it as it was made, or have every item encoded anew with reembed=True (--reembed)"


def choose_encoding(
    contents: Sequence[Content], effort: Effort | None, setup: Setup
) -> tuple[Encoding, list[Diagnostic]]:
    """With no `effort` it falls back to fast as any run does, and the pool stays so."""
    documents = documents_of(contents)
    models: list[HubModel] = []
    if effort != "fast" and is_foreign(documents):
        models = [] if setup.encoder else [MULTILINGUAL]
    elif effort != "fast" and is_mostly_short(documents):
        models = [ENTAILMENT] if setup.encoder else [ENGLISH, ENTAILMENT]
    folders, effort, notes = folders_for(models, effort, setup.settings)
    if setup.encoder:
        return Encoding(effort=effort, encoder=setup.encoder.name, signature=setup.encoder.signature), notes
    return Encoding(effort=effort, encoder=models[0].name if folders else WordLlama.name), notes


def refuse_another(encoding: Encoding, setup: Setup, name: str) -> None:
    """What the caller left unset is taken from the pool."""
    own = setup.encoder
    if setup.settings.effort not in (None, encoding.effort):
        raise InputError(f"{name} was made with effort {encoding.effort}; {_REMEDY}")
    if own and not (encoding.signature and np.allclose(own.signature, encoding.signature, atol=0.02)):
        raise InputError(f"{name} was made with another encoder, {encoding.encoder}; {_REMEDY}")


def encoder_of(encoding: Encoding, setup: Setup, name: str) -> Encoder:
    refuse_another(encoding, setup, name)
    if setup.encoder:
        return setup.encoder
    if encoding.signature:
        raise InputError(f"{name} was made with your own embeddings, {encoding.encoder}; {_REMEDY}")
    if model := next((model for model in (ENGLISH, MULTILINGUAL) if model.name == encoding.encoder), None):
        return SentenceEncoder(model, folders_for([model], "standard", setup.settings)[0][model], setup.compute)
    return WordLlama()


def encode(contents: Sequence[Content], encoder: Encoder) -> Vectors:
    texts = list(map(whole_text, contents))
    row = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    return np.asarray(encoder.encode(list(row))[[row[text] for text in texts]], np.float32)


def remembering(toolkit: Toolkit, name: str, known: Mapping[str, Vectors]) -> Toolkit:
    """The table is quicker to run again than to look up."""
    if toolkit.sentences and toolkit.sentences.name == name:
        return replace(toolkit, sentences=_Remembering(toolkit.sentences, known))
    if toolkit.encoder.name == name != WordLlama.name:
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
