"""`deduplicate`, `adeduplicate` and `build_graph`. LangGraph is imported only for a run that needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy  # noqa: F401  (at the end of a long chain of imports, CPython takes twice as long to load it)

from twopass.garbage import collecting_seldom
from twopass.graph.direct import can_walk, walk
from twopass.intake.intake import listed
from twopass.models.corrections import Corrections
from twopass.models.questions import Progress
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.runtime import Model, Setup, set_up

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.types import Checkpointer

    from twopass.graph.compiled import Graph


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
    from twopass.graph.wiring import compile_graph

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
    executor: Executor | None = None,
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
        executor: Where to encode items and score pairs, such as a pool of processes or a cluster. It is sent the items.
        **changes: Any field of `Settings`, or `judge=` for a `Judge` of your own.
    """
    arguments, setup = dict(locals()), set_up(settings, model, embeddings, executor=executor, **changes)
    return run_graph(setup, listed(arguments, setup.settings.text_fields), on_progress, checkpointer, thread_id)


def run_graph(
    setup: Setup,
    given: dict[str, Any],
    on_progress: Callable[[Progress], None] | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    thread_id: str = "twopass",
) -> Result:
    """`deduplicate`, for a caller that holds a setup."""
    if can_walk(setup) and not checkpointer:
        with collecting_seldom(len(given["items"])):
            result = walk(setup, given, on_progress or (lambda _: None))
        return result.model_copy(update={"items": given["items"]})
    from twopass.graph.invocation import Invocation

    return Invocation(given, setup, checkpointer, thread_id, on_progress).run()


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
    executor: Executor | None = None,
    **changes: Any,
) -> Result:
    """`deduplicate` as a coroutine. A checkpointer must be an async one."""
    from twopass.graph.invocation import Invocation

    arguments, setup = dict(locals()), set_up(settings, model, embeddings, executor=executor, **changes)
    given = listed(arguments, setup.settings.text_fields)
    return await Invocation(given, setup, checkpointer, thread_id, on_progress).arun()
