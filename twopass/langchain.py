"""`deduplicate` as LangChain parts: a document compressor and transformer, an agent's tool, and a graph's node.

Each takes the `model`, `judge`, `embeddings`, `executor` and `settings` of `deduplicate`, and any field of `Settings`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, BaseDocumentTransformer, Document
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, PrivateAttr

from twopass.api import adeduplicate, deduplicate
from twopass.errors import InputError
from twopass.log import logger
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.runtime import set_up
from twopass.tool import DESCRIPTION, Context, Items, ToolResult


class Deduplicator(BaseDocumentCompressor, BaseDocumentTransformer):
    """Drops the documents that repeat another, and returns the rest: the same objects, in the same order.

    A retriever's query is the context. Unless `allow_removal` is set, no document goes for being irrelevant to it.
    """

    _arguments: dict[str, Any] = PrivateAttr()

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._arguments = _arguments_for(settings, allow_removal=False, prioritize=False)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        documents = list(documents)
        return _surviving(documents, deduplicate(filter(_has_text, documents), query, **self._arguments))

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        documents = list(documents)
        return _surviving(documents, await adeduplicate(filter(_has_text, documents), query, **self._arguments))

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        return self.compress_documents(documents, "")

    async def atransform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        return await self.acompress_documents(documents, "")


class _ToolArguments(BaseModel, extra="forbid"):
    items: Items
    context: Context = ""


def dedup_tool(**settings: Any) -> BaseTool:
    """Make a tool with the arguments `items` and `context`. Bad ones go back to the agent as an error to correct."""
    arguments = _arguments_for(settings)

    def run(items: Items, context: Context = "") -> dict[str, Any]:
        with _as_tool_error():
            return ToolResult.of(deduplicate(items, context, **arguments)).model_dump(mode="json")

    async def arun(items: Items, context: Context = "") -> dict[str, Any]:
        with _as_tool_error():
            return ToolResult.of(await adeduplicate(items, context, **arguments)).model_dump(mode="json")

    return StructuredTool(
        name="deduplicate",
        description=DESCRIPTION,
        args_schema=_ToolArguments,
        func=run,
        coroutine=arun,
        handle_tool_error=True,
    )


def dedup_node(
    input_key: str, output_key: str, *, context_key: str | None = None, **settings: Any
) -> Runnable[Any, dict[str, list[Any]]]:
    """Make a node that reads a list from one key of a graph's state, and writes its survivors to another.

    They keep their order, unless `rank_by` is set. `context_key` names the key that holds the goal or question.
    """
    arguments = _arguments_for(settings, prioritize=False)

    def read(state: Any) -> tuple[Any, Any]:
        return _value_in(state, input_key), _value_in(state, context_key) if context_key else ""

    def update(result: Result) -> dict[str, list[Any]]:
        _report_status(result)
        return {output_key: result.top() if result.ranked_by else result.survivors}

    def run(state: Any) -> dict[str, list[Any]]:
        return update(deduplicate(*read(state), **arguments))

    async def arun(state: Any) -> dict[str, list[Any]]:
        return update(await adeduplicate(*read(state), **arguments))

    return RunnableLambda(run, arun, name=f"dedup_{input_key}")


def _arguments_for(given: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """Check a part's settings and read the `TWOPASS_` variables, both at once. `defaults` fill in what neither sets."""
    chosen = (given.get("settings") or Settings.of()).model_fields_set
    arguments = {name: value for name, value in defaults.items() if name not in chosen} | given
    return arguments | {"settings": set_up(**arguments).settings}


def _report_status(result: Result) -> None:
    """Raise for a failed run and warn of a degraded one, since a bare list of survivors shows neither."""
    if result.status == "failed":
        result.raise_for_status()
    if result.status == "degraded":
        logger().warning("degraded_run", problem=result.problem)


def _has_text(document: Document) -> bool:
    return bool(document.page_content.strip())


def _surviving(documents: list[Document], result: Result) -> list[Document]:
    """Pick the survivors, and with them the blank pages, which had nothing to compare."""
    _report_status(result)
    decisions = iter(result.decisions)
    return [each for each in documents if not _has_text(each) or next(decisions).survives]


def _value_in(state: Any, key: str) -> Any:
    try:
        return state[key] if isinstance(state, Mapping) else getattr(state, key)
    except (KeyError, AttributeError):
        raise InputError(f"the state has no {key!r}") from None


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ToolException(str(error)) from error
