"""One call of the compiled graph, which goes on where a checkpoint left off."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import StateSnapshot

from twopass.chat.threads import consume
from twopass.errors import InputError
from twopass.graph.upgrade import with_contents, with_effort
from twopass.graph.wiring import compile_graph
from twopass.intake.intake import as_given, take_in
from twopass.models.calls import Call
from twopass.models.findings import HALTS
from twopass.models.questions import Progress
from twopass.result import Result
from twopass.runtime import Setup

_LAST_START: dict[str, Any] = {"filter": {"source": "input"}, "limit": 1}


class Invocation:
    def __init__(
        self,
        given: dict[str, Any],
        setup: Setup,
        checkpointer: BaseCheckpointSaver[Any] | None,
        thread_id: str,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        setup = replace(setup, is_checkpointed=bool(checkpointer))
        self.setup, self._given, self._thread_id, self._on_progress = setup, given, thread_id, on_progress
        self.stop = setup.stop if setup.chat else None
        self.input: dict[str, Any] | None = given
        self.found: Result | None = None
        # False, because with None a call made inside another graph's node would use that graph's checkpointer.
        self.graph = compile_graph(setup, checkpointer or False)
        self.config = RunnableConfig(configurable={"thread_id": thread_id} if checkpointer else {})
        self.streaming: dict[str, Any] = {"stream_mode": ["custom", "values"], "output_keys": ["result"]}
        if checkpointer:
            self.streaming["durability"] = "sync"
            self._as_given = as_given(take_in(given, setup.settings))

    def run(self) -> Result:
        with self.setup.tracing():
            if self.graph.checkpointer:
                with self.loading():
                    starts = list(self.graph.get_state_history(self.config, **_LAST_START))
                    self.resume(self.graph.get_state(self.config).values, starts)
            if not self.found:
                consume(self.graph.stream(self.input, self.config, **self.streaming), self.observe, self.stop)
        return self.result()

    async def arun(self) -> Result:
        with self.setup.tracing():
            if self.graph.checkpointer:
                with self.loading():
                    starts = [start async for start in self.graph.aget_state_history(self.config, **_LAST_START)]
                    self.resume((await self.graph.aget_state(self.config)).values, starts)
            if not self.found:
                async for part in self.graph.astream(self.input, self.config, **self.streaming):
                    self.observe(part)
        return self.result()

    @contextmanager
    def loading(self) -> Iterator[None]:
        """A checkpointer raises whatever its decoder does."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise InputError(f"cannot resume {self._thread_id!r}: its checkpoint cannot be read ({cause})") from error

    def resume(self, saved: Mapping[str, Any], starts: list[StateSnapshot]) -> None:
        """`starts` is the thread as its last try found it, with the result of any halted try before that."""
        if "job" not in saved:
            return
        is_same_input = as_given(with_contents(saved["intake"])) == self._as_given
        if difference := self.setup.difference_from(with_effort(saved["job"])) if is_same_input else "input":
            raise InputError(f"cannot resume {self._thread_id!r}: it was begun with different {difference}")
        result = saved.get("result")
        if result and not _is_worth_another_try(result):
            self.found = result
        elif halted := result or (starts and starts[0].values.get("result")):
            self.graph = compile_graph(
                replace(self.setup, earlier_calls=_worth_keeping(halted)), self.graph.checkpointer
            )
        self.input = self.input if result else None

    def observe(self, part: Any) -> None:
        mode, event = part
        if mode == "values":
            self.found = event.get("result")
        elif self._on_progress:
            self._on_progress(event)

    def result(self) -> Result:
        """With the caller's own objects, which a checkpoint holds only as data."""
        assert self.found is not None
        items = self._given["items"]
        survivors = [item for item, decision in zip(items, self.found.decisions, strict=True) if decision.survives]
        return self.found.model_copy(update={"items": items, "survivors": survivors})


def _worth_keeping(halted: Result) -> list[Call]:
    """No answer is paid for twice. Nor is an overflow, unless the user may have cured it with a larger context."""
    ran_out = any(finding.kind == "budget" for finding in halted.findings)
    return [call for call in halted.calls if ran_out or not call.failure]


def _is_worth_another_try(result: Result) -> bool:
    """It ran out of budget, or was left incomplete by calls that failed."""
    was_halted = any(finding.kind in HALTS for finding in result.findings)
    return was_halted or result.status == "failed" or (result.status != "ok" and any(c.error for c in result.calls))
