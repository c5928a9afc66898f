"""Where the heavy work runs. It is cut into the same tasks wherever that is, so the decisions are the same."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

from twopass.cache import Cache

Task = TypeVar("Task")
Done = TypeVar("Done")

CPU = "CPUExecutionProvider"
_MOST_THREADS = 8
_limiting = threading.Lock()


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


def on_all_cores(work: Callable[[Task], Done], tasks: Sequence[Task]) -> Generator[Done, None, None]:
    """For work that is done outside the interpreter."""
    if len(tasks) < 2:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        yield from on_executor(threads, work, tasks)


def multiplied(work: Callable[[Task], Done], tasks: Sequence[Task]) -> list[Done]:
    """For many small products of matrices. BLAS would share out each one, and keep its threads spinning in between."""
    if len(tasks) < 2:
        return list(map(work, tasks))
    with _one_blas_thread():
        return list(on_all_cores(work, tasks))


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process. Of runs that overlap, only the one that set it lifts it."""
    with ExitStack() as stack:
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
