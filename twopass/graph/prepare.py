"""Checks the input, folds exact copies, and settles which models give the evidence."""

from collections.abc import Mapping
from typing import Any, cast

from twopass.errors import InputError
from twopass.graph.state import Anew, State, nothing_gathered
from twopass.intake.intake import take_in
from twopass.runtime import Context


def prepare(given: Mapping[str, Any], context: Context) -> State:
    job = context.setup.job(given.get("options"))
    run = context.run(job)
    intake = take_in(given, run.settings, run.setup.reading)
    run.matcher(intake["contents"])
    if run.settings.rank_by and not hasattr(judge := run.judge(intake["contents"]), "order"):
        remedy = "name one with --model, or model= in Python"
        raise InputError(f"rank_by needs a model, since the judge {judge.name!r} cannot order items: {remedy}")
    # A thread may hold an earlier run, to whose lists this one must not add.
    cleared = {name: Anew(empty) for name, empty in nothing_gathered().items()}
    return cast(State, cleared | {"route": Anew(["prepare"]), "notes": Anew(run.notes)}) | State(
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
