"""Lets a run go on that version 0.1 checkpointed. Its answers are kept; what repair had settled may be asked again."""

from functools import wraps
from typing import Any

from twopass.graph.state import Attempt, State, Step
from twopass.models.job import Job
from twopass.runtime import Context


def upgrading(node: Step) -> Step:
    """The first node to meet an old state writes what it lacks."""

    @wraps(node)
    def run(state: State, context: Context) -> State:
        if "phase" in state:
            return node(state, context)
        answered = [[ask["id"] for ask in batch if ask["id"] in state["verdicts"]] for batch in state["batches"]]
        lacking = State(
            phase="priority" if "prioritize" in state["route"] else "overlap",
            job=with_effort(state["job"]),
            intake=with_contents(state["intake"]),
            attempts=[Attempt(phase="overlap", step=0, is_repair=False, answered=ids) for ids in answered if ids],
        )
        return lacking | node(state | lacking | State(attempts=lacking["attempts"] + state["attempts"]), context)

    return run


def with_effort(job: Job) -> Job:
    return job if "effort" in job else job | {"effort": "fast"}


def with_contents(stored: Any) -> Any:
    """An intake or a worker's task, whose contents were called cards. Its job knew only fast effort."""
    if "job" in stored:
        stored = {**stored, "job": with_effort(stored["job"])}
    return {"contents" if key == "cards" else key: value for key, value in stored.items()}
