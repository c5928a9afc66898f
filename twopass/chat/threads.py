"""Crossing between blocking code and coroutines."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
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
