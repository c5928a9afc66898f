"""Speed and memory.

**Measured** in one run, as whole processes: start-up, reading the file and loading the models, which are on disk.
A shared machine's speed varies by a third from minute to minute. So systems that are compared take turns, and each
one's median is given: of 15 turns on the levers, and of three elsewhere.

SemHash 0.5 has the WordLlama table, through model2vec, the same fields, and the threshold of 0.7, at which about as
many survive. The recipe is sentence-transformers with all-MiniLM-L6-v2 and that library's cosine threshold of 0.75. It
runs in the Python that `RECIPE_PYTHON` names, or else in this one.

The 10,000 one-line items are the distinct short items of `people/`, filled up with halves of two joined together. F1
and the other scores are over the labelled lists among them. The rounds and odds of a long list, and how the entailment
model's work is rationed, were chosen while looking at these scores. The Chinese items are random characters.
"""

import os
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, median_low
from typing import Any

from evals.publish import hardware, publish
from evals.synthetic import counts_within, one_line_cases, one_liners, real_levers
from evals.timed_job import twopass_job
from evals.timing import Timing, run_for, timed
from twopass import deduplicate
from twopass.evaluation.metrics import METRICS, pooled
from twopass.evaluation.scoring import Counts
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.models.content import text_of

_RECORDED_CALL_SECONDS, _TURNS, _TURNS_ON_LEVERS = 40, 3, 15
_DRAWS, _LEFT_OUT = 12, 0.03
_NAMES = {
    "fast": "twopass, fast",
    "standard": "twopass, standard",
    "semhash": "SemHash",
    "recipe": "The recipe",
    "encoding": "Encoding alone, unquantized",
}
_COLUMNS = ["Seconds", "Peak GB", "Survivors"]
_EXAMPLE = ("dedup", "examples/town-plan.json", "--context-file", "examples/town-plan.txt", "--effort")


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    yield from _levers(data)
    yield from _one_liners(data)
    yield from _short_runs(data)
    yield from _second_runs(data)


def _levers(data: Path) -> Iterator[str]:
    levers = real_levers(data)
    turns = _in_turns(["fast", "semhash"], levers, _TURNS_ON_LEVERS)
    usual, ratios = _medians(turns), [turn["fast"].seconds / turn["semhash"].seconds for turn in turns]
    ours, theirs = usual.values()
    yield "## 13,708 real plan levers"
    yield table(["System", *_COLUMNS], [[_NAMES[job], *timing.cells()] for job, timing in usual.items()])
    yield (
        f"twopass takes {ours.seconds / theirs.seconds:.2f} times SemHash's time and "
        f"{ours.gigabytes / theirs.gigabytes:.2f} times its memory. In single turns it took from {min(ratios):.2f} to "
        f"{max(ratios):.2f} times the time."
    )
    yield _quality_on(levers, data)


def _quality_on(levers: list[dict[str, Any]], data: Path) -> str:
    ids = {lever["lever_id"] for lever in levers}
    cases = [case for case in load_cases([data / "lists"]) if ids.issuperset(case.ids)]
    labelled = {item for case in cases for item in case.ids}

    def counted(chance: random.Random) -> Counts:
        kept = [lever for lever in levers if lever["lever_id"] in labelled or chance.random() > _LEFT_OUT]
        homes = dict(zip((lever["lever_id"] for lever in kept), twopass_job(kept, effort="fast"), strict=True))
        return counts_within(cases, lambda content: homes[content["id"]])

    runs = [counted(random.Random(seed)) for seed in range(_DRAWS)]
    (f1, lost), singles = _scores(pooled(runs), "f1", "lost"), sorted(_scores(run, "f1")[0] for run in runs)
    return (
        f"Among the levers are {len(cases)} of the model-labelled lists. Their scores turn on small changes in the "
        f"rest, so {_DRAWS} runs each left out another {_LEFT_OUT:.0%} of that. Together they have an F1 of {f1} "
        f"({singles[0]} to {singles[-1]} in single runs), and the share of items lost is {lost}."
    )


def _one_liners(data: Path) -> Iterator[str]:
    items, cases = one_liners(data, 10_000), one_line_cases(data)
    usual = _medians(_in_turns(["standard", "recipe", "fast", "encoding"], items))

    def scores(timing: Timing) -> list[str]:
        homes = dict(zip(items, timing.homes, strict=True))
        found = _scores(counts_within(cases, lambda content: homes[text_of(content)]), "f1", "lost", "across_sides")
        return found if len(set(timing.homes)) < len(items) else ["-"] * len(found)

    yield "## 10,000 one-line items"
    rows = [[_NAMES[job], *timing.cells(), *scores(timing)] for job, timing in usual.items()]
    yield table(["System", *_COLUMNS, "F1", "Lost", "Merges across sides"], rows)
    standard, recipe, _, encoding = (timing.seconds for timing in usual.values())
    yield (
        f"Standard effort takes {standard / recipe:.2f} times the recipe's time, and {standard / encoding:.1f} times "
        "that of encoding alone."
    )


def _short_runs(data: Path) -> Iterator[str]:
    yield "## Short lists"
    rows = []
    for effort in ("fast", "standard"):
        seconds = median(run_for(sys.executable, "-m", "twopass", *_EXAMPLE, effort)[0] for _ in range(_TURNS))
        rows.append(["The 16-item example, from the command line", effort, f"{seconds:.1f}"])
    chance, hundred = random.Random(0), load_cases([data / "people" / "uses"])[0].inputs["items"]
    usual = _medians(_in_turns(["fast", "standard"], hundred))
    rows += [["100 one-line items", job, f"{timing.seconds:.1f}"] for job, timing in usual.items()]
    for length in (10_000, 100_000):
        items = ["".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(length)) for _ in range(3)]
        rows.append([f"3 Chinese items of {length:,} characters", "fast", f"{timed('fast', items).seconds:.1f}"])
    yield table(["List", "Effort", "Seconds"], rows)

    own = _own_time(data)
    yield (
        f"On 18 levers, warm, with a simulated model that answers at once, a run takes {own * 1000:.0f} ms (median of "
        f"20): {own / _RECORDED_CALL_SECONDS:.2%} of the recorded single call's {_RECORDED_CALL_SECONDS} s."
    )


def _second_runs(data: Path) -> Iterator[str]:
    yield "## A second run on a long list"
    rows = []
    for name, items in (("The levers", real_levers(data)), ("The one-line items", one_liners(data, 10_000))):
        survivors = deduplicate(items, effort="fast").survivors
        absorbed = len(deduplicate(survivors, effort="fast").redirects())
        rows.append([name, f"{len(survivors):,}", f"{absorbed / len(survivors):.0%}"])
    yield table(["List, at fast effort", "Survivors", "Absorbed by a run on them"], rows)


def _scores(counts: Counts, *names: str) -> list[str]:
    return [f"{above / below:.3f}" if below else "-" for above, below in (METRICS[n].terms(counts) for n in names)]


def _in_turns(jobs: list[str], items: list[Any], count: int = _TURNS) -> list[dict[str, Timing]]:
    python = dict.fromkeys(jobs, sys.executable) | {"recipe": os.environ.get("RECIPE_PYTHON", sys.executable)}
    return [{job: timed(job, items, python[job]) for job in jobs} for _ in range(count)]


def _medians(turns: list[dict[str, Timing]]) -> dict[str, Timing]:
    return {job: median_low(turn[job] for turn in turns) for job in turns[0]}  # timings sort by their seconds


def _own_time(data: Path) -> float:
    (case,) = load_cases([data / "lists"], "levers18-hong-kong-game")
    chat, seconds = SimulatedChat(case), []
    for _ in range(21):
        started = time.perf_counter()
        deduplicate(**case.inputs, model=chat).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return median(seconds[1:])


if __name__ == "__main__":
    publish("speed", __doc__, sections)
