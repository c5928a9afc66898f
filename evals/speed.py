"""Speed and memory.

**Measured** in one run, as whole processes: start-up, reading the file and loading the models, which are on disk.
Systems that are compared run one after the other. A figure under ten seconds is the median of three turns, and the
others are single runs. A shared machine's speed varies by a third from minute to minute.

SemHash 0.5 has the WordLlama table, through model2vec, the same fields, and the threshold of 0.7. The recipe is
sentence-transformers with all-MiniLM-L6-v2 and that library's cosine threshold of 0.75. It runs in the Python that
`RECIPE_PYTHON` names, or else in this one.

The one-line items are the 5,000 or so distinct short items of `people/`, filled up with halves of two joined together.
So a longer list is also a denser one, in which each item has more near-copies to be told from.
"""

import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median, median_low
from typing import Any

from evals.publish import hardware, publish
from evals.synthetic import one_liners, real_levers
from evals.timing import Timing, run_for, timed
from twopass.evaluation.tables import table

_TURNS, _WORTH_REPEATING = 3, 10
_NAMES = {"fast": "twopass, fast", "standard": "twopass", "semhash": "SemHash", "recipe": "The recipe"}
_COLUMNS = ["Seconds", "Peak GB", "Survivors"]
_EXAMPLE = ("dedup", "examples/town-plan.json", "--context-file", "examples/town-plan.txt", "--effort")


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    levers = real_levers(data)
    rows = []
    for name, items, jobs in (
        ("10,000 one-line items", one_liners(data, 10_000), ("standard", "recipe")),
        ("2,000 real plan levers", random.Random(0).sample(levers, 2_000), ("standard", "recipe")),
        ("13,708 real plan levers", levers, ("fast", "semhash")),
    ):
        ours, theirs = (_usual(job, items) for job in jobs)
        rows.append([name, _NAMES[jobs[0]], *ours.cells(), f"{ours.seconds / theirs.seconds:.2f}"])
        rows.append(["", _NAMES[jobs[1]], *theirs.cells(), "1"])
    yield "## Beside the peers\n\n" + table(["List", "System", *_COLUMNS, "Times the peer"], rows)

    rows = []
    for job, size in (("standard", 1_000), ("fast", 5_000)):
        short, long = (_usual(job, one_liners(data, count)) for count in (size, 10 * size))
        rows += [
            [job, f"{size:,}", *short.cells(), ""],
            ["", f"{10 * size:,}", *long.cells(), f"{long.seconds / short.seconds:.1f}"],
        ]
    yield "## Ten times the one-line items\n\n" + table(["Effort", "Items", *_COLUMNS, "Times the row above"], rows)

    rows = [
        [effort, f"{median(run_for(sys.executable, '-m', 'twopass', *_EXAMPLE, effort)[0] for _ in range(_TURNS)):.1f}"]
        for effort in ("standard", "fast")
    ]
    yield "## The 16-item example, from the command line\n\n" + table(["Effort", "Seconds"], rows)


def _usual(job: str, items: list[Any]) -> Timing:
    python = os.environ.get("RECIPE_PYTHON", sys.executable) if job == "recipe" else sys.executable
    first = timed(job, items, python)
    more = [timed(job, items, python) for _ in range(_TURNS - 1) if first.seconds < _WORTH_REPEATING]
    return median_low([first, *more])  # timings sort by their seconds


if __name__ == "__main__":
    publish("speed", __doc__, sections)
