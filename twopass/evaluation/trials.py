"""One system's answer on one list."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from twopass.chat.budget import usage_of
from twopass.migrations import RECORDING_VERSION
from twopass.models.calls import Call
from twopass.models.findings import HALTS, Status
from twopass.result import Result

Provenance = Literal["measured", "replayed", "simulated"]


class GivenDecision(BaseModel):
    """A decision as a system gave it, unchecked: `absorbed_into` may name anything."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    decision: str
    absorbed_into: str | None = None
    priority: str | None = None
    justification: str | None = None


class SystemOutput(BaseModel):
    rows: list[GivenDecision] = []
    status: Status = "ok"
    error: str | None = None
    calls: list[Call] = []

    @classmethod
    def of(cls, result: Result) -> Self:
        rows = [GivenDecision.model_validate(decision, from_attributes=True) for decision in result.decisions]
        status: Status = "failed" if _gave_no_answer(result) else result.status
        return cls(rows=rows, status=status, error=result.problem, calls=result.calls)

    @property
    def usage(self) -> tuple[int, int]:
        """Input and output tokens."""
        usages = [usage_of(call) for call in self.calls]
        return sum(read for read, _ in usages), sum(written for _, written in usages)


class Trial(BaseModel):
    """One run of a system on a list, with what it cost. It is one line of a recording."""

    system: str
    model: str
    case: str
    repeat: int = 0
    """Trials of one system that differ only in this saw the same list in different orders."""
    evidence: Provenance = "measured"
    output: SystemOutput
    calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    variant: str = ""
    """Tells apart the trials that are pooled under one name, such as several models' recorded runs."""
    position: int = 0
    """Its place in the plan. A recording is written in the order in which trials finish."""
    version: int = 1
    """The recording's format version; see `migrations.py`."""
    from_elsewhere: bool = False
    """Another program made the run."""

    @property
    def name(self) -> str:
        return f"{self.system} / {self.model}"

    @classmethod
    def of(cls, output: SystemOutput, **identity: object) -> Self:
        read, written = output.usage
        usage = {"calls": len(output.calls), "input_tokens": read, "output_tokens": written}
        return cls.model_validate({"output": output, "version": RECORDING_VERSION, **usage, **identity})


def _gave_no_answer(result: Result) -> bool:
    """Whether a run was cut short, or only its pass 2 worked. Such a run keeps every item, and must not be scored."""
    was_halted = any(f.kind in HALTS and f.state == "open" for f in result.findings)
    undecided = [decision.decision == "unresolved" for decision in result.decisions if decision.survives]
    nothing_judged = all(d.survives or d.source != "judge" for d in result.decisions) and all(undecided)
    return was_halted or (bool(result.calls) and nothing_judged)
