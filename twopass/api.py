"""`deduplicate`, `adeduplicate` and `build_graph`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Checkpointer, StateSnapshot

from twopass.chat.threads import consume
from twopass.choices import Model, set_up
from twopass.errors import InputError
from twopass.graph.runs import Setup
from twopass.graph.wiring import Graph, compile_graph
from twopass.intake.intake import Input, accepted_items, fingerprint, take_in
from twopass.intake.items import as_list
from twopass.models.corrections import Corrections
from twopass.models.plain import plain
from twopass.models.questions import Progress
from twopass.models.result import Result
from twopass.models.settings import Settings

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
        items: Strings, dicts, dataclasses or pydantic models.
        context: The plan or question that the items serve.
        model: A model's name, a LangChain chat model or a `Chat`. With none, the local judge decides.
        settings: Read from `TWOPASS_` variables if not given.
        embeddings: Any LangChain embeddings, in place of the default.
        decisions: Rows of `{id, decision, absorbed_into}` from elsewhere, which stand in for pass 1.
        against: An accepted set, or a result whose survivors are one. It is never changed or judged.
        corrections: A person's rulings, or a result that holds them. No judge overrides them.
        pinned: IDs that must survive.
        prefer: IDs, best first. Among duplicates, the most preferred survives.
        checkpointer: With one, calling again with the same `thread_id` resumes the run.
        thread_id: The run's name in the checkpointer.
        on_progress: Called after each batch.
        **changes: Any field of `Settings`, or `judge=` for a `Judge` of your own.
    """
    given = _input(items, context, decisions, against, corrections, pinned, prefer)
    setup = set_up(settings, model, embeddings, **changes)
    call = _Invocation(given, setup, checkpointer, thread_id, on_progress)
    with setup.tracing():
        if checkpointer:
            starts = list(call.graph.get_state_history(call.config, **_LAST_START))
            call.resume(call.graph.get_state(call.config).values, starts)
        if not call.found:
            call.observe_all(call.graph.stream(call.input, call.config, **call.streaming))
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
    given = _input(items, context, decisions, against, corrections, pinned, prefer)
    setup = set_up(settings, model, embeddings, **changes)
    call = _Invocation(given, setup, checkpointer, thread_id, on_progress)
    with setup.tracing():
        if checkpointer:
            starts = [start async for start in call.graph.aget_state_history(call.config, **_LAST_START)]
            call.resume((await call.graph.aget_state(call.config)).values, starts)
        if not call.found:
            async for part in call.graph.astream(call.input, call.config, **call.streaming):
                call.observe(part)
    return call.result()


def _input(items: Any, context: Any, decisions: Any, against: Any, corrections: Any, pinned: Any, prefer: Any) -> Input:
    return Input(
        items=as_list(items),
        context=context,
        decisions=None if decisions is None else as_list(decisions, "decisions"),
        against=accepted_items(against),
        corrections=corrections.corrections if isinstance(corrections, Result) else corrections,
        pinned=as_list(pinned, "pinned"),
        prefer=as_list(prefer, "prefer"),
    )


class _Invocation:
    """One call of the graph: all that the blocking and the async function share."""

    def __init__(
        self,
        given: Input,
        setup: Setup,
        checkpointer: BaseCheckpointSaver[Any] | None,
        thread_id: str,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._given, self._setup, self._checkpointer, self._on_progress = given, setup, checkpointer, on_progress
        self._thread_id = thread_id
        self.input: Input | None = given
        self.found: Result | None = None
        # False, because with None a call made inside another graph's node would use that graph's checkpointer.
        self.graph = compile_graph(setup, checkpointer or False)
        self.config = RunnableConfig(configurable={"thread_id": thread_id} if checkpointer else {})
        self.streaming: dict[str, Any] = {"stream_mode": ["custom", "values"], "output_keys": ["result"]}
        if checkpointer:
            self.streaming["durability"] = "sync"

    def resume(self, saved: Mapping[str, Any], starts: list[StateSnapshot]) -> None:
        """`starts` is the thread as its last try found it, with the result of any halted try before that."""
        given = fingerprint(take_in(self._given, self._setup.settings))
        self.input = plain(self._given)
        if "job" not in saved:
            return
        for part, expected, what in (("input", given, "input"), ("setup", self._setup.digest, "settings")):
            if saved["job"][part] != expected:
                raise InputError(f"cannot resume {self._thread_id!r}: it was begun with different {what}")
        if not saved.get("result"):
            self.input = None
            if starts and (halted := starts[0].values.get("result")):
                self._reuse_calls_of(halted)
        elif saved["halts"]:  # out of budget, or the endpoint died: go again, without paying twice
            self._reuse_calls_of(saved["result"])
        else:
            self.found = saved["result"]

    def _reuse_calls_of(self, halted: Result) -> None:
        self.graph = compile_graph(replace(self._setup, earlier_calls=halted.calls), self._checkpointer)

    def observe_all(self, stream: Iterator[Any]) -> None:
        if self._setup.chat:
            consume(stream, self.observe, self._setup.stop)
        else:
            for part in stream:
                self.observe(part)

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
