"""Walks the flow without LangGraph, which takes longer to import than most lists take to judge locally."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from twopass.chat.threads import run_here
from twopass.graph.ask import ask_judge
from twopass.graph.flow import DEDUPLICATION, WORKERS
from twopass.graph.prepare import prepare
from twopass.graph.state import State, updated
from twopass.models.questions import Progress
from twopass.result import Result
from twopass.runtime import Context, Setup


def can_walk(setup: Setup) -> bool:
    """Whether nothing is paid for, waited for or traced, so that one step after another will do."""
    return setup.is_local and not setup.settings.trace


def walk(setup: Setup, given: Mapping[str, Any], on_progress: Callable[[Progress], None]) -> Result:
    context = Context(setup, given)
    state, name = updated(State(), prepare(given, context)), next(iter(DEDUPLICATION))
    while True:
        node = DEDUPLICATION[name]
        state = updated(state, node.step(state, context))
        if not node.router:
            return cast(Result, state["result"])
        if isinstance(then := node.router(state, context), str):
            name = then
            continue
        for worker, task in then:
            phase, name = WORKERS[worker]
            state = updated(state, run_here(ask_judge(task, phase, context, on_progress)))
