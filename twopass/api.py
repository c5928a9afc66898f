"""`deduplicate`, `adeduplicate` and `build_graph`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Checkpointer, StateSnapshot

from twopass.chat.threads import consume
from twopass.errors import InputError
from twopass.graph.compiled import Graph
from twopass.graph.upgrade import with_contents, with_effort
from twopass.graph.wiring import compile_graph
from twopass.intake.intake import as_given, listed, take_in
from twopass.models.corrections import Corrections
from twopass.models.findings import HALTS
from twopass.models.questions import Progress
from twopass.models.result import Call, Result
from twopass.models.settings import Settings
from twopass.runtime import Model, Setup, set_up

_LAST_START: dict[str, Any] = {"filter": {"source": "input"}, "limit": 1}


def build_graph(
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    embeddings: Embeddings | None = None,
    checkpointer: Checkpointer = None,
    review: bool = False,
    **changes: Any,
) -> Graph:
    """The compiled graph. Its input is `{"items": …, "context": …}`, and its output `{"result": Result}`.

    With `review`, the run ends in an interrupt that holds a plan for a person to edit. Resuming needs a checkpointer.
    """
    return compile_graph(set_up(settings, model, embeddings, **changes), checkpointer, with_review=review)


def deduplicate(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    decisions: Iterable[Any] | None = None,
    against: Iterable[Any] | Result | None = None,
    corrections: Corrections | Mapping[str, Any] | Result | None = None,
    pinned: Iterable[str] = (),
    prefer: Iterable[str] = (),
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    thread_id: str = "twopass",
    on_progress: Callable[[Progress], None] | None = None,
    **changes: Any,
) -> Result:
    """Resolve the overlaps in a list and rank what survives.

    Bad input raises `InputError`. A judge's failure does not raise: see `Result.status`.

    Args:
        items: Strings, dicts, dataclasses or pydantic models, or a pandas or Polars DataFrame.
        context: The plan or question that the items serve.
        model: A model's name, a LangChain chat model or a `Chat`. With none, the local judge decides.
        settings: Read from `TWOPASS_` variables if not given.
        embeddings: Any LangChain embeddings, in place of the default.
        decisions: Rows of `{id, decision, absorbed_into}` from elsewhere, which stand in for pass 1.
        against: An accepted set: items, earlier results, or one result. It is never changed or judged.
        corrections: A person's rulings, or a result that holds them. No judge overrides them.
        pinned: IDs that must survive.
        prefer: IDs, best first. Among duplicates, the most preferred survives.
        checkpointer: With one, calling again with the same `thread_id` resumes the run.
        thread_id: The run's name in the checkpointer.
        on_progress: Called after each batch.
        **changes: Any field of `Settings`, or `judge=` for a `Judge` of your own.
    """
    arguments, setup = dict(locals()), set_up(settings, model, embeddings, **changes)
    return run_graph(setup, listed(arguments, setup.settings.text_fields), on_progress, checkpointer, thread_id)


def run_graph(
    setup: Setup,
    given: dict[str, Any],
    on_progress: Callable[[Progress], None] | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    thread_id: str = "twopass",
) -> Result:
    """`deduplicate`, for a caller that holds a setup."""
    call = _Invocation(given, setup, checkpointer, thread_id, on_progress)
    with call.setup.tracing():
        if checkpointer:
            with call.loading():
                starts = list(call.graph.get_state_history(call.config, **_LAST_START))
                call.resume(call.graph.get_state(call.config).values, starts)
        if not call.found:
            consume(call.graph.stream(call.input, call.config, **call.streaming), call.observe, call.stop)
    return call.result()


async def adeduplicate(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    decisions: Iterable[Any] | None = None,
    against: Iterable[Any] | Result | None = None,
    corrections: Corrections | Mapping[str, Any] | Result | None = None,
    pinned: Iterable[str] = (),
    prefer: Iterable[str] = (),
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    thread_id: str = "twopass",
    on_progress: Callable[[Progress], None] | None = None,
    **changes: Any,
) -> Result:
    """`deduplicate` as a coroutine. A checkpointer must be an async one."""
    arguments, setup = dict(locals()), set_up(settings, model, embeddings, **changes)
    call = _Invocation(listed(arguments, setup.settings.text_fields), setup, checkpointer, thread_id, on_progress)
    with call.setup.tracing():
        if checkpointer:
            with call.loading():
                starts = [start async for start in call.graph.aget_state_history(call.config, **_LAST_START)]
                call.resume((await call.graph.aget_state(call.config)).values, starts)
        if not call.found:
            async for part in call.graph.astream(call.input, call.config, **call.streaming):
                call.observe(part)
    return call.result()


class _Invocation:
    """One call of the graph: all that the blocking and the async function share."""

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
