"""One request to a LlamaIndex model, with the reply's schema in the way that its class takes one."""

from collections.abc import Mapping
from typing import Any

from twopass.chat import Reply, Request
from twopass.chat.failures import classify
from twopass.chat.protocol import Refused


def ask(llm: Any, request: Request, refusing: set[str]) -> Reply:
    """Send a request with its schema, or else without. `refusing` gathers the models that take no schema."""
    from llama_index.core.llms import ChatMessage  # PlanExe has it; twopass does not depend on it

    messages = [ChatMessage(role=message.role, content=message.content) for message in request.messages]
    name = llm.metadata.model_name
    arguments = _schema_arguments(llm, request.schema) if request.schema and name not in refusing else {}
    try:
        response = llm.chat(messages, **arguments)
    except Exception as error:
        if not arguments or (failure := classify(error)).kind != "rejected" or isinstance(failure, Refused):
            raise
        response = llm.chat(messages)
        refusing.add(name)
    raw = response.raw
    usage, (choice, *_) = _part(raw, "usage") or response.additional_kwargs, _part(raw, "choices") or [None]
    return Reply(
        text=response.message.content or "",
        finish_reason=_part(choice, "finish_reason") or _part(raw, "done_reason") or _part(raw, "stop_reason"),
        input_tokens=_part(usage, "prompt_tokens") or _part(usage, "input_tokens"),
        output_tokens=_part(usage, "completion_tokens") or _part(usage, "output_tokens"),
        model=name,
    )


def _schema_arguments(llm: Any, schema: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that pass a schema. `as_structured_llm` would lose a whole reply to one bad row."""
    classes = {kind.__name__ for kind in type(llm).__mro__}
    if "Ollama" in classes:
        return {"format": schema}
    if classes & {"OpenAI", "LMStudio"}:
        return {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            }
        }
    return {}


def _part(value: Any, name: str) -> Any:
    """Read a key or an attribute, since some clients give dicts and some objects."""
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
