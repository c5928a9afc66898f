"""Runs that were paid for once: our own recordings, to replay, and other programs' runs, to score."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from twopass.chat.protocol import ChatError, Reply, Request, prompt_key
from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.lenient import LenientModel
from twopass.evaluation.trials import GivenDecision, SystemOutput, Trial
from twopass.files.decoding import numbered_lines, parse_json, read_text
from twopass.grouping import grouped
from twopass.models.calls import Call
from twopass.models.validation import explained


class ReplayedChat:
    """Answers a prompt with the reply that it got when it was recorded."""

    def __init__(self, name: str, calls: Iterable[Call]) -> None:
        self.name = name
        self.missed = False
        self._calls = grouped((prompt_key(call.messages), call) for call in calls)

    async def complete(self, request: Request) -> Reply:
        recorded = self._calls.get(prompt_key(request.messages))
        if not recorded:
            self.missed = True
            raise ChatError("fatal", "a prompt is not in the recording: the lists, settings or prompts have changed")
        call = recorded.pop(0)
        if call.reply is None:
            raise ChatError(call.failure or "transient", call.error or "", retry_after=0)
        return Reply(call.reply, call.finish_reason, call.input_tokens, call.output_tokens)


class RecordedDecision(LenientModel, GivenDecision):
    """A decision of another program. An unknown word is refused, so that it is not scored as "keep"."""

    decision: Literal["keep", "absorb", "remove", "unresolved"]
    priority: Literal["primary", "secondary"] | None = None

    @field_validator("decision", "priority", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() or None if isinstance(word, str) else word


class RecordedRun(LenientModel):
    """Another program's answer on one of the lists."""

    list: str
    decisions: Sequence[RecordedDecision]
    architecture: str = "recorded"
    iteration: str = ""
    model: str = "unknown"
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None

    def trial(self, *, by_model: bool = False) -> Trial:
        """Convert the run to a trial, even if it has no decision."""
        return Trial(
            system=f"{self.architecture} {self.iteration}".strip(),
            model=self.model if by_model else "all",
            variant=self.model,
            case=self.list,
            evidence="replayed",
            from_elsewhere=True,
            output=SystemOutput(rows=list(self.decisions)),
            **self.model_dump(include={"seconds", "input_tokens", "output_tokens"}),
        )


def recorded_trials(runs: Iterable[RecordedRun], cases: Sequence[Case], *, by_model: bool = False) -> Iterator[Trial]:
    """Convert other programs' runs to trials. A run that decided no item of its list counts as failed."""
    ids = {case.name: set(case.ids) for case in cases}
    for run in runs:
        trial = run.trial(by_model=by_model)
        if ids[run.list].isdisjoint(row.id for row in run.decisions):
            trial.output = SystemOutput(status="failed", error=f"{run.model} gave no row for any item of {run.list}")
        yield trial


def read_recording(path: Path) -> list[Trial]:
    trials = []
    for place, line in _objects(path):
        if isinstance(line, dict) and "decisions" in line:
            raise InputError(f"{path} was not written by --record; score another program's runs with --recorded")
        with explained(place):
            trials.append(Trial.model_validate(line))
    return sorted(trials, key=lambda trial: trial.position)


def read_runs(path: Path) -> list[RecordedRun]:
    runs = []
    for place, line in _objects(path):
        if isinstance(line, dict) and {"system", "output"} <= line.keys():
            raise InputError(f"{path} was written by --record; run it with --replay")
        with explained(place):
            runs.append(RecordedRun.model_validate(line))
    return runs


def read_recorded_runs(path: Path, cases: Sequence[Case]) -> list[RecordedRun]:
    """Read another program's runs, and keep those on these lists."""
    names = {case.name for case in cases}
    return [run for run in read_runs(path) if run.list in names]


def _objects(path: Path) -> list[tuple[str, Any]]:
    """Read JSON Lines or one JSON list, and return each object with its place, for messages."""
    text, name = read_text(path), str(path)
    if text.lstrip().startswith("["):
        found = [(f"{name}, run {number}", run) for number, run in enumerate(parse_json(text, name), 1)]
    else:
        found = [(f"{name}, line {n}", parse_json(line, name, n)) for n, line in numbered_lines(text, name)]
    if not found:
        raise InputError(f"{name} holds no run")
    return found
