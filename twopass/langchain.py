"""`deduplicate` as LangChain parts: a document compressor and transformer, an agent's tool, and a graph's node.

Each takes the `model`, `judge`, `embeddings`, `executor` and `settings` of `deduplicate`, and any field of `Settings`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, BaseDocumentTransformer, Document
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.runnables.config import ensure_config, var_child_runnable_config
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, PrivateAttr

from twopass.api import adeduplicate, deduplicate
from twopass.errors import InputError
from twopass.intake.documents import METADATA, PAGE_CONTENT
from twopass.intake.fields import canonical, field_named, limits_present
from twopass.intake.values import text_in, value_at
from twopass.log import logger
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.runtime import set_up
from twopass.tool import DESCRIPTION, Context, Items, ToolResult

Records = dict[int, dict[str, Any]]
"""What is read of each document, by its place."""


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
        compared = self._compared(documents := list(documents))
        with _reporting_to(callbacks):
            result = deduplicate(compared.values(), query, **self._arguments_on(compared))
        return _surviving(documents, compared, result)

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        compared = self._compared(documents := list(documents))
        with _reporting_to(callbacks):
            result = await adeduplicate(compared.values(), query, **self._arguments_on(compared))
        return _surviving(documents, compared, result)

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        return self.compress_documents(documents, "")

    async def atransform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        return await self.acompress_documents(documents, "")

    def _compared(self, documents: Sequence[Document]) -> Records:
        """Leave out the blank pages, and the metadata that no setting names, which may be images or vectors."""
        own: Settings = self._arguments["settings"]
        named = (own.id_field, own.weight_field, own.category_field, *own.text_fields, *own.within, *own.near)
        paths = [f"{canonical(name)}." for name in named if name]

        def is_named(key: object) -> bool:
            return any(path == "metadata." or path.startswith(canonical(f"metadata.{key}.")) for path in paths)

        def read(document: Document) -> dict[str, Any]:
            metadata = {key: value for key, value in document.metadata.items() if is_named(key)}
            return dict(document) | {"type": "Document", METADATA: metadata}

        records = list(map(read, documents))
        texts = [field_named(name, records, "text field") for name in own.text_fields if records] or [PAGE_CONTENT]
        return {
            place: each for place, each in enumerate(records) if any(text_in(value_at(each, name)) for name in texts)
        }

    def _arguments_on(self, records: Records) -> dict[str, Any]:
        """Allow for a query whose hits all lack a field of `within` or `near`."""
        return self._arguments | limits_present(self._arguments["settings"], [*records.values()])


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


def _surviving(documents: list[Document], compared: Records, result: Result) -> list[Document]:
    """Pick the survivors, and with them the blank pages, which had nothing to compare."""
    _report_status(result)
    gone = {place for place, decision in zip(compared, result.decisions, strict=True) if not decision.survives}
    return [document for place, document in enumerate(documents) if place not in gone]


@contextmanager
def _reporting_to(callbacks: Callbacks) -> Iterator[None]:
    """Let a retriever's handlers see the model's calls, as a parent graph's do."""
    token = var_child_runnable_config.set(ensure_config({"callbacks": callbacks}))
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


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
