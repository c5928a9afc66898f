"""Runs a job of `timed_job.py` in a process of its own, so that its start-up and peak memory are its alone."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    homes: list[int]
    """For each item, the place of the one that stands for it."""

    def cells(self) -> list[str]:
        return [f"{self.seconds:,.1f}", f"{self.gigabytes:.2f}", f"{len(set(self.homes)):,}"]


def timed(job: str, items: list[Any], python: str = sys.executable) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "items.json").write_text(json.dumps(items))
        seconds, printed = run_for(python, "-m", "evals.timed_job", job, path)
    print(job, len(items), f"{seconds:.1f} s", file=sys.stderr)
    return Timing(seconds, **json.loads(printed))


def run_for(*command: str | Path) -> tuple[float, str]:
    """No system may spend time on asking the hub for news, or save time by resuming a run that was killed."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"HF_HUB_OFFLINE": "1", "TWOPASS_CACHE_DIR": cache}
        started = time.perf_counter()
        printed = subprocess.check_output(command, env=environment, text=True)
        return time.perf_counter() - started, printed
