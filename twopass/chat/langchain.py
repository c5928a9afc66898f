"""`Chat` for LangChain's chat models, bare or wrapped."""

import asyncio
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any
from urllib.parse import SplitResult, urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from pydantic import SecretStr

from twopass.cache import digest
from twopass.chat.protocol import Reply, Request
from twopass.chat.threads import in_thread
from twopass.models.settings import Settings

LangChainModel = Runnable[Any, Any]
Arguments = dict[str, Any]

_OPENAI = "langchain_openai.chat_models.base", "BaseChatOpenAI"
_ANTHROPIC = "langchain_anthropic", "ChatAnthropic"
_GEMINI = "langchain_google_genai", "ChatGoogleGenerativeAI"
_OLLAMA = "langchain_ollama", "ChatOllama"
_REFUSALS = {"refusal", "content_filter", "safety", "prohibited_content", "blocklist", "spii", "recitation", "language"}
_ADDRESSES = (
    "root_client.base_url",  # OpenAI and Azure
    "client._client.base_url",  # OpenAI with a client that the user made
    "_client.base_url",  # Anthropic
    "_client._client.base_url",  # Ollama
    "client._api_client._http_options.base_url",  # Gemini
    "base_url",  # most others
)


class LangChainChat:
    """Calls a LangChain model through its blocking client, since the async one is tied to the first loop that used it.

    A blocking request cannot be cancelled. One that timed out keeps its place among `concurrency` until it has ended.
    """

    def __init__(self, model: LangChainModel, settings: Settings) -> None:
        self.model, self._settings = model, settings
        inner = list(chat_models_in(model))
        self.name = _name_of(inner[0][0])
        self.secrets = [secret for each, _ in inner for secret in _secrets_of(each)]
        identities = [_identity_of(each, bound) for each, bound in inner]
        self.identity = digest(*identities) if len(identities) > 1 else identities[0]
        self._open: set[asyncio.Task[Any]] = set()
        self._abandoned: set[asyncio.Task[Any]] = set()

    async def complete(self, request: Request) -> Reply:
        messages = [(message.role, message.content) for message in request.messages]
        model = _rebound(self.model, {}, partial(self._arguments_for, request.schema))
        return _reply_of(await self._invoke(model, messages))

    async def _invoke(self, model: LangChainModel, messages: Sequence[tuple[str, str]]) -> Any:
        while self._abandoned and len(self._open) >= self._settings.concurrency:
            await asyncio.sleep(0.05)
        self._open.add(request := asyncio.ensure_future(in_thread(partial(model.invoke, messages))))
        request.add_done_callback(self._open.discard)
        try:
            return await asyncio.shield(request)
        finally:
            if not request.done():
                self._abandoned.add(request)
                request.add_done_callback(self._abandoned.discard)

    def _arguments_for(self, schema: Arguments | None, model: BaseChatModel, bound: Arguments) -> Arguments:
        can_hang_up = math.isfinite(self._settings.timeout) and _is(model, _OPENAI, _ANTHROPIC, _GEMINI)
        timeout = {"timeout": self._settings.timeout + 0.1} if can_hang_up else {}
        return timeout | bound | (_schema_arguments(schema, model, bound) if schema else {})


def chat_models_in(model: object, bound: Mapping[str, Any] = {}) -> Iterator[tuple[BaseChatModel, Arguments]]:
    """Yield the models that `bind`, `with_retry` and `with_fallbacks` wrap, each with the arguments bound to it."""
    if isinstance(model, BaseChatModel):
        yield model, dict(bound)
    elif isinstance(model, RunnableBindingBase):
        yield from chat_models_in(model.bound, {**model.kwargs, **bound})
    elif isinstance(model, RunnableWithFallbacks):
        yield from (found for each in model.runnables for found in chat_models_in(each, bound))


def _rebound(
    model: LangChainModel, bound: Arguments, arguments_for: Callable[[BaseChatModel, Arguments], Arguments]
) -> LangChainModel:
    """Rebuild the wrappers with arguments bound to each model alone, as a fallback may be another provider's."""
    if isinstance(model, RunnableBindingBase):
        inner = _rebound(model.bound, {**model.kwargs, **bound}, arguments_for)
        return model.model_copy(update={"bound": inner, "kwargs": {}})
    if isinstance(model, RunnableWithFallbacks):
        first, *fallbacks = (_rebound(each, bound, arguments_for) for each in model.runnables)
        return model.model_copy(update={"runnable": first, "fallbacks": fallbacks})
    return model.bind(**arguments_for(model, bound) if isinstance(model, BaseChatModel) else bound)


def _schema_arguments(schema: Arguments, model: Any, bound: Arguments) -> Arguments:
    """Ask for the schema in the provider's own way. `with_structured_output` would lose a cut reply's good rows."""

    def with_format(name: str, **added: Any) -> Arguments:
        return {name: {**(bound.get(name) or getattr(model, name, None) or model.model_kwargs.get(name, {})), **added}}

    named = {"name": "answer", "strict": True, "schema": schema}
    if _is(model, _OPENAI) and model._use_responses_api(model._default_params | bound):
        return with_format("text", format={"type": "json_schema", **named})
    if _is(model, _OPENAI):
        return with_format("extra_body", response_format={"type": "json_schema", "json_schema": named})
    if _is(model, _ANTHROPIC):
        return with_format("output_config", format={"type": "json_schema", "schema": schema})
    if _is(model, _GEMINI):
        return {"response_mime_type": "application/json", "response_json_schema": schema}
    return {"format": schema} if _is(model, _OLLAMA) else {}


def _is(model: object, *kinds: tuple[str, str]) -> bool:
    """Test a model's class without importing its package, which is slow to load and may be absent."""
    return any(isinstance(model, getattr(sys.modules.get(module), name, ())) for module, name in kinds)


def _reply_of(message: AIMessage) -> Reply:
    metadata, usage = message.response_metadata, message.usage_metadata
    reasons = (metadata.get(key) for key in ("finish_reason", "stop_reason", "done_reason"))
    reason = (metadata.get("incomplete_details") or {}).get("reason") or next(filter(None, reasons), None)
    return Reply(
        text=message.text,
        finish_reason=reason,
        input_tokens=usage["input_tokens"] if usage else None,
        output_tokens=usage["output_tokens"] if usage else None,
        refusal=_refusal_in(message, reason),
    )


def _refusal_in(message: AIMessage, finish_reason: str | None) -> str | None:
    metadata = message.response_metadata
    blocks = [block for block in message.content if isinstance(block, dict)]
    stated = (part.get("refusal") for part in (message.additional_kwargs, *blocks))
    if text := next(filter(None, stated), None):
        return str(text)
    if str(finish_reason).lower() in _REFUSALS:
        words = (metadata.get("stop_details") or {}).get("explanation") or message.text
        return f"{finish_reason}: {words}" if words else finish_reason
    blocked = (metadata.get("prompt_feedback") or {}).get("block_reason")
    return f"the prompt was blocked ({getattr(blocked, 'name', blocked)})" if blocked else None


def _name_of(model: BaseChatModel) -> str:
    return str(getattr(model, "model_name", None) or getattr(model, "model", None) or type(model).__name__)


def _addresses_of(model: BaseChatModel) -> Iterator[SplitResult]:
    """Yield the endpoint as the model's client resolved it, be that from an argument, a variable or a default."""
    for path in _ADDRESSES:
        with suppress(AttributeError):
            yield urlsplit(str(attrgetter(path)(model)))


def _secrets_of(model: BaseChatModel) -> list[str]:
    keys = [value.get_secret_value() for value in vars(model).values() if isinstance(value, SecretStr)]
    return [*keys, *(address.password or "" for address in _addresses_of(model))]


def _identity_of(model: BaseChatModel, bound: Arguments) -> str:
    """Digest what decides a model's answers: its parameters or, if it names none as ChatOllama, its plain settings."""
    settings = {name: value for name, value in vars(model).items() if name not in ("base_url", "client_kwargs")}
    plain = {name: value for name, value in settings.items() if isinstance(value, str | int | float | list | dict)}
    addresses = [address.geturl().replace(f":{address.password}@", "@") for address in _addresses_of(model)]
    return digest(type(model).__name__, _name_of(model), addresses, dict(model._identifying_params or plain) | bound)
