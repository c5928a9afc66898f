"""The node `resolve_overlaps`, which is pass 1: it gets a verdict on every item from the judge.

The first visit chooses one way through the stages. Each stage sends one round of questions and names the stage that is
to read the answers, or, with nothing to ask, goes straight on.

    by default                     the judge groups the list, and then across its batches, if there are several
    cascade or strategy="pairs"    the evidence forms the groups, and the model decides the close calls
    decisions=                     no question: the caller's rows are the verdicts
"""

from collections import Counter

from langgraph.runtime import Runtime

from twopass.checks.answers import sift_verdicts
from twopass.checks.doubts import weak_merges_on_evidence
from twopass.checks.near_misses import CLOSE, near_misses
from twopass.checks.repairs import asks_for, by_evidence
from twopass.graph.batching import Batcher
from twopass.graph.halving import halve_failed
from twopass.graph.history import cannot_group, compared_in, halt_in, latest_round, refused_in, resolution_of
from twopass.graph.state import Attempt, State, next_round, run_of
from twopass.models.findings import diagnostic, marked
from twopass.models.job import Job
from twopass.models.questions import Ask
from twopass.models.settings import ROW_BATCH_SIZE
from twopass.models.verdicts import keep
from twopass.runtime import Context, Run


def resolve_overlaps(state: State, runtime: Runtime[Context]) -> State:
    """Send the next round of pass 1, if there is one."""
    run, stage = run_of(state, runtime), state["position"]["stage"]
    if smaller := halve_failed(state, run):
        return smaller
    return _start(state, run) if stage == "start" else _across(state, run) if stage == "across" else State()


def _start(state: State, run: Run) -> State:
    intake = state["intake"]
    if len(intake["contents"]) < 2 or not intake["free"]:
        update = State(verdicts=dict.fromkeys(intake["free"], keep("There is nothing to compare it with.", "rule")))
    elif intake["given"] is not None:
        update = _take_given(state, run)
    elif run.settings.is_evidence_first:
        update = _close_calls(state, run)
    else:
        update = _groups(state, run)
    return update | State(route=["resolve_overlaps"])


def _job(state: State, run: Run, batches: list[list[Ask]]) -> Job:
    """Record in the job whether the list is short and fits one batch, since its requests are then capped."""
    is_short = len(state["intake"]["free"]) <= (run.settings.batch_size or ROW_BATCH_SIZE)
    return state["job"] | {"is_one_batch": is_short and len(batches) == 1}


def _take_given(state: State, run: Run) -> State:
    intake, batcher = state["intake"], Batcher(run, state, "resolve_overlaps")
    asks = [Ask(id=item, compare_with=[], may_remove=batcher.may_remove(item)) for item in intake["free"]]
    verdicts, faults = sift_verdicts(intake["given"] or [], asks, {content["id"] for content in intake["contents"]})
    attempt = Attempt(phase="overlap", node="resolve_overlaps", round=0, splits=0, faults=faults)
    job = _job(state, run, [asks] if batcher.fits(intake["free"]) else [])
    return State(job=job, verdicts=verdicts, attempts=[attempt])


def _groups(state: State, run: Run) -> State:
    """Ask the judge to group the items that have no verdict, in batches of similar ones."""
    if undecided := [item for item in state["intake"]["free"] if item not in state["verdicts"]]:
        batches = Batcher(run, state, "resolve_overlaps").by_similarity(undecided)
        return next_round(state, "resolve_overlaps", batches, stage="across") | State(job=_job(state, run, batches))
    return _across(state, run)  # a resumed run may have them all


def _close_calls(state: State, run: Run) -> State:
    """Take the evidence's groups, and ask about their weak merges and near misses."""
    free, matcher = state["intake"]["free"], run.matcher(state["intake"]["contents"])
    verdicts = by_evidence(free, matcher) | state["verdicts"]
    resolution = resolution_of(state | State(verdicts=verdicts))
    doubts = [*weak_merges_on_evidence(resolution, matcher), *near_misses(resolution, matcher, CLOSE)]
    batcher = Batcher(run, state, "resolve_overlaps")
    if not (asks := list(filter(batcher.can_show, asks_for(doubts, resolution, matcher, set())))):
        return State(verdicts=verdicts)
    update = next_round(state, "resolve_overlaps", batches := batcher.again(asks), stage="pairs")
    return update | State(verdicts=verdicts, job=_job(state, run, batches if run.settings.strategy != "pairs" else []))


def _across(state: State, run: Run) -> State:
    """Show survivors their neighbours from other batches, for up to `cross_rounds` rounds."""
    if cannot_group(state):
        return State()
    compared, rounds = compared_in(state), state["position"]["stage_rounds"]
    if len(compared) > 1 and rounds < run.settings.cross_rounds and not halt_in(state):
        resolution, refused = resolution_of(state), refused_in(state)
        sizes = Counter(map(resolution.home, resolution.free))
        survivors = {item: sizes[item] for item in resolution.standing if item not in refused}
        if batches := Batcher(run, state, "resolve_overlaps").across_batches(survivors, compared):
            return next_round(state, "resolve_overlaps", batches, stage="across", stage_rounds=rounds + 1)
    # An item with no verdict goes to repair. One that a later batch left out has a verdict, so only this shows.
    last_asked = [*(attempt for attempt in state["attempts"] if "refusal" in attempt), *latest_round(state)]
    unanswered = dict.fromkeys(item for attempt in last_asked for item in attempt.get("unanswered", ()))
    unchecked = [item for item in unanswered if item in state["verdicts"]]
    message = f"{len(unchecked)} survivors were not compared with their neighbours from other batches."
    return State(findings=marked("open", [diagnostic("unchecked_batch", unchecked, message)] if unchecked else []))
