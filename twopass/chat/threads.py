"""Crossing between blocking code and coroutines. No thread or loop here outlives the work that it was started for."""

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from anyio import CancelScope, CapacityLimiter, to_thread
from anyio.from_thread import BlockingPortal

T = TypeVar("T")

_POLL_SECONDS = 0.05


async def in_thread(blocking: Callable[[], T]) -> T:
    """Await a blocking call. If the wait is cancelled the call is abandoned, and does not keep the process alive."""
    # A limiter of its own: the shared one would cap `concurrency`, and take threads from the host's own work.
    return await to_thread.run_sync(blocking, abandon_on_cancel=True, limiter=CapacityLimiter(1))


def wait_in(portal: BlockingPortal, work: Callable[[], Awaitable[None]]) -> None:
    """Run a coroutine on the portal's loop and wait for it. If it exits, that is raised here, and the loop goes on."""

    async def catching_exits() -> BaseException | None:
        try:
            await work()
        except (SystemExit, KeyboardInterrupt) as error:
            return error
        return None

    if error := portal.call(catching_exits):
        raise error


async def unless(stop: threading.Event, work: Awaitable[T], otherwise: Exception) -> T:
    """Await the work, but cancel it and raise `otherwise` as soon as another thread sets `stop`."""

    async def watch() -> None:
        while not stop.is_set():
            await asyncio.sleep(_POLL_SECONDS)
        scope.cancel()

    with CancelScope() as scope:
        watcher = asyncio.create_task(watch())
        try:
            return await work
        finally:
            watcher.cancel()
    raise otherwise


def consume(events: Iterator[T], observe: Callable[[T], None], stop: threading.Event) -> None:
    """Observe each event in this thread, but wait for it in another, so that Ctrl-C sets `stop` at once.

    A graph that is interrupted in its own thread first waits for all its workers, and so pays for every batch.
    """
    context = contextvars.copy_context()
    with ThreadPoolExecutor(1) as thread:
        try:
            while (event := thread.submit(lambda: context.run(next, events, None)).result()) is not None:
                observe(event)
        except BaseException:
            stop.set()
            thread.submit(lambda: context.run(list, events))  # lets the requests in flight end and be saved
            raise
