"""Checks the input, folds exact copies, and settles which models give the evidence."""

from typing import cast

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from twopass.errors import InputError
from twopass.graph.state import Input, State, nothing_gathered
from twopass.graph.storage import restored
from twopass.intake.intake import take_in
from twopass.runtime import Context


def prepare(state: Input, runtime: Runtime[Context]) -> State:
    given = runtime.context.given or restored(state)
    job = runtime.context.setup.job(given.get("options"))
    run = runtime.context.run(job)
    intake = take_in(given, run.settings, run.setup.reading)
    run.matcher(intake["contents"])
    if run.settings.rank_by and not hasattr(judge := run.judge(intake["contents"]), "order"):
        remedy = "name one with --model, or model= in Python"
        raise InputError(f"rank_by needs a model, since the judge {judge.name!r} cannot order items: {remedy}")
    # A thread may hold an earlier run, to whose lists this one must not add.
    cleared = {name: Overwrite(empty) for name, empty in nothing_gathered().items()}
    return cast(State, cleared | {"route": Overwrite(["prepare"]), "notes": Overwrite(run.notes)}) | State(
        job=job | {"effort": run.effort or "fast"},
        intake=intake,
        phase="overlap",
        batches=[],
        asks=[],
        waiting=[],
        repair_rounds=0,
        second_look=None,
        result=None,
    )
