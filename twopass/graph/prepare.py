"""Checks the input, and folds exact copies."""

from typing import cast, get_origin, get_type_hints

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from twopass.graph.state import Gathered, Input, State
from twopass.graph.storage import restored
from twopass.intake.intake import take_in
from twopass.runtime import Context

_GATHERED = get_type_hints(Gathered)


def prepare(state: Input, runtime: Runtime[Context]) -> State:
    given = runtime.context.given or restored(state)
    job = runtime.context.setup.job(given.get("options"))
    intake = take_in(given, runtime.context.run(job).settings)
    # A thread may hold an earlier run, to whose lists this one must not add.
    cleared = {name: Overwrite({} if get_origin(kind) is dict else []) for name, kind in _GATHERED.items()}
    return cast(State, cleared | {"route": Overwrite(["prepare"])}) | State(
        job=job, intake=intake, phase="overlap", batches=[], asks=[], repair_rounds=0, second_look=None, result=None
    )
