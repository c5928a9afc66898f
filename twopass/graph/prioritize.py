"""Pass 2. Ranks the settled survivors, and checks the ranks. It cannot change who survives."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Send

from twopass.checks.priorities import missing_priorities, uniform_priorities
from twopass.graph.ask import sends
from twopass.graph.batching import Batcher
from twopass.graph.state import State, halts_in, refused_in, run_of
from twopass.intake.intake import Intake
from twopass.models.questions import Ask
from twopass.models.verdicts import Rank, survives
from twopass.runtime import Context, Run


def prioritize(state: State, runtime: Runtime[Context]) -> State:
    run = run_of(state, runtime)
    if not run.settings.prioritize:
        return State()
    survivors = _stand_ins(state)
    if state["phase"] == "priority":
        return _check(state, run, list(survivors.values()), state["ranks"])

    ranks = _ruled(state["intake"], survivors)
    closed = ranks.keys() | refused_in(state)
    asks = [Ask(id=item, compare_with=[]) for item in survivors.values() if item not in closed]
    update = State(phase="priority", ranks=ranks, route=["prioritize"])
    if not asks or halts_in(state):
        return update | _check(state, run, list(survivors.values()), ranks)
    return update | State(batches=Batcher(run, state | update, "prioritize").in_order(asks))


def after_prioritizing(state: State, runtime: Runtime[Context]) -> list[Send] | Literal["repair", "finalize"]:
    return sends("judge_priorities", state, runtime) or ("repair" if state["asks"] else "finalize")


def stand_in(item: str, intake: Intake) -> str:
    """A copy that the survivor rule chose has no content. It is ranked as the item that it was folded into."""
    return (intake["folded"][item]["absorbed_into"] if item in intake["folded"] else None) or item


def _stand_ins(state: State) -> dict[str, str]:
    intake, outcome = state["intake"], state["outcome"]
    return {item: stand_in(item, intake) for item in intake["ids"] if survives(outcome[item])}


def _ruled(intake: Intake, survivors: dict[str, str]) -> dict[str, Rank]:
    ranks = {}
    if len(intake["contents"]) == 1:
        only = Rank(priority="primary", justification="The only item.", source="rule")
        ranks = dict.fromkeys(survivors.values(), only)
    ranked = set(survivors.values())
    # A ruling on a survivor comes last, and so beats one on its copy.
    for item, priority in sorted(intake["priorities"].items(), key=lambda ruling: ruling[0] in survivors):
        if (content := stand_in(item, intake)) in ranked:
            ranks[content] = Rank(priority=priority, justification="Set by a correction.", source="person")
    return ranks


def _check(state: State, run: Run, survivors: list[str], ranks: dict[str, Rank]) -> State:
    asked_again = {
        item
        for each in state["attempts"]
        if each["phase"] == "priority" and each["is_repair"]
        for item in each.get("answered", ())
    }
    uniform = [found for found in uniform_priorities(survivors, ranks) if not asked_again.issuperset(found["ids"])]
    diagnostics = [*missing_priorities(survivors, ranks), *uniform]
    closed = asked_again | refused_in(state)
    asks = [Ask(id=item, compare_with=[]) for found in diagnostics for item in found["ids"] if item not in closed]
    if asks and not halts_in(state) and state["repair_rounds"] < run.settings.repair_rounds:
        return State(findings=diagnostics, asks=asks, batches=[])
    return State(left_open=diagnostics, asks=[], batches=[])
