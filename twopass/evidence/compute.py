"""Where the heavy work runs. It is cut into the same tasks wherever that is, so the decisions are the same."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

from twopass.cache import Cache
from twopass.errors import InputError

Task = TypeVar("Task")
Done = TypeVar("Done")

CPU = "CPUExecutionProvider"
_MOST_THREADS = 8
_borrowing = threading.Lock()


class Compute(NamedTuple):
    executor: Executor | None = None
    provider: str = CPU
    work: Cache | None = None
    """Keeps what the models have done, for a run that is killed."""


HERE = Compute()


def on_executor(executor: Executor, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Yields the results in order. A refusal says that it is a worker's, whose machine may lack what this one has."""
    try:
        yield from _in_order(executor, work, tasks)
    except InputError as error:
        raise InputError(f"on a worker: {error}") from None


def _in_order(executor: Executor, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done, None, None]:
    """Unlike some executors' own `map`, it lets go of each result, and cancels the rest on an error."""
    waiting = [executor.submit(work, task) for task in tasks][::-1]
    try:
        while waiting:
            yield waiting.pop().result()
    finally:
        for future in waiting:
            future.cancel()


def on_all_cores(
    work: Callable[[Task], Done], tasks: Sequence[Task], most: int = _MOST_THREADS
) -> Generator[Done, None, None]:
    """For work that is done outside the interpreter."""
    if len(tasks) < 2:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, most, _MOST_THREADS)) as threads:
        yield from _in_order(threads, work, tasks)


def multiplied(work: Callable[[Task], Done], tasks: Sequence[Task]) -> list[Done]:
    """For small products of matrices. BLAS would share out even a single one, and keep its threads spinning after."""
    with _threads_borrowed_from_blas() as count:
        return list(on_all_cores(work, tasks, count))


@contextmanager
def _threads_borrowed_from_blas() -> Iterator[int]:
    """BLAS keeps one thread meanwhile. That holds for the whole process, so only one run at a time may borrow."""
    if not _borrowing.acquire(blocking=False):
        yield 1
        return
    try:
        count = max((pool["num_threads"] for pool in _blas().info()), default=_MOST_THREADS)
        with _blas().limit(limits=1):
            yield count
    finally:
        _borrowing.release()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
