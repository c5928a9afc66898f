"""The graph: its nodes, edges and routers.

    prepare → resolve_overlaps → validate_survivors → prioritize → [order] → finalize → [describe]
                                   ↑    │       │         ↑   │
                                   │    ↓       ↓         │   ↓
                                   repair ← calibrate     repair

A node that has questions for the judge writes them to the state. Its router sends each batch to a `judge_…` worker, and
the node runs again when all have answered. A node whose checks doubt an answer writes its doubts, and goes to `repair`.

The judge proposes each merge in `resolve_overlaps`; with no model, by `evidence/merge_rule.py`. `validate_survivors`
calls the functions in `checks/`, so that is where a new check goes. When nothing is left to ask, `closing.py` undoes
the merges that are still in doubt, and settles each group's survivor.
"""

from functools import cache
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer, Send

from twopass.graph.calibrate import calibrate
from twopass.graph.check_conflicts import check_conflicts
from twopass.graph.compiled import Graph
from twopass.graph.describe import describe
from twopass.graph.finalize import finalize
from twopass.graph.order import order
from twopass.graph.prepare import prepare
from twopass.graph.prioritize import prioritize
from twopass.graph.repair import repair
from twopass.graph.resolve_overlaps import resolve_overlaps
from twopass.graph.review import review
from twopass.graph.state import Input, Output, State, phase_of, run_of
from twopass.graph.validate_survivors import validate_survivors
from twopass.graph.workers import ask_judge, send_batches
from twopass.runtime import Context, Setup

Builder = StateGraph[Any, Any, Any, Any]


def deduplication_graph(setup: Setup, checkpointer: Checkpointer = None, *, with_review: bool = False) -> Graph:
    """Return the graph that deduplicates a list, with this setup's judge and settings."""
    return Graph.of(_deduplication(with_review), setup, checkpointer)


def contradiction_graph(setup: Setup) -> Graph:
    """Return the graph that looks for contradictions. Its output is its whole state."""
    return Graph.of(_contradictions(), setup, checkpointer=False)


@cache
def _deduplication(with_review: bool) -> Any:
    graph: Builder = StateGraph(State, input_schema=Input, output_schema=Output)

    graph.add_node("prepare", prepare)
    graph.add_node("resolve_overlaps", resolve_overlaps)
    graph.add_node("validate_survivors", validate_survivors)
    graph.add_node("calibrate", calibrate)
    graph.add_node("prioritize", prioritize)
    graph.add_node("order", order)
    graph.add_node("repair", repair)
    graph.add_node("finalize", finalize)
    graph.add_node("describe", describe)

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "resolve_overlaps")
    graph.add_conditional_edges("resolve_overlaps", after_resolving, ["judge_overlaps", "validate_survivors"])
    graph.add_conditional_edges(
        "validate_survivors", after_validating, ["judge_repairs", "calibrate", "repair", "prioritize"]
    )
    graph.add_conditional_edges("calibrate", after_calibrating, ["repair", "validate_survivors"])
    graph.add_conditional_edges("prioritize", after_prioritizing, ["judge_priorities", "repair", "order", "finalize"])
    graph.add_conditional_edges("order", after_ordering, ["judge_orders", "repair", "finalize"])
    graph.add_conditional_edges("repair", after_repairing, ["judge_repairs", "judge_priorities", "judge_orders"])

    # The workers are one function under four names, since each returns its answers to another node.
    graph.add_node("judge_overlaps", ask_judge).add_edge("judge_overlaps", "resolve_overlaps")
    graph.add_node("judge_repairs", ask_judge).add_edge("judge_repairs", "validate_survivors")
    graph.add_node("judge_priorities", ask_judge).add_edge("judge_priorities", "prioritize")
    graph.add_node("judge_orders", ask_judge).add_edge("judge_orders", "order")

    last = "review" if with_review else END
    graph.add_conditional_edges("finalize", needs_describing, {True: "describe", False: last})
    graph.add_edge("describe", last)
    if with_review:
        graph.add_node("review", review).add_edge("review", END)
    return graph.compile(name="twopass")


@cache
def _contradictions() -> Any:
    graph: Builder = StateGraph(State, input_schema=Input)
    graph.add_node("prepare", prepare)
    graph.add_node("check_conflicts", check_conflicts)
    graph.add_node("judge_conflicts", ask_judge)

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "check_conflicts")
    graph.add_conditional_edges("check_conflicts", after_checking_conflicts, ["judge_conflicts", END])
    graph.add_edge("judge_conflicts", "check_conflicts")
    return graph.compile(name="twopass")


def after_resolving(state: State, runtime: Runtime[Context]) -> list[Send] | Literal["validate_survivors"]:
    return send_batches("judge_overlaps", state, runtime) or "validate_survivors"


def after_validating(
    state: State, runtime: Runtime[Context]
) -> list[Send] | Literal["calibrate", "repair", "prioritize"]:
    if "outside_band" in state.get("doubts", {}):
        return "calibrate"
    if _needs_repair(state):
        return "repair"
    return send_batches("judge_repairs", state, runtime) or "prioritize"


def after_calibrating(state: State) -> Literal["repair", "validate_survivors"]:
    return "repair" if _needs_repair(state) else "validate_survivors"


def after_prioritizing(state: State, runtime: Runtime[Context]) -> list[Send] | Literal["repair", "order", "finalize"]:
    if _needs_repair(state):
        return "repair"
    if sends := send_batches("judge_priorities", state, runtime):
        return sends
    return "order" if run_of(state, runtime).settings.rank_by else "finalize"


def after_ordering(state: State, runtime: Runtime[Context]) -> list[Send] | Literal["repair", "finalize"]:
    if _needs_repair(state):
        return "repair"
    return send_batches("judge_orders", state, runtime) or "finalize"


def after_repairing(state: State, runtime: Runtime[Context]) -> list[Send]:
    workers = {"overlap": "judge_repairs", "priority": "judge_priorities", "order": "judge_orders"}
    return send_batches(workers[phase_of(state)], state, runtime)


def needs_describing(state: State, runtime: Runtime[Context]) -> bool:
    return run_of(state, runtime).settings.describes


def after_checking_conflicts(state: State, runtime: Runtime[Context]) -> list[Send] | str:
    return send_batches("judge_conflicts", state, runtime) or END


def _needs_repair(state: State) -> bool:
    return bool(state.get("doubts", {}).get("asks"))
