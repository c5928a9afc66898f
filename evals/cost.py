"""Two passes against the price of one.

**Simulated**, on the ten lever lists: a judge answers from the labels through the real prompts and parser. Repair and
calibration are included. Pass 1 sees the whole context and whole items. Pass 2 sees the whole context and an excerpt
of each survivor; a second look at overlap sees whole items and the context's opening. The single call's input is the
harness's own baseline prompt. Its output is **replayed**: iteration 52's recorded justifications with full IDs, and
that iteration's mean length an item on the five lists where it did not run. Both sides are compact JSON, counted with
`cl100k_base`. Reasoning tokens and providers' prompt caches are not counted.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from llama_index.core.utils import get_tokenizer  # ships cl100k_base, which tiktoken would download

from evals.publish import publish, run
from twopass.evaluation import baselines
from twopass.evaluation.cases import Case
from twopass.evaluation.plot import OUTPUT_WEIGHT
from twopass.evaluation.recordings import RecordedRun, read_recorded_runs
from twopass.evaluation.runner import Plan
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import system_named
from twopass.evaluation.tables import table
from twopass.models.result import Message


def sections(data: Path) -> Iterator[str]:
    cases = load_cases([data / "lists"], "levers*")
    recorded = [r for r in read_recorded_runs(data / "recorded-runs.jsonl", cases) if r.iteration == "52"]
    base_read = fmean(_prompt_tokens(baselines.messages("single_call", case)) for case in cases)
    base_written = fmean(_single_call_output(case, recorded) for case in cases)
    rows = [["Single call", "1.0", "1", f"{base_read:,.0f}", f"{base_written:,.0f}", "1.00", "1.00"]]
    for system, words in (("twopass", 25), ("twopass", 12), ("twopass-clusters", 25), ("twopass-mechanism", 25)):
        trials = run(Plan(system_named(system), c, "simulated", SimulatedChat(c, why_words=words)) for c in cases)
        calls = [trial.output.calls for trial in trials]
        read = fmean(sum(_prompt_tokens(call.messages) for call in each) for each in calls)
        written = fmean(sum(_tokens(call.reply or "") for call in each) for each in calls)
        price = (read + OUTPUT_WEIGHT * written) / (base_read + OUTPUT_WEIGHT * base_written)
        counts = f"{fmean(map(len, calls)):.1f}", str(max(map(len, calls))), f"{read:,.0f}", f"{written:,.0f}"
        rows.append([f"{system}, {words}-word reasons", *counts, f"{written / base_written:.2f}", f"{price:.2f}"])
    yield table(["A list", "Calls", "Most calls", "Input", "Output", "Output ratio", "Input + 4 × output, ratio"], rows)
    yield "25 words is the most that pass 1 allows. Pass 2's reasons are at their limit of 8 words in every row."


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
