"""Pass 1 in a cascade. The audit comes first, so that what it reopens is asked with the rest, at little extra cost."""

from typing import cast

from twopass.checks.triage import Triage
from twopass.graph.batching import Batcher, removable
from twopass.graph.state import Anew, State, resolution_of
from twopass.models.findings import diagnostic
from twopass.models.questions import shown_by
from twopass.runtime import Run


def opening_round(state: State, run: Run) -> State:
    """The audit, and on a short list the unsure items too, so that one call may do."""
    intake, triage, batcher = state["intake"], _triage(state, run), Batcher(run, state, "resolve_overlaps")
    settled = triage.verdicts(run.matcher(intake["contents"]))
    if triage.audit and not batcher.fits({*triage.unsure, *shown_by(triage.audit)}):
        job = state["job"] | {"audits_first": True}
        return State(job=job, verdicts=settled, batches=batcher.in_order(triage.audit))
    batches = batcher.with_audit(batcher.first_round(triage.unsure, removable(run, intake)), triage.audit)
    return State(job=state["job"], verdicts=settled, batches=batches)


def after_audit(state: State, run: Run) -> State:
    intake, triage, resolution = state["intake"], _triage(state, run), resolution_of(state)
    reopened = triage.widened(resolution)
    unsure = {*triage.unsure, *reopened, *triage.parted(resolution)}
    batcher = Batcher(run, state, "resolve_overlaps")
    batches = batcher.first_round([item for item in intake["free"] if item in unsure], removable(run, intake))
    # If the model leaves one out, the evidence must not stand in.
    verdicts = {i: v for i, v in state["verdicts"].items() if i not in unsure or v["source"] == "judge"}
    message = f"The model disagreed with the audited evidence, so it was asked about {len(reopened):,} more items."
    notes = [diagnostic("audit_widened", [], message)] if reopened else []
    return cast(State, {"verdicts": Anew(verdicts)}) | State(batches=batches, notes=notes)


def _triage(state: State, run: Run) -> Triage:
    intake = state["intake"]
    return Triage.of(intake["free"], intake["fixed"], run.matcher(intake["contents"]))
