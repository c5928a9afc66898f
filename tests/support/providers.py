"""What each provider's endpoint takes and sends, for `FakeEndpoint`."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.scripted import agreeable
from tests.support.server import Response, completion


@dataclass(frozen=True)
class Provider:
    name: str
    address_variable: str
    key_variable: str | None
    prompt_in: Callable
    schema_in: Callable
    cap_in: Callable
    reply: Callable
    """From a text and a reason to stop."""
    stop: str
    cut: str
    model: str = "fake"

    def answer(self, request, reason=None):
        return self.reply(agreeable(self.prompt_in(request.body)), reason or self.stop)


def openai_response(text, reason, kind="output_text"):
    part = {"type": kind, "refusal": text} if kind == "refusal" else {"type": kind, "text": text, "annotations": []}
    thought = {"type": "reasoning", "id": "0", "summary": []}
    output = [thought, {"type": "message", "id": "1", "role": "assistant", "content": [part]}]
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    body = {"id": "1", "object": "response", "created_at": 0, "model": "fake", "output": output, "usage": usage}
    cut = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return Response(body | ({"status": "completed"} if reason == "stop" else cut))


def anthropic_message(text, reason):
    content, usage = [{"type": "text", "text": text}], {"input_tokens": 11, "output_tokens": 7}
    body = {"id": "1", "type": "message", "role": "assistant", "model": "fake", "content": content, "usage": usage}
    return Response(body | {"stop_reason": reason})


def gemini_content(text, reason):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}
    usage = {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18}
    return Response({"candidates": [candidate], "usageMetadata": usage})


def ollama_line(text, reason, prompt_tokens=11):
    body = {"model": "fake", "message": {"role": "assistant", "content": text}, "done": True, "done_reason": reason}
    return Response(json.dumps(body | {"prompt_eval_count": prompt_tokens, "eval_count": 7}).encode() + b"\n")


def last_message(body):
    return body["messages"][-1]["content"]


OPENAI = Provider(
    "openai",
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    last_message,
    lambda body: body["response_format"]["json_schema"]["schema"],
    lambda body: body["max_completion_tokens"],
    lambda text, reason: completion(text, reason, prompt_tokens=11),
    "stop",
    "length",
)
RESPONSES = Provider(
    "openai",
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    lambda body: body["input"][-1]["content"],
    lambda body: body["text"]["format"]["schema"],
    lambda body: body["max_output_tokens"],
    openai_response,
    "stop",
    "max_output_tokens",
    model="gpt-5-codex",
)
ANTHROPIC = Provider(
    "anthropic",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_API_KEY",
    last_message,
    lambda body: body["output_config"]["format"]["schema"],
    lambda body: body["max_tokens"],
    anthropic_message,
    "end_turn",
    "max_tokens",
)
GEMINI = Provider(
    "google_genai",
    "GOOGLE_GEMINI_BASE_URL",
    "GOOGLE_API_KEY",
    lambda body: body["contents"][-1]["parts"][0]["text"],
    lambda body: body["generationConfig"]["responseJsonSchema"],
    lambda body: body["generationConfig"]["maxOutputTokens"],
    gemini_content,
    "STOP",
    "MAX_TOKENS",
)
OLLAMA = Provider(
    "ollama",
    "OLLAMA_HOST",
    None,
    last_message,
    lambda body: body["format"],
    lambda body: body["options"]["num_predict"],
    ollama_line,
    "stop",
    "length",
)
PROVIDERS = [OPENAI, RESPONSES, ANTHROPIC, GEMINI, OLLAMA]
