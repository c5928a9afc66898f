"""The stages of pass 1 in a cascade, where the evidence decides what it is sure of and a model audits a sample."""

from typing import cast

from langgraph.types import Overwrite

from twopass.checks.triage import Triage
from twopass.graph.batching import Batcher
from twopass.graph.history import halt_in, resolution_of
from twopass.graph.state import State, next_round
from twopass.models.findings import diagnostic, marked
from twopass.models.questions import shown_by
from twopass.runtime import Run


def ask_audit(state: State, run: Run) -> tuple[State, bool]:
    """Take the evidence's verdicts on the sure items, and ask about a sample of them.

    On a short list the unsure items are asked too, so that one call may do; the second value says whether they were.
    On a long one they wait, to be asked together with whatever the audit reopens.
    """
    triage, batcher = _triage(state, run), Batcher(run, state, "resolve_overlaps")
    if is_short := _fits_one_round(triage, batcher):
        batches = batcher.with_audit(batcher.by_similarity(triage.unsure), triage.audit)
    else:
        batches = batcher.in_order(triage.audit)
    verdicts = triage.verdicts(run.matcher(state["intake"]["contents"]))
    return next_round(state, "resolve_overlaps", batches, stage="reopen") | State(verdicts=verdicts), is_short


def ask_reopened(state: State, run: Run) -> State | None:
    """Ask about the unsure items and those that the audit has put in doubt, unless that would be nothing new."""
    triage, resolution, batcher = _triage(state, run), resolution_of(state), Batcher(run, state, "resolve_overlaps")
    reopened = triage.widened(resolution)
    unsure = {*triage.unsure, *reopened, *triage.parted(resolution)}
    if not unsure or (_fits_one_round(triage, batcher) and (halt_in(state) or not reopened)):
        return None
    batches = batcher.by_similarity([item for item in state["intake"]["free"] if item in unsure])
    # If the model leaves one out, the evidence must not stand in.
    verdicts = {i: v for i, v in state["verdicts"].items() if i not in unsure or v["source"] == "judge"}
    message = f"The model disagreed with the audited evidence, so it was asked about {len(reopened):,} more items."
    notes = marked("note", [diagnostic("audit_widened", [], message)] if reopened else [])
    changes = cast(State, {"verdicts": Overwrite(verdicts), "findings": notes})
    return next_round(state, "resolve_overlaps", batches, stage="disputes") | changes


def _fits_one_round(triage: Triage, batcher: Batcher) -> bool:
    return not triage.audit or batcher.fits({*triage.unsure, *shown_by(triage.audit)})


def _triage(state: State, run: Run) -> Triage:
    intake = state["intake"]
    return Triage.of(intake["free"], intake["fixed"], run.matcher(intake["contents"]))
