"""Growth to a million items.

**Measured**, as whole processes, on a shared machine whose speed varies by a third from minute to minute, so the ratios
are rough. At standard effort each list runs once. At fast effort the two shorter ones run before the longest and again
after it, and their mean time is given.

The items are the 5,000 or so distinct short items of `people/`, filled up with halves of two joined together. So a
longer list is also a denser one, in which each item has more near-copies to be told from.

At standard effort the tasks go to an executor of threads that times them. The part of a run that does not spread is the
time in which no task ran. The figure for 16 workers is a **projection**: that time, plus a sixteenth of the tasks'
processor time. It takes each worker for one core like these, and leaves out the network and the loading of models.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from evals.publish import hardware, publish
from evals.synthetic import one_liners
from evals.timing import Timing, timed
from twopass.evaluation.tables import table
from twopass.grouping import grouped

_WORKERS = 16
_COLUMNS = ["Items", "Seconds", "Peak GB", "Survivors", "Times the row above"]


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    standard = {size: timed("spread", one_liners(data, size)) for size in (10_000, 100_000)}
    yield "## Standard effort"
    rows = [[*row, *_spreading(timing)] for row, timing in zip(_rows(standard), standard.values(), strict=True)]
    yield table([*_COLUMNS, "Does not spread", f"Seconds with {_WORKERS} workers, projected"], rows)
    yield "## Fast effort"
    sizes = 10_000, 100_000, 1_000_000, 100_000, 10_000
    fast = grouped((size, timed("fast", one_liners(data, size))) for size in sizes)
    yield table(_COLUMNS, _rows({size: _with_mean_time(timings) for size, timings in fast.items()}))


def _with_mean_time(timings: list[Timing]) -> Timing:
    return timings[0]._replace(seconds=mean(timing.seconds for timing in timings))


def _rows(timings: dict[int, Timing]) -> list[list[str]]:
    tenths = (timings.get(size // 10) for size in timings)
    return [
        [f"{size:,}", *timing.cells(), f"{timing.seconds / tenth.seconds:.1f}" if tenth else "-"]
        for (size, timing), tenth in zip(timings.items(), tenths, strict=True)
    ]


def _spreading(timing: Timing) -> list[str]:
    serial = timing.seconds - timing.busy
    return [f"{serial / timing.seconds:.0%}", f"{serial + timing.task_seconds / _WORKERS:.0f}"]


if __name__ == "__main__":
    publish("growth", __doc__, sections)
