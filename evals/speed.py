"""Speed and memory.

**Measured** in one run. Each job has a process of its own, so that peak memory is its alone; the best of three is given
(of one, for 100,000 items). "Work" runs from items in memory to the result, with loading the embeddings; "Process" adds
start-up, imports and reading the file. SemHash 0.5 has the same WordLlama table, through model2vec, and its default
threshold. Synthetic lists are made by `evals/synthetic.py`: each idea joins the name of one real lever to passages from
three others, and appears in one to three wordings that each drop 35% of the words. Near-copies are 10,000 wordings
of one lever that each drop 10%.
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


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    levers = real_levers(data)
    jobs = {
        "13,708 real levers, twopass": _measure("twopass", levers),
        "13,708 real levers, SemHash": _measure("semhash", levers),
        "10,000 synthetic": (small := _measure("twopass", grouped_list(data, 10_000).inputs["items"])),
        "100,000 synthetic": (large := _measure("twopass", grouped_list(data, 100_000).inputs["items"], repeats=1)),
        "10,000 near-copies": _measure("twopass", _near_copies(levers[1]), repeats=1),
    }
    rows = [
        [name, f"{j['work']:.1f}", f"{j['process']:.1f}", f"{j['gb']:.2f}", f"{j['survivors']:,}"]
        for name, j in jobs.items()
    ]
    yield table(["Job", "Work, s", "Process, s", "Peak GB", "Survivors"], rows)
    yield f"Ten times the items take {large['work'] / small['work']:.1f} times the work."

    own = _own_time(data)
    yield (
        f"On 18 levers, warm, with a simulated model that answers at once, a run takes {own * 1000:.0f} ms (median of "
        f"20): {own / _RECORDED_CALL_SECONDS:.2%} of the recorded single call's {_RECORDED_CALL_SECONDS} s."
    )


def _measure(system: str, items: list[Any], repeats: int = 3) -> dict[str, float]:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "items.json"
        path.write_text(json.dumps(items))
        for _ in range(repeats):
            started = time.perf_counter()
            printed = subprocess.check_output([sys.executable, "-m", "evals.timed_job", system, path])
            runs.append({**json.loads(printed), "process": time.perf_counter() - started})
    return {name: min(run[name] for run in runs) for name in runs[0]}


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
