"""Crossing between blocking code and coroutines."""

import asyncio
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

T = TypeVar("T")

_GLANCE, _LOOP_THREAD = 0.05, "twopass-loop"
_starting = threading.Lock()
_without_a_loop: list[int] = []
"""The threads that are inside `run_here`."""


def wait_for(function: Callable[..., Coroutine[Any, Any, T]], *arguments: Any) -> T:
    """Call an async function from blocking code, even under a running loop."""
    if threading.current_thread().name == _LOOP_THREAD:
        raise RuntimeError("a blocking call from inside a run would wait for itself; await its async form instead")
    return asyncio.run_coroutine_threadsafe(function(*arguments), _shared_loop()).result()


def run_here(work: Coroutine[Any, Any, T]) -> T:
    """For a coroutine that awaits only `in_thread`. Ctrl-C then ends the work, which can reuse this thread's memory."""
    _without_a_loop.append(thread := threading.get_ident())
    try:
        work.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    finally:
        _without_a_loop.remove(thread)
        work.close()
    raise RuntimeError("the coroutine waited for something, so it needs an event loop")


async def on_shared_loop(work: Coroutine[Any, Any, T]) -> T:
    """Run it where `wait_for` would, from any loop. Cancelling the wait cancels the work."""
    loop = await in_thread(_shared_loop)
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def unless(stop: threading.Event, work: Awaitable[T], otherwise: Exception) -> T:
    """Cancel the work and raise, as soon as another thread sets `stop`."""
    task = asyncio.ensure_future(work)
    try:
        while not task.done():
            if stop.is_set():
                raise otherwise
            await asyncio.wait([task], timeout=_GLANCE)
        return task.result()
    finally:
        task.cancel()


def _shared_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _loop_of(os.getpid())


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """One for the life of each process: a user's async client is tied to the first loop that used it."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        while True:
            with suppress(KeyboardInterrupt, SystemExit):  # a task raised it, and its caller gets it too
                loop.run_forever()

    threading.Thread(target=serve, name=_LOOP_THREAD, daemon=True).start()
    return loop


async def in_thread(blocking: Callable[[], T]) -> T:
    """Unlike in asyncio's pool, a call that hangs holds no slot and does not keep the process alive."""
    if threading.get_ident() in _without_a_loop:
        return blocking()
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(blocking())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(future)


def consume(events: Iterator[T], observe: Callable[[T], None], stop: threading.Event | None) -> None:
    """Observe each event here, but wait for it in another thread, so that Ctrl-C sets `stop` at once.

    A graph that is interrupted in its own thread first waits for all its workers, and so pays for every batch.
    With no `stop`, nothing is paid for, and nothing need be waited for.
    """
    if stop is None:
        for each in events:
            observe(each)
        return
    context = contextvars.copy_context()
    with ThreadPoolExecutor(1) as thread:
        try:
            while (event := thread.submit(lambda: context.run(next, events, None)).result()) is not None:
                observe(event)
        except BaseException:
            stop.set()
            thread.submit(lambda: context.run(list, events))  # lets the requests in flight end and be saved
            raise
