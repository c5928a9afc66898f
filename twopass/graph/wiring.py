"""The nodes and the edges between them."""

from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Checkpointer

from twopass.chat.threads import wait_for
from twopass.graph.ask import Task, ask_judge
from twopass.graph.check_conflicts import after_checking, check_conflicts
from twopass.graph.compiled import Graph
from twopass.graph.finalize import finalize
from twopass.graph.order import after_ordering, order
from twopass.graph.overflow import refitting
from twopass.graph.prepare import prepare
from twopass.graph.prioritize import after_prioritizing, prioritize
from twopass.graph.repair import after_repairing, repair
from twopass.graph.resolve_overlaps import after_resolving, resolve_overlaps
from twopass.graph.review import review
from twopass.graph.state import Input, Output, Phase, State
from twopass.graph.upgrade import upgrading, with_contents
from twopass.graph.validate_survivors import after_validating, validate_survivors
from twopass.runtime import Context, Setup

Builder = StateGraph[Any, Any, Any, Any]


def compile_graph(setup: Setup, checkpointer: Checkpointer = None, *, with_review: bool = False) -> Graph:
    graph: Builder = StateGraph(State, input_schema=Input, output_schema=Output)
    graph.add_node(prepare)
    asking = map(refitting, (resolve_overlaps, validate_survivors, prioritize, order))
    for node in (*asking, repair, finalize):
        graph.add_node(node.__name__, upgrading(node))  # type: ignore[arg-type]
    _add_worker(graph, "judge_overlaps", "overlap", then="resolve_overlaps")
    _add_worker(graph, "judge_repairs", "overlap", then="validate_survivors")
    _add_worker(graph, "judge_priorities", "priority", then="prioritize")
    _add_worker(graph, "judge_orders", "order", then="order")

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "resolve_overlaps")
    graph.add_conditional_edges("resolve_overlaps", after_resolving, ["judge_overlaps", "validate_survivors"])
    graph.add_conditional_edges("validate_survivors", after_validating, ["judge_repairs", "repair", "prioritize"])
    graph.add_conditional_edges("repair", after_repairing, ["judge_repairs", "judge_priorities", "judge_orders"])
    graph.add_conditional_edges("prioritize", after_prioritizing, ["judge_priorities", "repair", "order", "finalize"])
    graph.add_conditional_edges("order", after_ordering, ["judge_orders", "repair", "finalize"])
    if with_review:
        graph.add_node(review).add_edge("finalize", "review")
    graph.add_edge("review" if with_review else "finalize", END)
    return _compiled(graph, setup, checkpointer)


def compile_conflict_graph(setup: Setup) -> Graph:
    """Its output is its whole state."""
    graph: Builder = StateGraph(State, input_schema=Input)
    graph.add_node(prepare).add_node("check_conflicts", refitting(check_conflicts))  # type: ignore[arg-type]
    graph.add_edge(START, "prepare").add_edge("prepare", "check_conflicts")
    _add_worker(graph, "judge_conflicts", "conflict", then="check_conflicts")
    graph.add_conditional_edges("check_conflicts", after_checking, ["judge_conflicts", END])
    return _compiled(graph, setup, checkpointer=False)


def _compiled(graph: Builder, setup: Setup, checkpointer: Checkpointer) -> Graph:
    # If workers filled the pool of threads, checkpoint writes would queue, and a kill would lose paid answers.
    return Graph(setup=setup, **vars(graph.compile(checkpointer, name="twopass").with_config(max_concurrency=100_000)))


def _add_worker(graph: Builder, name: str, phase: Phase, then: str) -> None:
    """An async node with a blocking twin, without which `invoke` would refuse it."""

    async def work(task: Task) -> State:
        return await ask_judge(with_contents(task), phase, get_runtime(Context).context)

    graph.add_node(name, RunnableLambda(lambda task: wait_for(work, task), afunc=work, name=name)).add_edge(name, then)
