"""A pool's local models: the encoder whose vectors it keeps, and the reader for what is settled outside a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twopass.effort import Models
from twopass.errors import InputError
from twopass.evidence.documents import documents_of, whole_text
from twopass.evidence.encoders import Encoder
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.neural.catalogue import ENCODER, MINILM
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.evidence.toolkit import Toolkit
from twopass.evidence.vectors import Vectors
from twopass.evidence.wordllama import WordLlama
from twopass.intake.items import content_of
from twopass.models.content import Content
from twopass.models.settings import Preset
from twopass.pool.entries import Encoding, Entries, Header
from twopass.runtime import Setup

_SECONDS_TO_REACH_THE_HUB = 30
_REMEDY = "open it as it was made, or have every item encoded anew with reembed=True (--reembed)"


class LocalModels:
    def __init__(self, setup: Setup, name: str) -> None:
        """`name` is the pool's, for messages."""
        self._setup, self._name = setup, name
        self._toolkits: dict[Preset, Toolkit] = {}

    def choose_encoding(self) -> Encoding:
        """Choose the encoder that a run would use, or else the word table."""
        own = self._setup.encoder
        models = Models(self._setup.settings, own)
        effort = models.effort()
        name = (models.encoder(effort) or WordLlama).name
        return Encoding(effort=effort, encoder=name, signature=own.signature if own else None)

    def refuse_another(self, encoding: Encoding) -> None:
        """Raise if the caller's own embeddings are not those that made the pool's vectors."""
        own = self._setup.encoder
        if own and not (encoding.signature and np.allclose(own.signature, encoding.signature, atol=0.02)):
            raise InputError(f"{self._name} was made with another encoder, {encoding.encoder}; {_REMEDY}")

    def encode(self, contents: Sequence[Content], encoding: Encoding) -> Vectors:
        texts = list(map(whole_text, contents))
        row = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        return np.asarray(self._encoder(encoding).encode(list(row))[[row[text] for text in texts]], np.float32)

    def matcher(self, contents: Sequence[Content], header: Header, known: Mapping[str, Vectors]) -> Matcher:
        """Build the evidence that a run would have on these contents. `known` has vectors by text."""
        toolkit = self._toolkit(header.preset)
        rule = MergeRule(header.preset, self._setup.settings.min_score)
        ids = [content["id"] for content in contents]
        return Matcher(ids, documents_of(contents), remembering(toolkit, header.encoding.encoder, known), rule)

    def matcher_of(self, entries: Entries, header: Header, others: Sequence[Content] = ()) -> Matcher:
        """Build the evidence on these entries, under their own IDs, and on any other contents."""
        contents = [content_of(item, entry.record, header.fields) for item, entry in entries.items()]
        return self.matcher([*contents, *others], header, vectors_by_text(entries, header))

    def _toolkit(self, preset: Preset) -> Toolkit:
        if preset not in self._toolkits:
            models = Models(self._setup.settings.model_copy(update={"preset": preset}), self._setup.encoder)
            self._toolkits[preset] = models.toolkit(models.effort(), self._setup.compute)
        return self._toolkits[preset]

    def _encoder(self, encoding: Encoding) -> Encoder:
        self.refuse_another(encoding)
        if self._setup.encoder:
            return self._setup.encoder
        if encoding.signature:
            raise InputError(f"{self._name} was made with your own embeddings, {encoding.encoder}; {_REMEDY}")
        folder = self._setup.settings.models_dir
        if model := next((model for model in (ENCODER, MINILM) if model.name == encoding.encoder), None):
            return SentenceEncoder(model, folder_of(model, folder, _SECONDS_TO_REACH_THE_HUB), self._setup.compute)
        return WordLlama(folder)


def vectors_by_text(entries: Entries, header: Header) -> dict[str, Vectors]:
    return {
        whole_text(content_of(item, entry.record, header.fields)): np.frombuffer(entry.vector, np.float32)
        for item, entry in entries.items()
    }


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
