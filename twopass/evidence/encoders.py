"""Encoders turn texts into unit vectors. This one wraps any LangChain `Embeddings`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from twopass.cache import Cache, digest
from twopass.errors import InputError
from twopass.evidence.vectors import Vectors, unit
from twopass.grouping import parts

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_TEXTS_A_REQUEST = 512
_IDENTIFYING = ("model", "model_name", "model_id", "dimensions", "base_url", "openai_api_base", "encode_kwargs")

# Some models put all text in a narrow cone. What these unrelated texts share is that cone, and is subtracted.
_UNRELATED = (
    "Repaint the lighthouse before winter",
    "Interest rates stayed flat last quarter",
    "The parser skips empty lines",
    "Bees prefer blue flowers",
    "Offer legal advice to tenants",
    "A violin has four strings",
    "Vaccinate the herd in spring",
    "The striker missed a penalty",
    "Simmer the lentils with cumin",
    "Granite forms deep underground",
    "Translate the museum guide",
    "Voters distrust long manifestos",
    "Shorten the airport taxi queue",
    "Comets have icy cores",
    "Her novel ends at a wedding",
    "Recycle old phone batteries",
)


class Encoder(Protocol):
    @property
    def name(self) -> str: ...

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, and zeros for an empty one."""


class LangChainEncoder:
    def __init__(self, embeddings: Embeddings, cache_path: Path | None = None) -> None:
        self._embeddings, self._identity = embeddings, _identity(embeddings)
        self._cache = Cache(cache_path) if cache_path and self._identity else None
        self.name = _model_name(embeddings) or type(embeddings).__name__

    @cached_property
    def signature(self) -> list[float]:
        """A few numbers that are about the same only for the same model."""
        chance = np.random.default_rng(int(self._identity or "0", 16))
        return [float(direction @ self._background) for direction in chance.normal(size=(8, len(self._background)))]

    def encode(self, texts: Sequence[str]) -> Vectors:
        wanted = list(dict.fromkeys(filter(None, texts)))
        known = {"": self._background}
        for part in parts(wanted, _TEXTS_A_REQUEST):
            known |= self._vectors(part)
        return unit(np.stack([known[text] for text in texts]) - self._background)

    @cached_property
    def _background(self) -> Vectors:
        return np.asarray(np.mean(list(self._vectors(_UNRELATED).values()), axis=0))

    def _vectors(self, texts: Sequence[str]) -> dict[str, Vectors]:
        keys = {text: digest(self._identity, text) for text in texts}
        known = self._cache.get(keys.values(), _stored_vector) if self._cache else {}
        if missing := [text for text in texts if keys[text] not in known]:
            fresh = unit(np.array(self._embeddings.embed_documents(missing), np.float32))
            known |= zip(map(keys.__getitem__, missing), fresh, strict=True)
            if self._cache:
                self._cache.put({keys[text]: known[keys[text]].tobytes() for text in missing})
        return {text: known[key] for text, key in keys.items()}


@cache
def sentence_transformer(name: str) -> Embeddings:
    try:
        from langchain_huggingface import HuggingFaceEmbeddings

        embeddings: Embeddings = HuggingFaceEmbeddings(model_name=name)
    except ImportError:
        raise InputError("embedding_model needs twopass's 'sentence-transformers' extra") from None
    except OSError as error:
        raise InputError(f"cannot load the embedding model {name!r}: {str(error).splitlines()[0]}") from None
    return embeddings


def _model_name(embeddings: Embeddings) -> str | None:
    names = (getattr(embeddings, attribute, None) for attribute in ("model", "model_name", "model_id"))
    return next((name for name in names if isinstance(name, str)), None)


def _identity(embeddings: Embeddings) -> str | None:
    """None for an object that does not name its model: two such could not be told apart in a cache."""
    traits = {name: getattr(embeddings, name, None) for name in _IDENTIFYING}
    return digest(type(embeddings).__name__, traits) if _model_name(embeddings) else None


def _stored_vector(stored: bytes) -> Vectors:
    if not np.isclose(np.linalg.norm(vector := np.frombuffer(stored, np.float32)), 1, rtol=1e-5):
        raise ValueError("not a whole unit vector")
    return vector
