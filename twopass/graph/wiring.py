"""Makes a LangGraph of a flow."""

from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Checkpointer, Overwrite, Send

from twopass.chat.threads import wait_for
from twopass.graph.ask import Task, ask_judge
from twopass.graph.compiled import Graph
from twopass.graph.flow import CONTRADICTIONS, DEDUPLICATION, WORKERS, Flow, Node
from twopass.graph.prepare import prepare
from twopass.graph.review import review
from twopass.graph.state import Anew, State
from twopass.graph.storage import Input, Output, StoredState, restored, to_write
from twopass.graph.upgrade import upgrading, with_contents
from twopass.intake.intake import as_stored
from twopass.runtime import Context, Setup

Builder = StateGraph[Any, Any, Any, Any]


def compile_graph(setup: Setup, checkpointer: Checkpointer = None, *, with_review: bool = False) -> Graph:
    graph = _wired(DEDUPLICATION, Output)
    if with_review:
        graph.add_node(review, input_schema=StoredState).add_edge("finalize", "review")
    graph.add_edge("review" if with_review else "finalize", END)
    return _compiled(graph, setup, checkpointer)


def compile_conflict_graph(setup: Setup) -> Graph:
    """Its output is its whole state."""
    return _compiled(_wired(CONTRADICTIONS, StoredState), setup, checkpointer=False)


def _compiled(graph: Builder, setup: Setup, checkpointer: Checkpointer) -> Graph:
    # If workers filled the pool of threads, checkpoint writes would queue, and a kill would lose paid answers.
    return Graph(setup=setup, **vars(graph.compile(checkpointer, name="twopass").with_config(max_concurrency=100_000)))


def _wired(flow: Flow, output: type) -> Builder:
    graph: Builder = StateGraph(StoredState, input_schema=Input, output_schema=output)
    graph.add_node("prepare", _prepare).add_edge(START, "prepare").add_edge("prepare", next(iter(flow)))
    for name, node in flow.items():
        _add_node(graph, name, node)
    for name in (name for name, worker in WORKERS.items() if worker.then in flow):
        _add_worker(graph, name)
    return graph


def _prepare(state: Input, runtime: Runtime[Context]) -> Any:
    return _as_writes(prepare(runtime.context.given or restored(state), runtime.context))


def _add_node(graph: Builder, name: str, node: Node) -> None:
    def step(state: StoredState, runtime: Runtime[Context]) -> Any:
        return _as_writes(upgrading(node.step)(state, runtime.context))

    def route(state: StoredState, runtime: Runtime[Context]) -> Any:
        assert node.router
        then = node.router(state, runtime.context)
        return then if isinstance(then, str) else [Send(*errand) for errand in then]

    graph.add_node(name, step)
    if node.router:
        graph.add_conditional_edges(name, route, list(node.targets))


def _add_worker(graph: Builder, name: str) -> None:
    """An async node with a blocking twin, without which `invoke` would refuse it."""
    phase, then = WORKERS[name]

    async def work(task: Task) -> State:
        return await ask_judge(with_contents(task), phase, get_runtime(Context).context, get_stream_writer())

    graph.add_node(name, RunnableLambda(lambda task: wait_for(work, task), afunc=work, name=name)).add_edge(name, then)


def _as_writes(update: State) -> dict[str, Any]:
    writes = {key: Overwrite(value.value) if isinstance(value, Anew) else value for key, value in update.items()}
    if "intake" in update:
        writes["intake"] = as_stored(update["intake"])
    if result := update.get("result"):
        writes["result"] = to_write(result)
    return writes
