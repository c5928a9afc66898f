"""Growth to a million items.

**Measured**, as whole processes. A shared machine's speed varies by a third from minute to minute, which would drown
the ratios. So the lists of one table take turns: one process runs while the others are stopped, the longest list's for
ten seconds and the others' for two. The shorter lists run again and again until the longest is done. Their mean time
is given, with the quickest and the slowest run.

The items are the 5,000 or so distinct short items of `people/`, filled up with halves of two joined together. So a
longer list is also a denser one, in which each item has more near-copies to be told from.

For the last table each list runs once more, alone, and its tasks go to an executor of threads that times them. The part
of a run that does not spread is the time in which no task ran. The figure for 16 workers is a **projection**: that
time, plus a sixteenth of the tasks' processor time. It takes each worker for one core like these, and leaves out the
network and the loading of models.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from evals.publish import hardware, publish
from evals.synthetic import one_liners
from evals.timing import timed, timed_side_by_side
from twopass.evaluation.tables import table

_WORKERS = 16
_SIZES = {"fast": (10_000, 100_000, 1_000_000), "standard": (10_000, 100_000)}


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    for effort in _SIZES:
        yield f"## {effort.capitalize()} effort"
        columns = ["Items", "Seconds", "Peak GB", "Survivors", "Times the row above", "Runs"]
        yield table(columns, list(_growth(data, effort)))
    yield "## What spreads at standard effort"
    columns = ["Items", "Seconds", "Does not spread", f"Seconds with {_WORKERS} workers, projected"]
    yield table(columns, [_spreading(data, size) for size in _SIZES["standard"]])


def _growth(data: Path, effort: str) -> Iterator[list[str]]:
    sizes, above = _SIZES[effort], 0.0
    for size, runs in zip(sizes, timed_side_by_side(effort, [one_liners(data, size) for size in sizes]), strict=True):
        seconds = [run.seconds for run in runs]
        usual = runs[0]._replace(seconds=mean(seconds))
        spread = f", of {min(seconds):.1f} to {max(seconds):.1f} s" if len(runs) > 1 else ""
        yield [f"{size:,}", *usual.cells(), f"{usual.seconds / above:.1f}" if above else "-", f"{len(runs)}{spread}"]
        above = usual.seconds


def _spreading(data: Path, size: int) -> list[str]:
    timing = timed("spread", one_liners(data, size))
    serial = timing.seconds - timing.busy
    projected = serial + timing.task_seconds / _WORKERS
    return [f"{size:,}", f"{timing.seconds:.1f}", f"{serial / timing.seconds:.0%}", f"{projected:.0f}"]


if __name__ == "__main__":
    publish("growth", __doc__, sections)
