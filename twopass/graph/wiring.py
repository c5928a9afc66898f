"""The nodes and the edges between them."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from twopass.chat.threads import wait_for
from twopass.graph.finalize import finalize
from twopass.graph.prepare import prepare
from twopass.graph.prioritize import after_prioritizing, prioritize
from twopass.graph.repair import after_repairing, repair
from twopass.graph.resolve_overlaps import after_resolving, resolve_overlaps
from twopass.graph.review import review
from twopass.graph.runs import Runs, Setup
from twopass.graph.state import Output, State, Update
from twopass.graph.validate_survivors import after_validating, validate_survivors
from twopass.graph.workers import Task, judge_overlaps, judge_priorities
from twopass.intake.intake import Input

Graph = CompiledStateGraph[Any, None, Any, Any]

# Every loop has its own counter, so the recursion limit only has to stay out of the way. So does the pool of
# threads: if workers filled it, checkpoint writes would queue behind them, and a kill would lose paid answers.
_LIMITS: dict[str, Any] = {"recursion_limit": 1_000, "max_concurrency": 100_000}


def compile_graph(setup: Setup, checkpointer: Checkpointer = None, *, with_review: bool = False) -> Graph:
    runs = Runs(setup)
    graph: StateGraph[Any, None, Any, Any] = StateGraph(State, input_schema=Input, output_schema=Output)
    for node in (prepare, resolve_overlaps, validate_survivors, repair, prioritize, finalize):
        graph.add_node(node.__name__, partial(node, runs=runs))
    graph.add_node("judge_overlaps", _worker(judge_overlaps, runs))
    graph.add_node("judge_repairs", _worker(judge_overlaps, runs))
    graph.add_node("judge_priorities", _worker(judge_priorities, runs))

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "resolve_overlaps")
    graph.add_conditional_edges(
        "resolve_overlaps", partial(after_resolving, runs=runs), ["judge_overlaps", "validate_survivors"]
    )
    graph.add_edge("judge_overlaps", "resolve_overlaps")
    graph.add_conditional_edges("validate_survivors", after_validating)
    graph.add_conditional_edges("repair", partial(after_repairing, runs=runs), ["judge_repairs", "judge_priorities"])
    graph.add_edge("judge_repairs", "validate_survivors")
    graph.add_conditional_edges(
        "prioritize", partial(after_prioritizing, runs=runs), ["judge_priorities", "repair", "finalize"]
    )
    graph.add_edge("judge_priorities", "prioritize")
    if with_review:
        graph.add_node(review)
        graph.add_edge("finalize", "review")
    graph.add_edge("review" if with_review else "finalize", END)
    return graph.compile(checkpointer, name="twopass").with_config(**_LIMITS)


def _worker(work: Callable[[Task, Runs], Coroutine[Any, Any, Update]], runs: Runs) -> RunnableLambda[Task, Update]:
    """An async node with a blocking twin, without which `invoke` would refuse it."""

    async def run(task: Task) -> Update:
        return await work(task, runs)

    def run_blocking(task: Task) -> Update:
        return wait_for(run(task))

    return RunnableLambda(run_blocking, afunc=run, name=work.__name__)
