"""Puts a check's open findings to the judge. The answers return to that check."""

from langgraph.runtime import Runtime
from langgraph.types import Send

from twopass.graph.ask import sends
from twopass.graph.batching import Batcher
from twopass.graph.state import State, run_of
from twopass.runtime import Context


def repair(state: State, runtime: Runtime[Context]) -> State:
    batches = Batcher(run_of(state, runtime), state, "repair", state["asks"]).in_order(state["asks"])
    return State(batches=batches, asks=[], repair_rounds=state["repair_rounds"] + 1, route=["repair"])


def after_repairing(state: State, runtime: Runtime[Context]) -> list[Send]:
    return sends("judge_priorities" if state["phase"] == "priority" else "judge_repairs", state, runtime)
