"""Pass 2. Ranks the settled survivors, and checks the ranks. It cannot change who survives."""

from typing import Literal

from langgraph.types import Send

from twopass.checks.priorities import missing_priorities, uniform_priorities
from twopass.graph.batching import Batcher
from twopass.graph.runs import Run, Runs
from twopass.graph.state import State, Update
from twopass.graph.workers import sends
from twopass.intake.intake import Intake
from twopass.judges.prompts import EXCERPT_CHARS
from twopass.models.questions import Ask
from twopass.models.verdicts import Rank, survives


def prioritize(state: State, runs: Runs) -> Update:
    run = runs.get(state["job"])
    if not run.settings.prioritize:
        return {}
    survivors = _stand_ins(state)
    if "prioritize" in state["route"]:
        return _check(state, run, list(survivors.values()), state["ranks"])

    ranks = _ruled(state["intake"], survivors)
    asks = [Ask(id=item, compare_with=[]) for item in survivors.values() if item not in ranks]
    update = {"ranks": ranks, "route": ["prioritize"]}
    if not asks or state["halts"]:
        return update | _check(state, run, list(survivors.values()), ranks)
    return {**update, "batches": Batcher(run, state["intake"], state["overflows"], EXCERPT_CHARS).in_order(asks)}


def after_prioritizing(state: State, runs: Runs) -> list[Send] | Literal["repair", "finalize"]:
    return sends("judge_priorities", "prioritize", state, runs) or ("repair" if state["asks"] else "finalize")


def stand_in(item: str, intake: Intake) -> str:
    """A copy that the survivor rule chose has no card. It is ranked as the item that it was folded into."""
    return (intake["folded"][item]["absorbed_into"] if item in intake["folded"] else None) or item


def _stand_ins(state: State) -> dict[str, str]:
    intake, outcome = state["intake"], state["outcome"] or {}
    return {item: stand_in(item, intake) for item in intake["ids"] if survives(outcome[item])}


def _ruled(intake: Intake, survivors: dict[str, str]) -> dict[str, Rank]:
    ranks = {}
    if len(intake["cards"]) == 1:
        only = Rank(priority="primary", justification="The only item.", source="rule")
        ranks = dict.fromkeys(survivors.values(), only)
    ranked = set(survivors.values())
    # A ruling on a survivor comes last, and so beats one on its copy.
    for item, priority in sorted(intake["priorities"].items(), key=lambda ruling: ruling[0] in survivors):
        if (card := stand_in(item, intake)) in ranked:
            ranks[card] = Rank(priority=priority, justification="Set by a correction.", source="person")
    return ranks


def _check(state: State, run: Run, survivors: list[str], ranks: dict[str, Rank]) -> Update:
    asked_again = set(state["reranked"])
    uniform = [found for found in uniform_priorities(survivors, ranks) if not asked_again.issuperset(found["ids"])]
    doubts = [*missing_priorities(survivors, ranks), *uniform]
    if doubts and not state["halts"] and state["repair_rounds"] < run.settings.repair_rounds:
        asks = [Ask(id=item, compare_with=[]) for found in doubts for item in found["ids"] if item not in asked_again]
        return {"findings": doubts, "asks": asks, "batches": []}
    return {"left_open": doubts, "asks": [], "batches": []}
