"""The price of a run.

**Simulated**: a judge answers from the labels through the real prompts and parser. Repair and calibration are
included. The price is input + 4 × output tokens, as a mean over lists, counted with `cl100k_base`. Reasoning tokens
and providers' prompt caches are not counted.
"""

import json
import subprocess
import venv
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from llama_index.core.utils import get_tokenizer  # ships cl100k_base, which tiktoken would download

from evals import simulated_calls
from evals.publish import publish, run
from evals.simulated_calls import calls_on
from twopass.evaluation import baselines
from twopass.evaluation.cases import Case
from twopass.evaluation.plot import OUTPUT_WEIGHT
from twopass.evaluation.recordings import RecordedRun, read_recorded_runs
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import system_named
from twopass.evaluation.tables import table
from twopass.models.calls import Call, Message

_FIRST_RELEASE = "b5c13fc"
_SUITES = ("uses", "reviews", "arguments")
_WORDS_ASKED, _WORDS_KEPT = 8, 25


class Spent(NamedTuple):
    calls: float
    read: float
    written: float

    @classmethod
    def on(cls, lists: Sequence[Sequence[Call]]) -> Self:
        read = fmean(sum(_prompt_tokens(call.messages) for call in calls) for calls in lists)
        written = fmean(sum(_tokens(call.reply or "") for call in calls) for calls in lists)
        return cls(fmean(map(len, lists)), read, written)

    @property
    def price(self) -> float:
        return self.read + OUTPUT_WEIGHT * self.written

    def cells(self, *others: Self) -> list[str]:
        ratios = (f"{self.price / other.price:.2f}" for other in others)
        return [f"{self.calls:.1f}", f"{self.read:,.0f}", f"{self.written:,.0f}", *ratios]


def sections(data: Path) -> Iterator[str]:
    yield _levers(data)
    yield (
        "## Short items\n\n`groups` is one call that lists the duplicates, with no reasons and no ranking. Release 0.1 "
        "is installed from the repository's history. Every other item is taken to be primary. The prompts ask for "
        f"reasons of at most {_WORDS_ASKED} words, and {_WORDS_KEPT} are kept of a model that writes more."
    )
    with TemporaryDirectory() as folder:
        released_python = _install_first_release(Path(folder))
        yield from (_short_items(data / "people" / suite, released_python) for suite in _SUITES)


def _levers(data: Path) -> str:
    cases = load_cases([data / "lists"], "levers*")
    recorded = [r for r in read_recorded_runs(data / "recorded-runs.jsonl", cases) if r.iteration == "52"]
    read = fmean(_prompt_tokens(baselines.messages("single_call", case)) for case in cases)
    single = Spent(1, read, fmean(_single_call_output(case, recorded) for case in cases))
    rows = [["Single call", *single.cells(single)]]
    for system in ("twopass", "twopass-cascade", "twopass-clusters", "twopass-mechanism"):
        rows.append([system, *_spent_by(system, cases).cells(single)])
    return (
        "## The ten lever lists\n\nThe single call's input is the harness's own baseline prompt. Its output is "
        "**replayed**: iteration 52's recorded justifications with full IDs, and that iteration's mean length an item "
        f"on the five lists where it did not run. To match those, pass 1's reasons have {_WORDS_KEPT} words. Pass "
        f"2's have {_WORDS_ASKED}.\n\n"
        + table(["A list", "Calls", "Input", "Output", "Price, of the single call's"], rows)
    )


def _short_items(suite: Path, released_python: Path) -> str:
    groups = _spent_by("groups", load_cases([suite]))
    rows = [["`groups`", *groups.cells(groups), ""]]
    for words in (_WORDS_ASKED, _WORDS_KEPT):
        released = Spent.on(_calls_under(released_python, suite, words))
        rows += [
            [f"Release 0.1, {words}-word reasons", *released.cells(groups, released)],
            [f"twopass, {words}-word reasons", *Spent.on(calls_on(suite, words)).cells(groups, released)],
            ["The same without pass 2", *Spent.on(calls_on(suite, words, prioritize=False)).cells(groups), ""],
        ]
    return table([f"people/{suite.name}", "Calls", "Input", "Output", "Price, of `groups`", "Of the release's"], rows)


def _spent_by(system: str, cases: Sequence[Case]) -> Spent:
    plans = (PlannedTrial(system_named(system), c, "simulated", SimulatedChat(c, why_words=_WORDS_KEPT)) for c in cases)
    return Spent.on([trial.output.calls for trial in run(plans)])


def _install_first_release(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    python, source = folder / "bin" / "python", f"git+{Path.cwd().as_uri()}@{_FIRST_RELEASE}"
    subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True)
    return python


def _calls_under(python: Path, suite: Path, why_words: int) -> list[list[Call]]:
    printed = subprocess.check_output([python, "-I", simulated_calls.__file__, suite, str(why_words)])
    return [[Call.model_validate(call) for call in calls] for calls in json.loads(printed)]


def _single_call_output(case: Case, recorded: Sequence[RecordedRun]) -> float:
    def tokens_an_item(each: RecordedRun) -> float:
        rows = [
            {"id": row.id, "classification": row.priority or "remove", "justification": row.justification}
            for row in each.decisions
        ]
        return _tokens(json.dumps({"decisions": rows}, ensure_ascii=False, separators=(",", ":"))) / len(rows)

    own = [each for each in recorded if each.list == case.name]
    return len(case.contents) * fmean(map(tokens_an_item, own or recorded))


def _prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(_tokens(message.content) for message in messages)


@cache
def _tokens(text: str) -> int:
    return len(get_tokenizer()(text))


if __name__ == "__main__":
    publish("cost", __doc__, sections)
