"""Turns what a caller names (settings, a model, embeddings) into a graph's `Setup`."""

from collections.abc import Callable
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel

from twopass.chat.langchain import LangChainChat, named_chat
from twopass.chat.protocol import Chat
from twopass.errors import InputError
from twopass.graph.runs import Setup
from twopass.judges.prompts import Prompts
from twopass.judges.protocol import Judge
from twopass.models.settings import Settings
from twopass.similarity.embedder import sentence_transformer
from twopass.similarity.likeness import Likeness
from twopass.similarity.weights import Weights

Model = str | BaseChatModel | Chat


def set_up(
    settings: Settings | None = None,
    model: Model | None = None,
    embeddings: Embeddings | None = None,
    judge: Judge | Callable[[Likeness], Judge] | None = None,
    weights: Weights | None = None,
    **changes: Any,
) -> Setup:
    if isinstance(model, str):
        changes["model"] = model
    settings = Settings.of(settings, **changes)
    if judge and model:
        raise InputError("give a model or a judge, not both")
    chat = None if judge else _chat_for(settings.model if model is None else model, settings)
    if chat:
        Prompts(settings)  # a faulty prompt file is bad input, to be refused before any work
    elif not judge:
        _refuse_model_settings(settings)
    if embeddings is None and settings.embedding_model:
        embeddings = sentence_transformer(settings.embedding_model)
    return Setup(settings, chat, judge, embeddings, weights)


def _chat_for(model: object, settings: Settings) -> Chat | None:
    if model is None:
        return None
    if isinstance(model, str) and model.strip():
        return named_chat(model, settings)
    if isinstance(model, BaseChatModel):
        return LangChainChat(model)
    if isinstance(model, Chat):
        return model
    raise InputError(f"model must be a name, a LangChain chat model or a twopass Chat, not {type(model).__name__}")


def _refuse_model_settings(settings: Settings) -> None:
    """The local judge would ignore these, and the user would believe that a model had answered."""
    for name in ("base_url", "strategy", "criteria", "prompts_dir"):
        if getattr(settings, name) != Settings.model_fields[name].default:
            raise InputError(f"{name} needs a model: name one with --model, or model= in Python")
