"""The graph's state. All that is checkpointed is plain data, and none of it names a host, a file or a key."""

import operator
from collections.abc import Sequence
from typing import Annotated, Any, Self

from langgraph.channels import EphemeralValue, LastValue
from langgraph.config import get_config
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.checks.ledger import Ledger, Settled
from twopass.intake.intake import Intake
from twopass.models.findings import Doubt
from twopass.models.questions import Ask, Halt
from twopass.models.result import Result
from twopass.models.verdicts import Rank, Verdict

Update = dict[str, Any]


class Job(TypedDict):
    """What identifies a run, small enough to go to every worker."""

    id: str
    options: dict[str, Any]
    setup: str
    """A digest of the settings and the judge."""
    input: str
    """A digest of the intake."""
    is_one_batch: bool


class _ResultData(dict[str, Any]):
    """Data to a checkpointer. In this process it also carries the result, and so the caller's own objects."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.model_dump())
        self.result = result


def result_update(result: Result) -> Update:
    """A checkpointer saves a node's writes as they are, before any channel sees them. With no thread there is none."""
    return {"result": _ResultData(result) if "thread_id" in get_config().get("configurable", {}) else result}


def _as_result(value: Any) -> Any:
    if isinstance(value, _ResultData):
        return value.result
    return Result.model_validate(value) if isinstance(value, dict) else value


class ResultChannel(LastValue[Any]):
    """Holds a `Result`, and checkpoints it as format-1 data."""

    def update(self, values: Sequence[Any]) -> bool:
        return super().update([_as_result(value) for value in values])

    def checkpoint(self) -> Any:
        return self.value.model_dump() if isinstance(self.value, Result) else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        return super().from_checkpoint(_as_result(checkpoint))


class Output(TypedDict):
    result: Annotated[Result, ResultChannel]


class Gathered(TypedDict):
    """What concurrent workers add to."""

    verdicts: Annotated[dict[str, Verdict], operator.or_]
    ranks: Annotated[dict[str, Rank], operator.or_]
    faults: Annotated[list[Doubt], operator.add]
    """Rows that could not be used."""
    met: Annotated[list[list[str]], operator.add]
    """The items of each batch of pass 1 that were answered."""
    unanswered: Annotated[list[str], operator.add]
    settled: Annotated[list[list[str]], operator.add]
    reranked: Annotated[list[str], operator.add]
    overflows: Annotated[list[int], operator.add]
    """The sizes of the batches that did not fit the model's context."""
    usable: Annotated[list[int], operator.add]
    """For each question put to the judge, its number of usable rows."""
    calls: Annotated[list[dict[str, Any]], operator.add]
    halts: Annotated[list[Halt], operator.add]
    findings: Annotated[list[Doubt], operator.add]
    left_open: Annotated[list[Doubt], operator.add]
    route: Annotated[list[str], operator.add]


class State(Output, Gathered):
    # The input lasts one step, so that it is stored once and cannot leak into a thread's next run.
    items: Annotated[Any, EphemeralValue]
    context: Annotated[Any, EphemeralValue]
    decisions: Annotated[Any, EphemeralValue]
    against: Annotated[Any, EphemeralValue]
    corrections: Annotated[Any, EphemeralValue]
    pinned: Annotated[Any, EphemeralValue]
    prefer: Annotated[Any, EphemeralValue]
    options: Annotated[Any, EphemeralValue]

    job: Job
    intake: Intake
    batches: list[list[Ask]]
    """The questions that go out next."""
    asks: list[Ask]
    """What a check wants repair to ask."""
    overlap_rounds: int
    repair_rounds: int
    second_look: list[Doubt] | None
    outcome: dict[str, Verdict] | None
    """The final verdict on every input item, once pass 1 is closed."""


def ledger_of(state: State) -> Ledger:
    intake = state["intake"]
    keep_apart = [(one, other) for one, other in intake["keep_apart"]]
    fixed = dict.fromkeys(intake["fixed"])
    return Ledger(intake["free"], fixed, state["verdicts"], Settled(state["settled"]), keep_apart)
