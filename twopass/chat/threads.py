"""Crossing between blocking code and coroutines."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_loop: asyncio.AbstractEventLoop | None = None
_thread: threading.Thread | None = None
_starting = threading.Lock()


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from blocking code, even under a running loop.

    All such calls share one background loop, so a run's workers can share a semaphore and a client.
    """
    global _loop, _thread
    with _starting:
        if _loop is None or _thread is None or not _thread.is_alive():  # not alive after a fork
            _loop = asyncio.new_event_loop()
            _thread = threading.Thread(target=_loop.run_forever, name="twopass", daemon=True)
            _thread.start()
    return asyncio.run_coroutine_threadsafe(coroutine, _loop).result()


async def in_thread(blocking: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but a call that hangs holds no pool slot and does not keep the process alive."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(blocking())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(future)


def consume(events: Iterator[T], observe: Callable[[T], None], stop: threading.Event) -> None:
    """Observe each event here, but wait for it in another thread, so that Ctrl-C sets `stop` at once.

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
