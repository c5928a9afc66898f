"""The node `describe`, which a run enters if it is to name its groups, split items or find themes."""

from typing import cast

from langchain_core.runnables import RunnableLambda
from langgraph.runtime import get_runtime

from twopass import describing
from twopass.graph.state import State, run_of
from twopass.graph.storage import to_write
from twopass.result import Result
from twopass.runtime import Context, Run


async def _describe(state: State, run: Run) -> State:
    result = await describing.describe(cast(Result, state["result"]), run)
    return State(result=to_write(result.model_copy(update={"route": [*result.route, "describe"]})))


async def _awaited(state: State) -> State:
    return await _describe(state, run_of(state, get_runtime(Context)))


def _blocking(state: State) -> State:
    runtime = get_runtime(Context)
    assert runtime.context.portal, "`Graph.stream` opens one"
    return cast(State, runtime.context.portal.call(_describe, state, run_of(state, runtime)))


describe = RunnableLambda(_blocking, afunc=_awaited, name="describe")
"""The node, for `invoke` and for `ainvoke`."""
