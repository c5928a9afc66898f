"""Speed and memory.

**Measured** in one run. Each job has a process of its own, so that peak memory is its alone, and runs once, so expect
noise. "Work" runs from items in memory to the result, with loading the models, which are already on disk; "Process"
adds start-up, imports and reading the file. SemHash 0.5 has the WordLlama table, through model2vec, and its default
threshold. `evals/synthetic.py` makes the other lists. One-line items are the distinct short items of `people/`, filled
up with halves of two joined together. The Chinese items are random
characters.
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
from evals.synthetic import one_liners, real_levers
from twopass import deduplicate
from twopass.evaluation.simulated import SimulatedChat
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table

_RECORDED_CALL_SECONDS = 40
_EFFORTS, _CHINESE = ("standard", "fast"), (10_000, 100_000)


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    levers, hundred = real_levers(data), load_cases([data / "people" / "uses"])[0].inputs["items"]
    short, chance = one_liners(data, 10_000), random.Random(0)
    chinese = {
        n: ["".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(n)) for _ in range(3)] for n in _CHINESE
    }
    jobs: list[tuple[str, str, list[Any]]] = [
        *(("100 one-line items", effort, hundred) for effort in _EFFORTS),
        ("10,000 one-line items", "standard", short),
        *(("13,708 real levers", system, levers) for system in (*_EFFORTS, "semhash")),
        *((f"3 Chinese items of {n:,} characters", "fast", items) for n, items in chinese.items()),
    ]
    measured = ((name, system, _run(system, items)) for name, system, items in jobs)
    rows = [
        [name, system, f"{j['work']:.1f}", f"{j['process']:.1f}", f"{j['gb']:.2f}", f"{j['survivors']:,}"]
        for name, system, j in measured
    ]
    yield table(["List", "Effort or system", "Work, s", "Process, s", "Peak GB", "Survivors"], rows)

    own = _own_time(data)
    yield (
        f"On 18 levers, warm, with a simulated model that answers at once, a run takes {own * 1000:.0f} ms (median of "
        f"20): {own / _RECORDED_CALL_SECONDS:.2%} of the recorded single call's {_RECORDED_CALL_SECONDS} s."
    )


def _run(system: str, items: list[Any]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "items.json"
        path.write_text(json.dumps(items))
        started = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-m", "evals.timed_job", system, path])
        print(system, len(items), printed.decode().strip(), file=sys.stderr)
        return {**json.loads(printed), "process": time.perf_counter() - started}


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
