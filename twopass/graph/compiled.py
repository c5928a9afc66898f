"""A compiled graph that brings its own runtime context, and migrates an old checkpoint when it opens one."""

import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing
from typing import Any

from anyio.from_thread import start_blocking_portal
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, merge_configs
from langgraph.channels import BinaryOperatorAggregate
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Overwrite

from twopass.graph.storage import storable
from twopass.intake.intake import listed
from twopass.migrations import migrate_checkpoint
from twopass.runtime import Context, Setup

_NO_LIMIT = 100_000


class Graph(CompiledStateGraph[Any, Any, Any, Any]):
    """A compiled graph that gives each invocation its own context, and migrates an old checkpoint first.

    `invoke`, a parent graph and a server all enter through `stream` or `astream`. What they pass as a context is
    ignored. So is their recursion limit: every loop has its own counter, and a parent's limit of 25 would throw paid
    answers away.
    """

    def __init__(self, *, setup: Setup, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.setup = setup

    @classmethod
    def of(cls, compiled: CompiledStateGraph[Any, Any, Any, Any], setup: Setup, checkpointer: Checkpointer) -> "Graph":
        # If workers filled the pool of threads, checkpoint writes would queue, and a kill would lose paid answers.
        attributes = vars(compiled.with_config(max_concurrency=_NO_LIMIT)) | {"checkpointer": checkpointer}
        return cls(setup=setup, **attributes)

    def stream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> Iterator[Any]:
        """Run in blocking code. The judge's coroutines get an event loop that lasts as long as this call."""
        saver, thread = self._thread(config)
        if saver and (migration := self._migration(saver.get_tuple(thread))):
            config = _continuing(config, self.update_state(thread, *migration))
        invocation = self._invocation(input, config)
        with start_blocking_portal() as invocation["context"].portal:
            yield from super().stream(**arguments | invocation)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **arguments: Any) -> AsyncIterator[Any]:
        saver, thread = self._thread(config)
        if saver and (migration := self._migration(await saver.aget_tuple(thread))):
            config = _continuing(config, await self.aupdate_state(thread, *migration))
        events: Any = super().astream(**arguments | self._invocation(input, config))
        async with aclosing(events):
            async for event in events:
                yield event

    def _invocation(self, input: Any, config: RunnableConfig | None) -> dict[str, Any]:
        """Return the input, config and context that LangGraph is given."""
        given = listed(input, self.setup.settings.text_fields) if isinstance(input, Mapping) else None
        is_stored = given and (self.checkpointer or "thread_id" in (config or {}).get("configurable", {}))
        return {
            "input": storable(given) if is_stored else given or input,
            "config": {**(config or {}), "recursion_limit": _NO_LIMIT},
            "context": Context(self.setup, given),
        }

    def _thread(self, config: RunnableConfig | None) -> tuple[BaseCheckpointSaver[Any] | None, RunnableConfig]:
        """Return the checkpointer that this call will use, its own or a parent graph's, and its thread's config."""
        chosen = dict(ensure_config(merge_configs(self.config, config))["configurable"])
        saver = chosen.get(CONFIG_KEY_CHECKPOINTER, self.checkpointer)
        if self.checkpointer is False or not isinstance(saver, BaseCheckpointSaver) or "thread_id" not in chosen:
            return None, {}
        if self.checkpointer is True:  # such a subgraph has one namespace for all its parent's tasks
            chosen["checkpoint_ns"] = re.sub(r":[^|]*", "", chosen.get("checkpoint_ns", ""))
        return saver, {"configurable": chosen}

    def _migration(self, saved: CheckpointTuple | None) -> tuple[dict[str, Any], str] | None:
        """If an earlier release left this run unfinished, return the arguments of `update_state` that renew it."""
        if saved is None:
            return None
        values, writes = saved.checkpoint["channel_values"], saved.pending_writes or ()
        migrated = migrate_checkpoint(values, writes, self.setup.job(None), is_retry=bool(self.setup.earlier_calls))
        if migrated is None:
            return None
        state, after = migrated
        is_summed = {key: isinstance(self.channels[key], BinaryOperatorAggregate) for key in state}
        return {key: Overwrite(value) if is_summed[key] else value for key, value in state.items()}, after


def _continuing(config: RunnableConfig | None, migrated: RunnableConfig) -> RunnableConfig | None:
    """Point a config that names the old checkpoint at the migrated one."""
    if config and config.get("configurable", {}).get("checkpoint_id"):
        return merge_configs(config, migrated)
    return config
