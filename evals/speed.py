"""Speed and memory.

**Measured** in one run. Each job has a process of its own, so that peak memory is its alone; the best of three is
given. "Work" runs from items in memory to the result, with loading the embeddings; "Process" adds
start-up, imports and reading the file. SemHash 0.5 has the same WordLlama table, through model2vec, and its default
threshold. Synthetic lists are made by `evals/synthetic.py`: each idea joins the name of one real lever to passages from
three others, and appears in one to three wordings that each drop 35% of the words. Near-copies are 10,000 wordings
of one lever that each drop 10%. Many survive, as the wording rules take two different gaps for a changed word.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from evals.publish import hardware, publish
from evals.synthetic import grouped_list, real_levers
from twopass import deduplicate
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table

_RECORDED_CALL_SECONDS = 40
_REPEATS = 3


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    levers = real_levers(data)
    ours, theirs = _measure(("twopass", levers), ("semhash", levers))
    small, large = _measure(*(("twopass", grouped_list(data, size).inputs["items"]) for size in (10_000, 100_000)))
    jobs = {
        "13,708 real levers, twopass": ours,
        "13,708 real levers, SemHash": theirs,
        "10,000 synthetic": small,
        "100,000 synthetic": large,
        "10,000 near-copies": _measure(("twopass", _near_copies(levers[1])))[0],
    }
    rows = [
        [name, f"{j['work']:.1f}", f"{j['process']:.1f}", f"{j['gb']:.2f}", f"{j['survivors']:,}"]
        for name, j in jobs.items()
    ]
    yield table(["Job", "Work, s", "Process, s", "Peak GB", "Survivors"], rows)
    yield (
        f"On the real levers twopass takes {ours['work'] / theirs['work']:.2f} times SemHash's work. SemHash embeds "
        "and searches once, in compiled code. twopass also counts words, clusters, searches again among the survivors, "
        "validates and writes a reason for each item, mostly in Python on one core. Its process also imports LangGraph."
    )
    yield f"Ten times the items take {large['work'] / small['work']:.1f} times the work."

    own = _own_time(data)
    yield (
        f"On 18 levers, warm, with a simulated model that answers at once, a run takes {own * 1000:.0f} ms (median of "
        f"20): {own / _RECORDED_CALL_SECONDS:.2%} of the recorded single call's {_RECORDED_CALL_SECONDS} s."
    )


def _measure(*jobs: tuple[str, list[Any]]) -> list[dict[str, float]]:
    """The jobs take turns, so that a slow spell of the machine hits them alike."""
    rounds = [[_run(system, items) for system, items in jobs] for _ in range(_REPEATS)]
    return [{name: min(run[name] for run in runs) for name in runs[0]} for runs in zip(*rounds, strict=True)]


def _run(system: str, items: list[Any]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "items.json"
        path.write_text(json.dumps(items))
        started = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-m", "evals.timed_job", system, path])
        return {**json.loads(printed), "process": time.perf_counter() - started}


def _near_copies(lever: dict[str, Any]) -> list[str]:
    chance, words = random.Random(0), " ".join([lever["consequences"], *lever["options"]]).split()
    return [" ".join(word for word in words if chance.random() > 0.1) for _ in range(10_000)]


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
