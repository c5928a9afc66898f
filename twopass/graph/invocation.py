"""Runs the compiled graph to its end for one call, going on where a checkpoint left off."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from twopass.chat.threads import consume
from twopass.errors import InputError
from twopass.graph.build import deduplication_graph
from twopass.graph.compiled import Graph
from twopass.graph.storage import as_result
from twopass.intake.intake import as_given, listed, take_in
from twopass.migrations import is_old_checkpoint, migrate_intake, migrate_job
from twopass.models.calls import Call
from twopass.models.findings import HALTS
from twopass.models.questions import Progress
from twopass.result import Result, with_items
from twopass.runtime import Setup

OnProgress = Callable[[Progress], None]

_LAST_START: dict[str, Any] = {"filter": {"source": "input"}, "limit": 1}


def run_to_end(graph: Graph, input: Any, on_progress: OnProgress | None = None, **arguments: Any) -> Any:
    """Run a graph from blocking code, so that Ctrl-C works, and return its output."""
    output, on_progress = {}, on_progress or (lambda _: None)

    def observe(part: Any) -> None:
        mode, event = part
        output.update(event) if mode == "values" else on_progress(event)

    with graph.setup.tracing():
        if graph.setup.is_local:
            # Unless it streams progress, LangGraph runs a lone task in this thread, where Ctrl-C ends it at once.
            graph = graph.copy({"setup": replace(graph.setup, on_progress=on_progress)})
            return graph.invoke(input, **arguments)
        consume(graph.stream(input, stream_mode=["custom", "values"], **arguments), observe, graph.setup.stop)
    return output


class Invocation:
    """One run of the graph, for `deduplicate`, `adeduplicate` or a pool. `arguments` holds the graph's input."""

    def __init__(
        self,
        arguments: Mapping[str, Any],
        setup: Setup,
        on_progress: OnProgress | None = None,
        checkpointer: BaseCheckpointSaver[Any] | None = None,
        thread_id: str = "twopass",
    ) -> None:
        given = listed(arguments, setup.settings.text_fields)
        self._setup = replace(setup, is_checkpointed=bool(checkpointer))
        self._given, self._saver, self._thread_id, self._on_progress = given, checkpointer, thread_id, on_progress
        self._input: dict[str, Any] | None = given
        self._thread = RunnableConfig(configurable={"thread_id": thread_id, "checkpoint_ns": ""})
        self._arguments: dict[str, Any] = {}
        if checkpointer:
            self._arguments = {"config": {"configurable": {"thread_id": thread_id}}, "durability": "sync"}
            self._as_given = as_given(take_in(given, setup.settings))

    def run(self) -> Result:
        result = None
        if self._saver:
            with self._reading_checkpoint():
                starts = list(self._saver.list(self._thread, **_LAST_START))
                result = self._resume(self._saver.get_tuple(self._thread), starts)
        if not result:
            result = run_to_end(self._graph(), self._input, self._on_progress, **self._arguments)["result"]
        return with_items(result, self._given["items"])

    async def arun(self) -> Result:
        result = None
        if self._saver:
            with self._reading_checkpoint():
                starts = [start async for start in self._saver.alist(self._thread, **_LAST_START)]
                result = self._resume(await self._saver.aget_tuple(self._thread), starts)
        if not result:
            events = self._graph().astream(self._input, stream_mode=["custom", "values"], **self._arguments)
            with self._setup.tracing():
                async for mode, event in events:
                    if mode == "values":
                        result = event.get("result")
                    elif self._on_progress:
                        self._on_progress(event)
        assert result
        return with_items(result, self._given["items"])

    def _graph(self) -> Graph:
        # False, because with None a call made inside another graph's node would use that graph's checkpointer.
        return deduplication_graph(self._setup, self._saver or False)

    @contextmanager
    def _reading_checkpoint(self) -> Iterator[None]:
        """Turn whatever a checkpointer's decoder raises into an `InputError`."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise InputError(f"cannot resume {self._thread_id!r}: its checkpoint cannot be read ({cause})") from error

    def _resume(self, latest: CheckpointTuple | None, starts: list[CheckpointTuple]) -> Result | None:
        """Return the thread's result if it is final. Otherwise arrange to go on, or to try again with its replies.

        `starts` is the thread as its last try found it, with the result of any halted try before that.
        """
        saved = latest.checkpoint["channel_values"] if latest else {}
        if "job" not in saved:
            return None
        job, intake = migrate_job(saved["job"], self._setup.job(None)), migrate_intake(saved["intake"])
        if difference := self._setup.difference_from(job) if as_given(intake) == self._as_given else "input":
            raise InputError(f"cannot resume {self._thread_id!r}: it was begun with different {difference}")
        result: Result | None = None if "branch:to:describe" in saved else as_result(saved.get("result"))
        if result and not _is_worth_another_try(result):
            return result
        if halted := result or (starts and as_result(starts[0].checkpoint["channel_values"].get("result"))):
            self._setup = replace(self._setup, earlier_calls=_worth_keeping(halted))
        # An earlier release's replies may be to other prompts, so its run goes on from its verdicts instead.
        if not result or (is_old_checkpoint(saved) and self._setup.earlier_calls):
            self._input = None
        return None


def _worth_keeping(halted: Result) -> list[Call]:
    """List the calls not to pay for twice: answers, and overflows unless a larger context may have cured them."""
    ran_out = any(finding.kind == "budget" for finding in halted.findings)
    return [call for call in halted.calls if ran_out or not call.failure]


def _is_worth_another_try(result: Result) -> bool:
    """Say whether a run ran out of budget, or was left incomplete by calls that failed."""
    was_halted = any(finding.kind in HALTS for finding in result.findings)
    return was_halted or result.status == "failed" or (result.status != "ok" and any(c.error for c in result.calls))
