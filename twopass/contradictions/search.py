"""`find_contradictions`: the call, and its report."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from langchain_core.embeddings import Embeddings

from twopass.contradictions.report import Contradiction, Contradictions
from twopass.graph.build import contradiction_graph
from twopass.graph.history import halt_in
from twopass.graph.invocation import run_to_end
from twopass.graph.state import State
from twopass.judges.protocol import Judge
from twopass.models.calls import Call
from twopass.models.findings import Finding, status_of
from twopass.models.settings import Settings
from twopass.models.verdicts import members_by_target
from twopass.runtime import JudgeFactory, Model, set_up


def find_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    judge: Judge | JudgeFactory | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """Find the pairs of items that cannot both hold. The arguments are those of `deduplicate`.

    With no model, only direct contradictions between closely related items are found.
    Bad input raises `InputError`. A judge's failure does not raise: see `Contradictions.status`.
    """
    setup = set_up(settings, model, embeddings, judge, **changes)
    return _report(run_to_end(contradiction_graph(setup), {"items": items, "context": context}), setup.judge_name)


async def afind_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    judge: Judge | JudgeFactory | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """`find_contradictions` as a coroutine."""
    setup = set_up(settings, model, embeddings, judge, **changes)
    with setup.tracing():
        state: Any = await contradiction_graph(setup).ainvoke({"items": items, "context": context})
    return _report(state, setup.judge_name)


def _report(state: State, judge: str) -> Contradictions:
    """Build the report. What holds for an item holds for its exact copies, which were folded into it."""
    ids, copies = state["intake"]["ids"], members_by_target(state["intake"]["folded"])
    place, found = {item: number for number, item in enumerate(ids)}, dict[tuple[int, int], str]()
    for one, other, why in (found for attempt in state["attempts"] for found in attempt.get("conflicts", ())):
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
    cause = halt["message"] if (halt := halt_in(state)) else f"no answer on contradictions for {len(unchecked)} item(s)"
    findings = [Finding(kind="missing", ids=unchecked, message=cause, state="open")] if unchecked else []
    return Contradictions(
        status=status_of(findings, has_failed=bool(unchecked and calls) and all(call.error for call in calls)),
        pairs=[
            Contradiction(ids=(ids[a], ids[b]), justification=why or "No reason was given.")
            for (a, b), why in sorted(found.items())
        ],
        skipped=[item for item in ids if item not in is_answered],
        unchecked=unchecked,
        problem=cause if unchecked else None,
        judge=judge,
        calls=calls,
    )
