"""Pass 1. Sends out the batches, then lets survivors meet their neighbours from other batches."""

from collections import Counter
from typing import Literal

from twopass.checks.answers import sift_verdicts
from twopass.checks.triage import UNMATCHED
from twopass.graph.ask import Errand, errands
from twopass.graph.batching import Batcher, removable
from twopass.graph.cascade import after_audit, opening_round
from twopass.graph.narrowing import narrow_if_needed, narrow_round
from twopass.graph.state import State, compared_in, halts_in, pairs_asked_in, refused_in, resolution_of, run_of
from twopass.models.findings import diagnostic
from twopass.models.questions import Ask
from twopass.models.settings import ROW_BATCH_SIZE
from twopass.models.verdicts import keep
from twopass.runtime import Context, Run


def resolve_overlaps(state: State, context: Context) -> State:
    run, is_first = run_of(state, context), "resolve_overlaps" not in state["route"]
    update = _first_round(state, run) if is_first else _later_round(state, run)
    return update | State(route=["resolve_overlaps"] if update["batches"] or is_first else [])


def after_resolving(state: State, context: Context) -> list[Errand] | Literal["validate_survivors"]:
    return errands("judge_overlaps", state, context) or "validate_survivors"


def _first_round(state: State, run: Run) -> State:
    intake, may_remove = state["intake"], removable(run, state["intake"])
    if len(intake["contents"]) < 2 or not intake["free"]:
        alone = keep("There is nothing to compare it with.", "rule")
        return State(verdicts=dict.fromkeys(intake["free"], alone), batches=[])
    if run.settings.strategy == "pairs" and intake["given"] is None:
        return narrow_round(state, run)
    if run.settings.cascade and intake["given"] is None:
        update = opening_round(state, run)
    else:
        batches = Batcher(run, state, "resolve_overlaps").first_round(intake["free"], may_remove)
        update = State(job=state["job"], batches=batches)
    is_short = len(intake["free"]) <= (run.settings.batch_size or ROW_BATCH_SIZE)
    is_one_batch = is_short and len(update["batches"]) == 1 and not update["job"].get("audits_first")
    update["job"] = update["job"] | {"is_one_batch": is_one_batch}
    if intake["given"] is None:
        return update
    asks = [Ask(id=item, compare_with=[], may_remove=may_remove(item)) for item in intake["free"]]
    verdicts, faults = sift_verdicts(intake["given"], asks, {content["id"] for content in intake["contents"]})
    return update | State(verdicts=verdicts, faults=faults, batches=[])


def _later_round(state: State, run: Run) -> State:
    if state["job"].get("is_narrow"):
        return narrow_round(state, run)
    audited_first = state["job"].get("audits_first", False)
    rounds = state["route"].count("resolve_overlaps") - bool(pairs_asked_in(state)) - audited_first
    if rounds == 0:
        return after_audit(state, run)
    if rounds == 1 and not halts_in(state):
        if run.weighs_evidence and (narrowed := narrow_if_needed(state, run)):
            return narrowed
        if run.settings.cascade and not audited_first and (widened := after_audit(state, run))["notes"]:
            return widened
    return _cross_round(state, run, rounds)


def _cross_round(state: State, run: Run, rounds: int) -> State:
    compared = compared_in(state)
    if len(compared) > 1 and rounds <= run.settings.cross_rounds and not halts_in(state):
        resolution, refused = resolution_of(state), refused_in(state)
        sizes = Counter(map(resolution.home, resolution.free))
        open_to_meet = {
            item: sizes[item]
            for item in resolution.standing
            if item not in refused and resolution.given.get(item) != UNMATCHED
        }
        if batches := Batcher(run, state, "resolve_overlaps").cross_round(open_to_meet, compared):
            return State(batches=batches)
    # An item with no verdict goes to repair. One that a later batch left out has a verdict, so only this shows.
    last_asked = (each for each in state["attempts"] if each["step"] == len(state["route"]) or "refusal" in each)
    unanswered = dict.fromkeys(item for attempt in last_asked for item in attempt.get("unanswered", ()))
    unchecked = [item for item in unanswered if item in state["verdicts"]]
    message = f"{len(unchecked)} survivors were not compared with their neighbours from other batches."
    return State(batches=[], left_open=[diagnostic("unchecked_batch", unchecked, message)] if unchecked else [])
