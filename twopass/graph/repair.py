"""Puts a check's open findings to the judge. The answers return to that check."""

from twopass.graph.ask import Errand, errands
from twopass.graph.batching import Batcher
from twopass.graph.state import State, run_of
from twopass.runtime import Context

_WORKERS = {"overlap": "judge_repairs", "priority": "judge_priorities", "order": "judge_orders"}


def repair(state: State, context: Context) -> State:
    batcher = Batcher(run_of(state, context), state, "repair", state["asks"])
    batches = (batcher.shuffled_sets if state["phase"] == "order" else batcher.in_order)(state["asks"])
    return State(batches=batches, asks=[], repair_rounds=state["repair_rounds"] + 1, route=["repair"])


def after_repairing(state: State, context: Context) -> list[Errand]:
    return errands(_WORKERS[state["phase"]], state, context)
