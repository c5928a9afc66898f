"""Where the heavy work runs. It is cut into the same tasks wherever that is, so the decisions are the same."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from twopass.cache import Cache

Task = TypeVar("Task")
Done = TypeVar("Done")

CPU = "CPUExecutionProvider"
_MOST_THREADS = 8


class Compute(NamedTuple):
    executor: Executor | None = None
    provider: str = CPU
    work: Cache | None = None
    """Keeps what the models have done, for a run that is killed."""


HERE = Compute()


def on_executor(executor: Executor, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """In order. Unlike some executors' own `map`, it lets go of each result, and cancels the rest on an error."""
    waiting = [executor.submit(work, task) for task in tasks][::-1]
    try:
        while waiting:
            yield waiting.pop().result()
    finally:
        for future in waiting:
            future.cancel()


def on_all_cores(work: Callable[[Task], Done], tasks: list[Task]) -> Generator[Done, None, None]:
    """For work that is done outside the interpreter."""
    if len(tasks) < 2:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        yield from on_executor(threads, work, tasks)
