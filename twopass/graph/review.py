"""The optional last step: the run pauses, and a person edits the plan."""

from typing import Any, TypedDict, cast

from langgraph.types import interrupt

from twopass.errors import InputError
from twopass.graph.state import State
from twopass.graph.storage import to_write
from twopass.result import Result
from twopass.review import apply_plan, plan_of


class ReviewRequest(TypedDict):
    """The value of the interrupt. Resume with the edited plan, or with True to accept the result as it is."""

    plan: str
    error: str | None
    """What was wrong with the last answer."""


def review(state: State) -> State:
    """Interrupt the run with its plan, and apply the plan that it is resumed with."""
    result = cast(Result, state["result"])
    request = ReviewRequest(plan=plan_of(result), error=None)
    while True:
        answer = interrupt(request)
        try:
            reviewed = _answered(result, answer)
        except InputError as error:
            # Raising would wedge the thread: LangGraph replays the same answer whenever the node runs again.
            request = ReviewRequest(
                plan=answer if isinstance(answer, str) and answer else request["plan"], error=str(error)
            )
        else:
            return State(result=to_write(reviewed.model_copy(update={"route": [*result.route, "review"]})))


def _answered(result: Result, answer: Any) -> Result:
    if answer is True:
        return result
    if not isinstance(answer, str):
        raise InputError("resume with the plan's text, or with True to accept the result as it is")
    return apply_plan(result, answer)
