"""`find_contradictions`: the call, and its report."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from langchain_core.embeddings import Embeddings

from twopass.chat.threads import wait_for
from twopass.contradictions.report import Contradiction, Contradictions
from twopass.graph.state import State, halts_in
from twopass.graph.wiring import compile_conflict_graph
from twopass.models.calls import Call
from twopass.models.settings import Settings
from twopass.models.verdicts import members_by_target
from twopass.runtime import Model, set_up


def find_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """The pairs of items that cannot both hold. The arguments are those of `deduplicate`.

    With no model, only direct contradictions between closely related items are found.
    Bad input raises `InputError`. A judge's failure does not raise: see `Contradictions.status`.
    """
    return wait_for(
        lambda: afind_contradictions(items, context, model=model, settings=settings, embeddings=embeddings, **changes)
    )


async def afind_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """`find_contradictions` as a coroutine."""
    setup = set_up(settings, model, embeddings, **changes)
    with setup.tracing():
        state: Any = await compile_conflict_graph(setup).ainvoke({"items": items, "context": context})
    return _report(state, setup.judge_name)


def _report(state: State, judge: str) -> Contradictions:
    """What holds for an item holds for its exact copies, which were folded into it."""
    ids, copies = state["intake"]["ids"], members_by_target(state["intake"]["folded"])
    place, found = {item: number for number, item in enumerate(ids)}, dict[tuple[int, int], str]()
    for one, other, why in state["conflicts"]:
        for a, b in product(*([place[each] for each in (item, *copies.get(item, ()))] for item in (one, other))):
            found[min(a, b), max(a, b)] = found.get((min(a, b), max(a, b))) or why
    is_answered = {
        copy: outcome == "answered"
        for attempt in state["attempts"]
        for outcome, items in (("answered", attempt.get("answered", ())), ("silent", attempt.get("unanswered", ())))
        for item in items
        for copy in (item, *copies.get(item, ()))
    }
    unchecked = [item for item in ids if not is_answered.get(item, True)]
    calls = [Call.model_validate(call) for call in state["calls"]]
    causes = [halt["message"] for halt in halts_in(state)]
    return Contradictions(
        status="ok" if not unchecked else "failed" if calls and all(call.error for call in calls) else "degraded",
        pairs=[
            Contradiction(ids=(ids[a], ids[b]), justification=why or "No reason was given.")
            for (a, b), why in sorted(found.items())
        ],
        skipped=[item for item in ids if item not in is_answered],
        unchecked=unchecked,
        problem=[*causes, f"no answer on contradictions for {len(unchecked)} item(s)"][0] if unchecked else None,
        judge=judge,
        calls=calls,
    )
