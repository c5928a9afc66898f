"""The chat model that a name stands for."""

import math
import os
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from twopass.chat.langchain import Arguments, LangChainChat, LangChainModel
from twopass.chat.protocol import Corrected
from twopass.errors import InputError
from twopass.models.settings import Settings
from twopass.models.validation import explained

_ONLY_RESPONSES = re.compile(r"only supported in v1/responses|not a chat model")
_NO_MAX_TOKENS = re.compile(r"unsupported parameter\W+max_tokens|use\W+max_completion_tokens", re.IGNORECASE)


def named_chat(name: str, settings: Settings) -> LangChainChat:
    """Make the chat for `provider:model`. With a base URL the whole name goes there, as in qwen3:8b."""
    provider, _, rest = name.partition(":")
    if settings.base_url or provider not in _PROVIDERS:
        provider, rest = "openai", name
    if not rest.strip():
        raise InputError(f"{name!r} names no model: write {provider}:MODEL")
    if not find_spec(f"langchain_{provider}"):
        raise InputError(f"the model {name!r} needs an extra: install twopass[{provider.replace('_', '-')}]")
    chat = _OpenAIChat if provider == "openai" else LangChainChat
    try:
        with explained("setting"):
            return chat(_PROVIDERS[provider](rest, settings), settings)
    except Exception as error:  # each client rejects a setting or an address with an error of its own
        raise InputError(f"the model {name!r} cannot be used: {error}") from None


class _OpenAIChat(LangChainChat):
    """A model that twopass made for OpenAI's protocol. It uses the async client, so a cancelled request hangs up."""

    async def _invoke(self, model: LangChainModel, messages: Sequence[tuple[str, str]]) -> Any:
        try:
            return await model.ainvoke(messages)
        except Exception as error:
            if self._settings.base_url and _NO_MAX_TOKENS.search(str(error)):  # as Azure says of newer models
                self.model = self.model.bind(extra_body={"max_completion_tokens": self._settings.max_output_tokens})
            elif not self._settings.base_url and _ONLY_RESPONSES.search(str(error)):  # LangChain does not know it yet
                self.model = _openai(self.name, self._settings, use_responses_api=True)
            else:
                raise
            raise Corrected(f"the endpoint wants the request in another form ({error})") from None


def _openai(name: str, settings: Settings, use_responses_api: bool | None = None) -> LangChainModel:
    from langchain_openai import ChatOpenAI
    from openai import DefaultAsyncHttpxClient, omit

    key = _key_in(settings) if settings.base_url else _key_in(settings, "OPENAI_API_KEY")
    model = ChatOpenAI(
        base_url=settings.base_url,
        api_key=key or "no-key-is-sent",
        max_retries=0,
        use_responses_api=False if settings.base_url else use_responses_api,
        # An open connection is tied to its event loop, and the next run may have another. So none is kept, and none
        # is taken from the client that LangChain shares between models, unless it makes its own for a proxy.
        http_async_client=None if os.environ.get("OPENAI_PROXY") else DefaultAsyncHttpxClient(),
        default_headers={"Connection": "close"},
        **_parameters(name, settings, "" if settings.base_url else "max_completion_tokens"),
    )
    if not settings.base_url:  # The Responses API would keep the items on OpenAI's servers, unless told not to.
        return model.bind(store=False) if model._use_responses_api({}) else model
    # No other host may learn of the user's OpenAI account. Ollama needs `max_tokens`, which LangChain would rename.
    withheld = ["OpenAI-Organization", "OpenAI-Project", *([] if key else ["Authorization"])]
    body = {"max_tokens": settings.max_output_tokens} if settings.max_output_tokens else None
    return model.bind(extra_headers=dict.fromkeys(withheld, omit), extra_body=body)


def _anthropic(name: str, settings: Settings) -> LangChainModel:
    from langchain_anthropic import ChatAnthropic

    parameters = _parameters(name, settings, "max_tokens", thinking={"type": "disabled"})
    model = ChatAnthropic(api_key=_key_in(settings, "ANTHROPIC_API_KEY"), max_retries=0, **parameters)
    model._get_request_payload("?")  # This client checks what the model can take only when it builds a request.
    return model


def _google_genai(name: str, settings: Settings) -> LangChainModel:
    from langchain_google_genai import ChatGoogleGenerativeAI

    key = _key_in(settings, "GOOGLE_API_KEY", "GEMINI_API_KEY")
    parameters = _parameters(name, settings, "max_output_tokens", thinking_budget=0)
    return ChatGoogleGenerativeAI(api_key=key, max_retries=1, **parameters)  # It counts the first try as a retry.


def _ollama(name: str, settings: Settings) -> LangChainModel:
    from langchain_ollama import ChatOllama

    parameters = _parameters(name, settings, "num_predict", effort="reasoning", reasoning=False)
    waiting = {"timeout": settings.timeout + 0.1} if math.isfinite(settings.timeout) else {}
    return ChatOllama(client_kwargs=waiting, **parameters)


_PROVIDERS: dict[str, Callable[[str, Settings], LangChainModel]] = {
    "openai": _openai,
    "anthropic": _anthropic,
    "google_genai": _google_genai,
    "ollama": _ollama,
}


def _parameters(name: str, settings: Settings, cap: str, effort: str = "reasoning_effort", **off: Any) -> Arguments:
    """Return the settings that were given, under a client's names. `off` is its own way to say effort "none"."""
    chosen = {"temperature": settings.temperature, cap: settings.max_output_tokens, effort: settings.reasoning_effort}
    if off and settings.reasoning_effort == "none":
        chosen |= {effort: None, **off}
    given = {key: value for key, value in chosen.items() if key and value is not None}
    return {"model": name, "disable_streaming": True, **given}


def _key_in(settings: Settings, *variables: str) -> Any:
    """Return the key in the settings, or else in the provider's variables. Without variables none is needed."""
    keys = [settings.api_key.get_secret_value() if settings.api_key else "", *map(os.environ.get, variables)]
    key = next((key.strip() for key in keys if key and key.strip()), None)
    if variables and not key:
        raise InputError(f"it needs a key: set {variables[0]} or TWOPASS_API_KEY, or give a base URL")
    return key
