"""The search for contradictions. Asks until each related pair has been answered together, or the rounds run out."""

from typing import Literal

from twopass.errors import InputError
from twopass.graph.ask import Errand, errands
from twopass.graph.batching import Batcher
from twopass.graph.state import State, compared_in, halts_in, run_of
from twopass.runtime import Context


def check_conflicts(state: State, context: Context) -> State:
    run = run_of(state, context)
    if len(state["intake"]["contents"]) < 2:
        return State(phase="conflict")
    if not hasattr(judge := run.judge(state["intake"]["contents"]), "find_conflicts"):
        raise InputError(f"the judge {type(judge).__name__} cannot look for contradictions: it has no find_conflicts")
    is_over = halts_in(state) or state["route"].count("check_conflicts") > run.settings.cross_rounds
    batches = [] if is_over else Batcher(run, state, "contradictions").related_round(compared_in(state))
    if not batches:
        run.finish()
    return State(phase="conflict", batches=batches, route=["check_conflicts"])


def after_checking(state: State, context: Context) -> list[Errand] | Literal["__end__"]:
    return errands("judge_conflicts", state, context) or "__end__"
