"""Where the models run. Their work is cut into the same tasks wherever that is, so the decisions are the same."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from typing import NamedTuple, TypeVar

from twopass.cache import Cache
from twopass.errors import InputError
from twopass.models.questions import ModelWork

Task = TypeVar("Task")
Done = TypeVar("Done")

CPU = "CPUExecutionProvider"
_MOST_THREADS = 8


class Compute(NamedTuple):
    executor: Executor | None = None
    """The caller's. With none, the tasks run in threads."""
    provider: str = CPU
    work: Cache | None = None
    """Keeps what the models have done, for a run that is killed."""
    report: Callable[[ModelWork, int, int], None] = lambda stage, done, total: None
    """Told after each task how many of its inputs a model has done."""

    def map(self, work: Callable[[Task], Done], tasks: Sequence[Task]) -> Generator[Done, None, None]:
        """The results in order. Unlike some executors' own `map`, it cancels the rest on an error."""
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        with nullcontext(self.executor) if self.executor else ThreadPoolExecutor(threads) as executor:
            waiting = [executor.submit(work, task) for task in tasks][::-1]
            try:
                while waiting:
                    yield waiting.pop().result()
            except InputError as error:  # a worker's machine may lack what this one has
                raise InputError(f"{'on a worker: ' * bool(self.executor)}{error}") from None
            finally:
                for future in waiting:
                    future.cancel()


HERE = Compute()
