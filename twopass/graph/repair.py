"""Puts a check's open findings to the judge. The answers return to that check."""

from langgraph.runtime import Runtime
from langgraph.types import Send

from twopass.graph.ask import sends
from twopass.graph.batching import Batcher
from twopass.graph.state import State, run_of
from twopass.runtime import Context

_WORKERS = {"overlap": "judge_repairs", "priority": "judge_priorities", "order": "judge_orders"}


def repair(state: State, runtime: Runtime[Context]) -> State:
    batcher = Batcher(run_of(state, runtime), state, "repair", state["asks"])
    batches = (batcher.shuffled_sets if state["phase"] == "order" else batcher.in_order)(state["asks"])
    return State(batches=batches, asks=[], repair_rounds=state["repair_rounds"] + 1, route=["repair"])


def after_repairing(state: State, runtime: Runtime[Context]) -> list[Send]:
    return sends(_WORKERS[state["phase"]], state, runtime)
