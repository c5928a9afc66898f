"""Checks the input, folds exact copies, embeds, and forms the first batches."""

import uuid
from typing import cast, get_origin, get_type_hints

from langgraph.types import Overwrite

from twopass.graph.batching import Batcher, removable
from twopass.graph.runs import Run, Runs
from twopass.graph.state import Gathered, Job, State, Update
from twopass.intake.intake import Input, fingerprint, take_in
from twopass.intake.items import as_list

_GATHERED = get_type_hints(Gathered)


def prepare(state: State, runs: Runs) -> Update:
    run = Run(runs.setup, state.get("options"))
    run.originals = as_list(state.get("items"))
    intake = take_in(cast(Input, {**state, "items": run.originals}), run.settings)
    needs_judging = len(intake["cards"]) > 1 and intake["free"]
    batches = Batcher(run, intake).first_round(intake["free"], removable(run, intake)) if needs_judging else []
    job = Job(
        id=uuid.uuid4().hex,
        options=dict(state.get("options") or {}),
        setup=runs.setup.digest,
        input=fingerprint(intake),
        is_one_batch=len(batches) <= 1,
    )
    runs.add(job, run)
    return {
        **_cleared(),
        "route": Overwrite(["prepare"]),
        "job": job,
        "intake": intake,
        "batches": batches,
        "asks": [],
        "overlap_rounds": 0,
        "repair_rounds": 0,
        "second_look": None,
        "outcome": None,
        "result": None,
    }


def _cleared() -> Update:
    """A thread may hold an earlier run, to whose lists this one must not add."""
    return {name: Overwrite({} if get_origin(kind) is dict else []) for name, kind in _GATHERED.items()}
