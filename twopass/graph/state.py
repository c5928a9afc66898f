"""The graph's input, state and output. All that is checkpointed is plain data that names no host, file or key."""

import operator
from contextvars import copy_context
from typing import Annotated, Any, Literal, Required, Unpack

from langgraph.channels import EphemeralValue
from langgraph.runtime import Runtime
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.chat.budget import Budget
from twopass.graph.storage import ResultChannel
from twopass.intake.intake import Intake
from twopass.models.calibration import Side
from twopass.models.calls import Call
from twopass.models.findings import Diagnostic, FindingData
from twopass.models.job import Job
from twopass.models.questions import Ask, Halt, Node
from twopass.models.verdicts import Profile, Rank, Verdict
from twopass.result import Result
from twopass.runtime import Context, Run

Phase = Literal["overlap", "priority", "order", "conflict"]
"""The kind of question that the judge is asked."""
Stage = Literal["start", "across", "pairs", "priority", "order", "conflict"]
"""The stages of pass 1, which `resolve_overlaps.py` describes, and then the other phases."""


class Position(TypedDict, total=False):
    """Where the run stands. Every loop in the graph is bounded by one of these counters."""

    stage: Stage
    round: int
    """How many rounds of questions the whole run has sent."""
    splits: int
    """How often the latest round's batches were halved, because they were too much for the judge."""
    stage_rounds: int
    """How many rounds this stage has sent, without those of repair."""
    repair_rounds: int
    """How many rounds of repair this pass, or this round of ordering, has had."""
    is_calibrated: bool


class Questions(TypedDict):
    """One round of questions for the judge."""

    node: Node
    batches: list[list[Ask]]


class Doubts(TypedDict, total=False):
    """What a check hands on to `calibrate` or `repair`."""

    findings: list[Diagnostic]
    outside_band: Side
    asks: list[Ask]


class Attempt(TypedDict, total=False):
    """One question to the judge, and what came of it. `history.py` reads these."""

    phase: Required[Phase]
    node: Required[Node]
    round: Required[int]
    splits: Required[int]

    answered: list[str]
    unanswered: list[str]
    to_halve: list[Ask]
    """Set in place of those two if the question is to be asked again in smaller batches."""
    refusal: str
    halt: Halt

    faults: list[Diagnostic]
    """Pass 1: the rows that could not be used."""
    is_muddled: bool
    """Pass 1: the reply contradicted itself, though the question was too short to halve."""
    settled: list[list[str]]
    """Pass 1: the pairs that repair need not ask about again."""
    is_alone: bool
    """Pass 1: the question showed nothing but that one pair, or that one item."""
    profiles: dict[str, Profile]
    group_names: dict[str, str]
    ranks: dict[str, Rank]
    order: list[str]
    """The items shown, the best first. `reasons` explains their places."""
    reasons: dict[str, str]
    conflicts: list[tuple[str, str, str]]
    """Two items, and why they cannot both hold."""


class State(TypedDict, total=False):
    """A node gets all of it, and returns the keys that it changes. An update adds to a key that has an operator."""

    job: Job
    intake: Intake
    position: Annotated[Position, operator.or_]

    # From one node to the next. They last for one step.
    questions: Annotated[Questions, EphemeralValue]
    doubts: Annotated[Doubts, EphemeralValue]

    # What has happened.
    attempts: Annotated[list[Attempt], operator.add]
    calls: Annotated[list[dict[str, Any]], operator.add]
    findings: Annotated[list[FindingData], operator.add]
    route: Annotated[list[str], operator.add]

    # What is decided.
    verdicts: Annotated[dict[str, Verdict], operator.or_]
    """The latest usable verdict on each item, before any check."""
    outcome: dict[str, Verdict]
    """The final verdict on every input item, once pass 1 is closed."""
    result: Annotated[Result | None, ResultChannel]


Argument = Annotated[Any, EphemeralValue]
"""It lasts one step, so that it is stored once and cannot leak into a thread's next run."""


class Input(TypedDict, total=False):
    """`deduplicate`'s arguments, with `options`, and with what results in `against` hold beyond their survivors."""

    items: Required[Argument]
    context: Argument
    decisions: Argument
    against: Argument
    accepted_groups: Argument
    corrections: Argument
    pinned: Argument
    prefer: Argument
    options: Argument


class Output(TypedDict):
    result: Annotated[Result, ResultChannel]


def phase_of(state: State) -> Phase:
    stage = state["position"]["stage"]
    return stage if stage in ("priority", "order", "conflict") else "overlap"


def next_round(state: State, node: Node, batches: list[list[Ask]], **position: Unpack[Position]) -> State:
    """Return the update that sends these batches to the judge, and moves the position as given."""
    return State(
        questions=Questions(node=node, batches=batches),
        position=Position(round=state["position"]["round"] + 1, splits=0) | position,
        route=[node],
    )


def spent_in(state: State) -> tuple[int, int]:
    """Count the calls and the tokens that the run has paid for."""
    budget = Budget.after(map(Call.model_validate, state["calls"]))
    return budget.calls, budget.tokens


def run_of(state: State, runtime: Runtime[Context]) -> Run:
    """Return the run's settings, evidence and judge, which no checkpoint holds."""
    return open_run(runtime, state["job"], spent_in(state))


def open_run(runtime: Runtime[Context], job: Job, spent: tuple[int, int] = (0, 0)) -> Run:
    """Return the job's run, with its progress going to the graph's `custom` stream."""
    run, variables = runtime.context.run(job, spent), copy_context()
    # LangGraph's writer reads context variables, which a thread that the evidence starts would lack.
    run.stream_writer = lambda progress: variables.copy().run(runtime.stream_writer, progress)
    return run
