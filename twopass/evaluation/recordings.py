"""Runs that were paid for once: our own recordings, to replay, and other programs' runs, to score."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from twopass.chat.protocol import ChatError, Reply, Request
from twopass.errors import InputError
from twopass.evaluation.cases import Case
from twopass.evaluation.trials import Output, Row, Trial
from twopass.files.reading import parse_json, read_text
from twopass.models.result import Call
from twopass.models.validation import explained


class ReplayedChat:
    """Answers a prompt with the reply that it got when it was recorded."""

    def __init__(self, name: str, calls: Iterable[Call]) -> None:
        self.name = name
        self.missed = False
        self._calls: dict[tuple[str, ...], list[Call]] = {}
        for call in calls:
            self._calls.setdefault(tuple(message.content for message in call.messages), []).append(call)

    async def complete(self, request: Request) -> Reply:
        recorded = self._calls.get(tuple(message.content for message in request.messages))
        if not recorded:
            self.missed = True
            raise ChatError("fatal", "a prompt is not in the recording: the lists, settings or prompts have changed")
        call = recorded.pop(0)
        if call.reply is None:
            raise ChatError(call.failure or "transient", call.error or "", retry_after=0)
        return Reply(call.reply, call.finish_reason, call.input_tokens, call.output_tokens)


class RecordedRun(BaseModel):
    """Another program's answer on one of the lists."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    list: str
    decisions: Sequence[Row]
    architecture: str = "recorded"
    iteration: str = ""
    model: str = "unknown"
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None

    def trial(self, *, by_model: bool = False) -> Trial:
        return Trial(
            system=f"{self.architecture} {self.iteration}".strip(),
            model=self.model if by_model else "all",
            variant=self.model,
            case=self.list,
            evidence="replayed",
            output=Output(rows=list(self.decisions)),
            **self.model_dump(include={"seconds", "input_tokens", "output_tokens"}),
        )


def read_recording(path: Path) -> list[Trial]:
    trials = []
    for place, line in _lines(path):
        with explained(place):
            trials.append(Trial.model_validate(line))
    return trials


def read_recorded_runs(path: Path, cases: Sequence[Case]) -> list[RecordedRun]:
    """The runs on these lists."""
    names, runs = {case.name for case in cases}, []
    for place, line in _lines(path):
        with explained(place):
            runs.append(RecordedRun.model_validate(line))
    if not any(run.list in names for run in runs):
        raise InputError(f"no run in {path} is on one of the given lists")
    return [run for run in runs if run.list in names]


def _lines(path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield f"{path}, line {number}:", parse_json(line, str(path), number)
