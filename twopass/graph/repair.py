"""Puts a check's open findings to the judge. The answers return to that check."""

from langgraph.types import Send

from twopass.graph.batching import Batcher
from twopass.graph.runs import Runs
from twopass.graph.state import State, Update
from twopass.graph.workers import sends
from twopass.judges.prompts import EXCERPT_CHARS


def repair(state: State, runs: Runs) -> Update:
    item_chars = EXCERPT_CHARS if _is_pass_2(state) else None
    batcher = Batcher(runs.get(state["job"]), state["intake"], state["overflows"], item_chars)
    return {
        "batches": batcher.in_order(state["asks"]),
        "asks": [],
        "repair_rounds": state["repair_rounds"] + 1,
        "route": ["repair"],
    }


def after_repairing(state: State, runs: Runs) -> list[Send]:
    return sends("judge_priorities" if _is_pass_2(state) else "judge_repairs", "repair", state, runs)


def _is_pass_2(state: State) -> bool:
    return state["outcome"] is not None
