"""A compiled graph that brings its own runtime context."""

from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from twopass.graph.storage import storable
from twopass.intake.intake import listed
from twopass.runtime import Context, Setup

_RECURSION_LIMIT = 1_000


class Graph(CompiledStateGraph[Any, Any, Any, Any]):
    """`invoke`, a parent graph and a server all enter through `stream` or `astream`.

    What they pass as a context is theirs, and chooses nothing here. Nor does their recursion limit apply: every loop
    has its own counter, and a parent's limit of 25 would throw paid answers away.
    """

    def __init__(self, *, setup: Setup, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.setup = setup

    def stream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> Iterator[Any]:
        return super().stream(**arguments | self._invocation(input, config))

    def astream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> AsyncIterator[Any]:
        return super().astream(**arguments | self._invocation(input, config))

    def _invocation(self, input: Any, config: RunnableConfig | None) -> dict[str, Any]:
        given = listed(input, self.setup.settings.text_fields) if isinstance(input, Mapping) else None
        is_stored = given and (self.checkpointer or "thread_id" in (config or {}).get("configurable", {}))
        return {
            "input": storable(given) if is_stored else given or input,
            "config": {**(config or {}), "recursion_limit": _RECURSION_LIMIT},
            "context": Context(self.setup, given),
        }
