"""The node `prepare`."""

from typing import Any

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from twopass.errors import InputError
from twopass.graph.state import Input, Position, open_run
from twopass.graph.storage import has_thread, restored
from twopass.intake.intake import as_stored, take_in
from twopass.models.findings import marked
from twopass.runtime import Context


def prepare(state: Input, runtime: Runtime[Context]) -> dict[str, Any]:
    """Check the input, fold exact copies, and build the evidence, which settles the local models that the run uses."""
    given = runtime.context.given or restored(state)
    job = runtime.context.setup.job(given.get("options"))
    run = open_run(runtime, job)
    intake = take_in(given, run.settings, run.setup.reading)
    run.matcher(intake["contents"])
    if run.settings.rank_by and not hasattr(judge := run.judge(intake["contents"]), "order"):
        remedy = "name one with --model, or model= in Python"
        raise InputError(f"rank_by needs a model, since the judge {judge.name!r} cannot order items: {remedy}")
    start = Position(stage="start", round=0, splits=0, stage_rounds=0, repair_rounds=0, is_calibrated=False)
    return {
        "job": job | {"effort": run.effort or "fast"},
        "intake": as_stored(intake) if has_thread() else intake,
        # A thread may hold an earlier run, to which this one must not add.
        "position": Overwrite(start),
        "attempts": Overwrite([]),
        "calls": Overwrite([]),
        "findings": Overwrite(marked("note", run.models.notes)),
        "route": Overwrite(["prepare"]),
        "verdicts": Overwrite({}),
        "result": None,
    }
