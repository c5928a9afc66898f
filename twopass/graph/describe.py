"""The node `describe`, which a run enters if it is to name its groups, split items or find themes."""

import json
from typing import cast

from langchain_core.runnables import RunnableLambda
from langgraph.runtime import get_runtime

from twopass import describing
from twopass.graph.state import State, run_of
from twopass.graph.storage import to_write
from twopass.result import Result
from twopass.runtime import Context, Run


async def _describe(state: State, run: Run) -> State:
    result = cast(Result, state["result"])
    if run.settings.split:  # a part may belong to any accepted item, and the result holds only those that it names
        result = result.model_copy(update={"accepted": json.loads(state["intake"]["accepted"])})
    result = await describing.describe(result, run)
    named = {item: result.accepted[item] for d in result.decisions for item in d.supported if item in result.accepted}
    return State(result=to_write(result.model_copy(update={"accepted": named, "route": [*result.route, "describe"]})))


async def _awaited(state: State) -> State:
    return await _describe(state, run_of(state, get_runtime(Context)))


def _blocking(state: State) -> State:
    runtime = get_runtime(Context)
    assert runtime.context.portal, "`Graph.stream` opens one"
    return cast(State, runtime.context.portal.call(_describe, state, run_of(state, runtime)))


describe = RunnableLambda(_blocking, afunc=_awaited, name="describe")
"""The node, for `invoke` and for `ainvoke`."""
