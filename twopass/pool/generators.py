"""Calls the generator that fills a pool, and reads its reply."""

import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from langchain_core.messages import BaseMessage
from langchain_core.prompts import BasePromptTemplate
from langchain_core.runnables import Runnable
from pydantic import BaseModel

from twopass.files.items import items_in_text
from twopass.intake.items import as_list, contents_of
from twopass.models.content import text_of
from twopass.models.plain import plain
from twopass.result import Result

Generate = Callable[[list[Any]], Any] | Runnable[Any, Any]

_PROMPT = "{context}\n\nList ten more ideas, one a line, that differ from these:\n{held}"


def ask(generate: Generate, whole: Result, context: str) -> Any:
    """Call the generator with the survivors. A prompt or a model gets them as text, with the context."""
    if not isinstance(generate, Runnable):
        return generate(whole.survivors)
    first, contents = getattr(generate, "first", generate), contents_of(whole)
    held = "\n".join(f"- {' '.join(text_of(contents[d.id]).split())}" for d in whole.decisions if d.survives)
    if isinstance(first, BasePromptTemplate):
        others = [name for name in first.input_variables if name != "context"]
        return generate.ainvoke({others[0] if len(others) == 1 else "held": held, "context": context})
    is_model = isinstance(getattr(first, "bound", first), BaseLanguageModel)
    return generate.ainvoke(_PROMPT.format(context=context, held=held).strip() if is_model else whole.survivors)


async def items_in(reply: Any | Awaitable[Any]) -> list[Any]:
    """Await the reply if need be. A text, a message or structured output is read as a pasted file would be."""
    reply = await reply if inspect.isawaitable(reply) else reply
    if isinstance(reply, BaseMessage):
        reply = str(reply.text)
    elif isinstance(reply, Mapping | BaseModel):
        reply = json.dumps(plain(reply))
    if not isinstance(reply, str):
        return as_list(reply)
    return items_in_text(reply, "the reply") if reply.strip() else []
