"""`Chat` for LangChain's chat models, and the OpenAI-compatible model that a name stands for."""

import os
import sys
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from twopass.cache import digest
from twopass.chat.protocol import Reply, Request
from twopass.chat.threads import in_thread
from twopass.errors import InputError
from twopass.models.settings import Settings


class LangChainChat:
    def __init__(self, model: BaseChatModel, **arguments: Any) -> None:
        self.name = str(getattr(model, "model_name", None) or getattr(model, "model", None) or type(model).__name__)
        self._model = model
        self._arguments = arguments
        self.secrets = [value.get_secret_value() for value in vars(model).values() if isinstance(value, SecretStr)]
        address = getattr(model, "openai_api_base", None) or getattr(model, "base_url", None)
        if isinstance(address, str):
            self.secrets.append(urlsplit(address).password or "")
        self.identity = digest(type(model).__name__, self.name, address, model._identifying_params)

    async def complete(self, request: Request) -> Reply:
        messages = [(message.role, message.content) for message in request.messages]
        arguments = {**self._arguments, **self._schema_argument(request)}
        # The blocking client works under any event loop. The async one is tied to the first loop that used it.
        message = await in_thread(partial(self._model.invoke, messages, **arguments))
        usage = message.usage_metadata
        return Reply(
            text=message.text,
            finish_reason=message.response_metadata.get("finish_reason"),
            input_tokens=usage["input_tokens"] if usage else None,
            output_tokens=usage["output_tokens"] if usage else None,
        )

    def _schema_argument(self, request: Request) -> dict[str, Any]:
        """Send the schema in `extra_body`: every other route raises on a cut reply and loses its good rows."""
        openai = sys.modules.get("langchain_openai.chat_models.base")
        if not (request.schema and openai and isinstance(self._model, openai.BaseChatOpenAI)):
            return {}
        if self._model._use_responses_api(self._model._default_params):
            return {}
        schema = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": request.schema}}
        return {"extra_body": {**(self._model.extra_body or {}), "response_format": schema}}


def named_chat(name: str, settings: Settings) -> LangChainChat:
    import openai
    from langchain_openai import ChatOpenAI

    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    cap: dict[str, Any] = {"max_completion_tokens": settings.max_output_tokens}
    headers: dict[str, Any] = {}
    if settings.base_url:
        # Ollama ignores max_completion_tokens, and no other host may learn of the user's OpenAI account.
        cap = {"extra_body": {"max_tokens": settings.max_output_tokens}} if settings.max_output_tokens else {}
        withheld = ["OpenAI-Organization", "OpenAI-Project", *([] if key else ["Authorization"])]
        headers = {"extra_headers": dict.fromkeys(withheld, openai.omit)}
    elif not (key := key or os.environ.get("OPENAI_API_KEY", "").strip()):
        raise InputError(f"the model {name!r} needs a key: set OPENAI_API_KEY or TWOPASS_API_KEY, or give a base URL")
    model = ChatOpenAI(
        model=name,
        base_url=settings.base_url,
        api_key=SecretStr(key or "no-key-is-sent"),
        temperature=settings.temperature,
        reasoning_effort=settings.reasoning_effort,
        timeout=settings.timeout + 1,  # per read; closes the connection that the whole-call timeout gave up on
        max_retries=0,
        use_responses_api=False,
        disable_streaming=True,
        **cap,
    )
    return LangChainChat(model, **headers)
