"""Texts to unit vectors, by the default table or by any LangChain `Embeddings`."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings

from twopass.cache import Cache, digest
from twopass.errors import InputError
from twopass.similarity.wordllama import Vectors, WordLlamaEmbeddings, unit

Embedder = Callable[[Sequence[str]], Vectors]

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


def embedder_for(embeddings: Embeddings | None, cache_path: Path | None = None) -> Embedder:
    """The default is never cached: it computes a vector faster than a cache could store one."""
    if embeddings is None or isinstance(embeddings, WordLlamaEmbeddings):
        return WordLlamaEmbeddings().encode
    identity = _identity(embeddings)
    store = Cache(cache_path) if cache_path and identity else None

    def embed(texts: Sequence[str]) -> Vectors:
        wanted = list(dict.fromkeys(text for text in (*_UNRELATED, *texts) if text))
        known: dict[str, Vectors] = {}
        for start in range(0, len(wanted), _TEXTS_A_REQUEST):
            known |= _vectors(wanted[start : start + _TEXTS_A_REQUEST], embeddings, identity, store)
        background = np.mean([known[text] for text in _UNRELATED], axis=0)
        known[""] = background
        return unit(np.stack([known[text] for text in texts]) - background)

    return embed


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


def _identity(embeddings: Embeddings) -> str | None:
    """None for an object that does not name its model: two such could not be told apart in a cache."""
    traits = {name: getattr(embeddings, name, None) for name in _IDENTIFYING}
    is_named = any(isinstance(traits[name], str) for name in ("model", "model_name", "model_id"))
    return digest(type(embeddings).__name__, traits) if is_named else None


def _vectors(texts: list[str], embeddings: Embeddings, identity: str | None, store: Cache | None) -> dict[str, Vectors]:
    keys = {text: digest(identity, text) for text in texts}
    stored = store.get(keys.values()) if store else {}
    vectors = {text: np.frombuffer(stored[key], np.float32) for text, key in keys.items() if key in stored}
    if missing := [text for text in texts if text not in vectors]:
        fresh = dict(zip(missing, unit(np.array(embeddings.embed_documents(missing), np.float32)), strict=True))
        if store:
            store.put({keys[text]: vector.tobytes() for text, vector in fresh.items()})
        vectors |= fresh
    return vectors
