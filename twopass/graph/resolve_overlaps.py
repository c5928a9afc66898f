"""Pass 1. Sends out the batches, then lets survivors meet their neighbours from other batches."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Send

from twopass.checks.answers import sift_verdicts
from twopass.graph.ask import sends
from twopass.graph.batching import Batcher, removable
from twopass.graph.state import State, compared_in, halts_in, resolution_of, run_of
from twopass.models.findings import diagnostic
from twopass.models.questions import Ask
from twopass.models.verdicts import keep
from twopass.runtime import Context, Run


def resolve_overlaps(state: State, runtime: Runtime[Context]) -> State:
    run, rounds = run_of(state, runtime), state["route"].count("resolve_overlaps")
    update = _cross_round(state, run, rounds) if rounds else _first_round(state, run)
    return update | State(route=["resolve_overlaps"] if update["batches"] or not rounds else [])


def after_resolving(state: State, runtime: Runtime[Context]) -> list[Send] | Literal["validate_survivors"]:
    return sends("judge_overlaps", "resolve_overlaps", state, runtime) or "validate_survivors"


def _first_round(state: State, run: Run) -> State:
    intake, may_remove = state["intake"], removable(run, state["intake"])
    if len(intake["contents"]) < 2 or not intake["free"]:
        alone = keep("There is nothing to compare it with.", "rule")
        return State(verdicts=dict.fromkeys(intake["free"], alone), batches=[])
    batches = Batcher(run, state).first_round(intake["free"], may_remove)
    job = state["job"] | {"is_one_batch": len(batches) == 1}
    if intake["given"] is None:
        return State(job=job, batches=batches)
    asks = [Ask(id=item, compare_with=[], may_remove=may_remove(item)) for item in intake["free"]]
    verdicts, faults = sift_verdicts(intake["given"], asks, {content["id"] for content in intake["contents"]})
    return State(job=job, verdicts=verdicts, faults=faults, batches=[])


def _cross_round(state: State, run: Run, rounds: int) -> State:
    compared = compared_in(state)
    if len(compared) > 1 and rounds <= run.settings.cross_rounds and not halts_in(state):
        return State(batches=Batcher(run, state).cross_round(resolution_of(state).standing, compared))
    # Items that a first batch left out go to repair. Those of a later one have a verdict, so only this shows.
    latest = [attempt for attempt in state["attempts"] if attempt["step"] == len(state["route"]) and rounds > 1]
    unchecked = [item for attempt in latest for item in attempt.get("unanswered", ())]
    message = f"{len(unchecked)} survivors were not compared with their neighbours from other batches."
    return State(batches=[], left_open=[diagnostic("unchecked_batch", unchecked, message)] if unchecked else [])
