"""The graph's state. All that is checkpointed is plain data, and none of it names a host, a file or a key."""

import operator
from typing import Annotated, Any, Literal, Required

from langgraph.channels import EphemeralValue
from langgraph.runtime import Runtime
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.chat.budget import Budget
from twopass.checks.resolution import Resolution, Settled
from twopass.graph.storage import ResultChannel
from twopass.intake.intake import Intake
from twopass.models.findings import Diagnostic
from twopass.models.job import Job
from twopass.models.questions import Ask, Halt
from twopass.models.result import Call, Result
from twopass.models.verdicts import Rank, Verdict
from twopass.runtime import Context, Run

Phase = Literal["overlap", "priority", "conflict"]
Given = Annotated[Any, EphemeralValue]
"""It lasts one step, so that it is stored once and cannot leak into a thread's next run."""


class Input(TypedDict, total=False):
    """Apart from `options`, these are `deduplicate`'s arguments."""

    items: Required[Given]
    context: Given
    decisions: Given
    against: Given
    corrections: Given
    pinned: Given
    prefer: Given
    options: Given


class Output(TypedDict):
    result: Annotated[Result, ResultChannel]


class Attempt(TypedDict, total=False):
    """What became of one question to the judge."""

    phase: Phase
    step: int
    is_repair: bool
    answered: list[str]
    unanswered: list[str]
    settled: list[list[str]]
    """The pairs that repair need not ask about again."""
    overflow: int
    """Set in place of the three lists if this many items did not fit the model's context."""
    halt: Halt | None


class Gathered(TypedDict, total=False):
    """What an update adds to, where it would replace any other key."""

    verdicts: Annotated[dict[str, Verdict], operator.or_]
    ranks: Annotated[dict[str, Rank], operator.or_]
    conflicts: Annotated[list[tuple[str, str, str]], operator.add]
    """Two items, and why they cannot both hold."""
    faults: Annotated[list[Diagnostic], operator.add]
    """Rows that could not be used."""
    attempts: Annotated[list[Attempt], operator.add]
    calls: Annotated[list[dict[str, Any]], operator.add]
    notes: Annotated[list[Diagnostic], operator.add]
    """What limits the evidence."""
    findings: Annotated[list[Diagnostic], operator.add]
    left_open: Annotated[list[Diagnostic], operator.add]
    route: Annotated[list[str], operator.add]


class State(Gathered, total=False):
    """A node gets all of it, and returns the keys that it changes."""

    result: Annotated[Result | None, ResultChannel]
    job: Job
    intake: Intake
    phase: Phase
    batches: list[list[Ask]]
    """The questions that go out next."""
    asks: list[Ask]
    """What a check wants repair to ask."""
    repair_rounds: int
    second_look: list[Diagnostic] | None
    outcome: dict[str, Verdict]
    """The final verdict on every input item, once pass 1 is closed."""


def run_of(state: State, runtime: Runtime[Context]) -> Run:
    return runtime.context.run(state["job"], spent_in(state))


def spent_in(state: State) -> tuple[int, int]:
    budget = Budget.after(map(Call.model_validate, state["calls"]))
    return budget.calls, budget.tokens


def halts_in(state: State) -> list[Halt]:
    return [halt for attempt in state["attempts"] if (halt := attempt.get("halt"))]


def compared_in(state: State) -> list[list[str]]:
    """The items that were answered together, batch by batch, outside repair."""
    return [each["answered"] for each in state["attempts"] if each.get("answered") and not each["is_repair"]]


def settled_in(state: State) -> Settled:
    return Settled(
        frozenset(pair) for each in state["attempts"] if each["phase"] == "overlap" for pair in each.get("settled", ())
    )


def resolution_of(state: State) -> Resolution:
    intake = state["intake"]
    scopes = {content["id"]: content["scope"] for content in intake["contents"] if "scope" in content}
    fixed = dict.fromkeys(intake["fixed"])
    return Resolution(intake["free"], fixed, state["verdicts"], settled_in(state), intake["keep_apart"], scopes)
