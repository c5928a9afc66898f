"""Runs a job of `timed_job.py` in a process of its own, so that its start-up and peak memory are its alone."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

Command = list[str | Path]

_SHORT_TURN, _LONG_TURN = 2, 10


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    homes: list[int]
    """For each item, the place of the one that stands for it."""
    busy: float
    """For how many of the seconds an executor had a task."""
    task_seconds: float

    def cells(self) -> list[str]:
        return [f"{self.seconds:,.1f}", f"{self.gigabytes:.2f}", f"{len(set(self.homes)):,}"]


def timed(job: str, items: list[Any], python: str = sys.executable) -> Timing:
    with _command(job, items, python) as command:
        seconds, printed = run_for(*command)
    print(job, len(items), f"{seconds:.1f} s", printed[:30], file=sys.stderr)
    return Timing(seconds, **json.loads(printed))


def timed_side_by_side(job: str, lists: list[list[Any]]) -> list[list[Timing]]:
    """Each list's runs. The last list is the longest, and the others run again and again until it is done.

    One process runs at a time, for a few seconds, so a slow minute of the machine slows them all alike.
    """
    timings: list[list[Timing]] = [[] for _ in lists]
    with ExitStack() as stack:
        commands = [stack.enter_context(_command(job, items, sys.executable)) for items in lists]
        turns = [*[_SHORT_TURN] * (len(lists) - 1), _LONG_TURN]
        runs = [stack.enter_context(closing(each)) for each in map(turns_of, commands, turns)]
        while not all(timings):
            for items, run, done in zip(lists, runs, timings, strict=True):
                if ended := next(run):
                    print(job, len(items), f"{ended[0]:.1f} s", file=sys.stderr)
                    done.append(Timing(ended[0], **json.loads(ended[1])))
    return timings


def run_for(*command: str | Path) -> tuple[float, str]:
    with _environment() as environment:
        started = time.perf_counter()
        printed = subprocess.check_output(command, env=environment, text=True)
        return time.perf_counter() - started, printed


def turns_of(command: Command, turn: float) -> Generator[tuple[float, str] | None, None, None]:
    """Each step lets the command run for one turn. If it ends, the step yields its seconds and what it printed."""
    while True:
        seconds, started = 0.0, time.perf_counter()
        with (
            _environment() as environment,
            subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as process,
        ):
            try:
                while (printed := _printed_within(process, turn)) is None:
                    process.send_signal(signal.SIGSTOP)
                    seconds += time.perf_counter() - started
                    yield None
                    started = time.perf_counter()
                    process.send_signal(signal.SIGCONT)
            finally:
                process.kill()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        yield seconds + time.perf_counter() - started, printed


def _printed_within(process: subprocess.Popen[str], seconds: float) -> str | None:
    try:
        return process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        return None


@contextmanager
def _environment() -> Iterator[dict[str, str]]:
    """No system may spend time on asking the hub for news, or save time by resuming a run that was killed."""
    with tempfile.TemporaryDirectory() as cache:
        yield os.environ | {"HF_HUB_OFFLINE": "1", "TWOPASS_CACHE_DIR": cache}


@contextmanager
def _command(job: str, items: list[Any], python: str) -> Iterator[Command]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "items.json"
        path.write_text(json.dumps(items))
        yield [python, "-m", "evals.timed_job", job, path]
