"""The chat model that a name stands for."""

import math
import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from pydantic import SecretStr

from twopass.chat.langchain import LangChainChat, Model
from twopass.chat.protocol import Corrected
from twopass.errors import InputError
from twopass.models.settings import Settings


def named_chat(name: str, settings: Settings) -> LangChainChat:
    """Make the chat for `provider:model`. With a base URL the whole name goes there, as in qwen3:8b."""
    if settings.base_url:
        return _CompatibleChat(name, settings)
    provider, _, rest = name.partition(":")
    if provider not in _PROVIDERS:
        provider, rest = "openai", name
    if not rest.strip():
        raise InputError(f"{name!r} names no model: write {provider}:MODEL")
    if not find_spec(f"langchain_{provider}"):
        raise InputError(f"the model {name!r} needs an extra: install twopass[{provider.replace('_', '-')}]")
    chat = _OpenAIChat if provider == "openai" else LangChainChat
    return chat(_PROVIDERS[provider](rest, settings), settings)


class _OpenAIChat(LangChainChat):
    """A model that twopass made for OpenAI's protocol. It uses the async client, so a cancelled request hangs up."""

    async def _invoke(self, model: Model, messages: Sequence[tuple[str, str]]) -> Any:
        return await model.ainvoke(messages)


class _CompatibleChat(_OpenAIChat):
    """A model at a base URL. It sends `max_tokens`, which Ollama needs, until an endpoint such as Azure refuses it."""

    def __init__(self, name: str, settings: Settings) -> None:
        import openai

        self._cap = settings.max_output_tokens
        key, body = _given_key(settings), {"max_tokens": self._cap} if self._cap else None
        super().__init__(_chat_openai(name, key or "no-key-is-sent", settings, extra_body=body), settings)
        # No other host may learn of the user's OpenAI account.
        withheld = ["OpenAI-Organization", "OpenAI-Project", *([] if key else ["Authorization"])]
        self.model = self.model.bind(extra_headers=dict.fromkeys(withheld, openai.omit))

    async def _invoke(self, model: Model, messages: Sequence[tuple[str, str]]) -> Any:
        try:
            return await super()._invoke(model, messages)
        except Exception as error:
            if not (self._cap and "unsupported" in str(error).lower() and "max_tokens" in str(error)):
                raise
            self.model = self.model.bind(extra_body={"max_completion_tokens": self._cap})
            raise Corrected(f"the endpoint wants max_completion_tokens ({error})") from None


def _openai(name: str, settings: Settings) -> Model:
    key = _key_for(name, settings, "OPENAI_API_KEY")
    return _chat_openai(name, key, settings, max_completion_tokens=settings.max_output_tokens)


def _chat_openai(name: str, key: str, settings: Settings, **cap: Any) -> Model:
    from langchain_openai import ChatOpenAI
    from openai import DefaultAsyncHttpxClient

    return ChatOpenAI(
        model=name,
        base_url=settings.base_url,
        api_key=SecretStr(key),
        temperature=settings.temperature,
        reasoning_effort=settings.reasoning_effort,
        max_retries=0,
        use_responses_api=False,
        disable_streaming=True,
        # An open connection is tied to its event loop, and the next run may have another. So none is kept, and none
        # is taken from the client that LangChain shares between models, unless it makes its own for a proxy.
        http_async_client=None if os.environ.get("OPENAI_PROXY") else DefaultAsyncHttpxClient(),
        default_headers={"Connection": "close"},
        **cap,
    )


def _anthropic(name: str, settings: Settings) -> Model:
    from langchain_anthropic import ChatAnthropic

    key = _key_for(name, settings, "ANTHROPIC_API_KEY")
    return ChatAnthropic(model=name, api_key=key, max_retries=0, **_parameters(settings, "max_tokens"))


def _google_genai(name: str, settings: Settings) -> Model:
    from langchain_google_genai import ChatGoogleGenerativeAI

    key = _key_for(name, settings, "GOOGLE_API_KEY", "GEMINI_API_KEY")
    # This client counts the first try as a retry.
    return ChatGoogleGenerativeAI(model=name, api_key=key, max_retries=1, **_parameters(settings, "max_output_tokens"))


def _ollama(name: str, settings: Settings) -> Model:
    from langchain_ollama import ChatOllama

    parameters = _parameters(settings, "num_predict")
    effort = parameters.pop("reasoning_effort", None)
    waiting = {"timeout": settings.timeout + 0.1} if math.isfinite(settings.timeout) else {}
    return ChatOllama(model=name, client_kwargs=waiting, reasoning=False if effort == "none" else effort, **parameters)


_PROVIDERS: dict[str, Callable[[str, Settings], Model]] = {
    "openai": _openai,
    "anthropic": _anthropic,
    "google_genai": _google_genai,
    "ollama": _ollama,
}


def _parameters(settings: Settings, cap: str) -> dict[str, Any]:
    chosen = settings.model_dump(include={"temperature", "reasoning_effort", "max_output_tokens"}, exclude_none=True)
    renamed = {cap if name == "max_output_tokens" else name: value for name, value in chosen.items()}
    return {"disable_streaming": True, **renamed}


def _given_key(settings: Settings) -> str:
    return settings.api_key.get_secret_value().strip() if settings.api_key else ""


def _key_for(name: str, settings: Settings, *variables: str) -> str:
    keys = (_given_key(settings), *(os.environ.get(variable, "").strip() for variable in variables))
    if key := next(filter(None, keys), None):
        return key
    raise InputError(f"the model {name!r} needs a key: set {variables[0]} or TWOPASS_API_KEY, or give a base URL")
