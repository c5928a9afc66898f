"""`deduplicate`, `adeduplicate` and `build_graph`. All three run the same compiled graph."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Checkpointer

from twopass.graph.build import deduplication_graph
from twopass.graph.compiled import Graph
from twopass.graph.invocation import Invocation
from twopass.judges.protocol import Judge
from twopass.models.corrections import Corrections
from twopass.models.questions import Progress
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.runtime import JudgeFactory, Model, set_up


def build_graph(
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    judge: Judge | JudgeFactory | None = None,
    embeddings: Embeddings | None = None,
    checkpointer: Checkpointer = None,
    review: bool = False,
    **changes: Any,
) -> Graph:
    """Return the compiled graph. Its input is `{"items": …, "context": …}`, and its output `{"result": Result}`.

    With `review`, the run ends in an interrupt that holds a plan for a person to edit. Resuming needs a checkpointer.
    """
    return deduplication_graph(set_up(settings, model, embeddings, judge, **changes), checkpointer, with_review=review)


def deduplicate(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    judge: Judge | JudgeFactory | None = None,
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
        judge: A `Judge` of your own, or a function that makes one from the list's evidence, in place of a model.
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
        **changes: Any field of `Settings`.
    """
    arguments, setup = dict(locals()), set_up(settings, model, embeddings, judge, executor=executor, **changes)
    return Invocation(arguments, setup, on_progress, checkpointer, thread_id).run()


async def adeduplicate(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    judge: Judge | JudgeFactory | None = None,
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
    arguments, setup = dict(locals()), set_up(settings, model, embeddings, judge, executor=executor, **changes)
    return await Invocation(arguments, setup, on_progress, checkpointer, thread_id).arun()
