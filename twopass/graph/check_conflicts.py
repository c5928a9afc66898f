"""The node `check_conflicts`, which is the search for contradictions."""

from langgraph.runtime import Runtime

from twopass.errors import InputError
from twopass.graph.batching import Batcher
from twopass.graph.halving import halve_failed
from twopass.graph.history import compared_in, halt_in
from twopass.graph.state import State, next_round, run_of
from twopass.runtime import Context


def check_conflicts(state: State, runtime: Runtime[Context]) -> State:
    """Ask until each related pair has been answered together, or the rounds run out."""
    run, contents, rounds = run_of(state, runtime), state["intake"]["contents"], state["position"]["stage_rounds"]
    if len(contents) < 2:
        return State()
    if not hasattr(judge := run.judge(contents), "find_conflicts"):
        raise InputError(f"the judge {type(judge).__name__} cannot look for contradictions: it has no find_conflicts")
    if smaller := halve_failed(state, run):
        return smaller
    may_ask = rounds <= run.settings.cross_rounds and not halt_in(state)
    if may_ask and (batches := Batcher(run, state, "contradictions").related_pairs(compared_in(state))):
        return next_round(state, "contradictions", batches, stage="conflict", stage_rounds=rounds + 1)
    run.finish()
    return State()
