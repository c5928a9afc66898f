"""Pass 1. Sends out the batches, then lets survivors meet their neighbours from other batches."""

from typing import Literal

from langgraph.types import Overwrite, Send

from twopass.checks.rows import sift_verdicts
from twopass.graph.batching import Batcher, removable
from twopass.graph.runs import Run, Runs
from twopass.graph.state import State, Update, ledger_of
from twopass.graph.workers import sends
from twopass.models.findings import doubt
from twopass.models.questions import Ask
from twopass.models.verdicts import keep


def resolve_overlaps(state: State, runs: Runs) -> Update:
    run, rounds = runs.get(state["job"]), state["overlap_rounds"]
    update = _first_round(state, run) if rounds == 0 else _cross_round(state, run)
    is_a_step = rounds == 0 or update["batches"]
    return {**update, "overlap_rounds": rounds + 1, "route": ["resolve_overlaps"] if is_a_step else []}


def after_resolving(state: State, runs: Runs) -> list[Send] | Literal["validate_survivors"]:
    return sends("judge_overlaps", "resolve_overlaps", state, runs) or "validate_survivors"


def _first_round(state: State, run: Run) -> Update:
    intake = state["intake"]
    if not state["batches"]:
        return {"verdicts": {item: keep("There is nothing to compare it with.", "rule") for item in intake["free"]}}
    if intake["given"] is None:
        return {}
    may_remove = removable(run, intake)
    asks = [Ask(id=item, compare_with=[], may_remove=may_remove(item)) for item in intake["free"]]
    verdicts, faults = sift_verdicts(intake["given"], asks, {card["id"] for card in intake["cards"]})
    return {"verdicts": verdicts, "faults": faults, "batches": []}


def _cross_round(state: State, run: Run) -> Update:
    rounds = state["overlap_rounds"]
    if len(state["met"]) > 1 and rounds <= run.settings.cross_rounds and not state["halts"]:
        batcher = Batcher(run, state["intake"], state["overflows"])
        return {"batches": batcher.cross_round(ledger_of(state).standing, state["met"]), "unanswered": Overwrite([])}
    # Items that a first batch left out go to repair. Those of a later one have a verdict, so only this shows.
    unchecked = state["unanswered"] if rounds > 1 else []
    message = f"{len(unchecked)} survivors were not compared with their neighbours from other batches."
    return {"batches": [], "left_open": [doubt("unchecked_batch", unchecked, message)] if unchecked else []}
