"""Blocking code that calls coroutines."""

import asyncio
import threading
from contextvars import ContextVar

import pytest

from twopass.chat.threads import in_thread, run_here, wait_for


async def running_loop():
    return asyncio.get_running_loop()


@pytest.mark.parametrize("error", [ValueError, SystemExit, KeyboardInterrupt])
def test_whatever_a_coroutine_raises_reaches_its_caller_and_the_loop_goes_on(error):
    async def failing():
        raise error

    loop = wait_for(running_loop)
    with pytest.raises(error):
        wait_for(failing)
    assert wait_for(running_loop) is loop


def test_a_coroutine_sees_its_callers_context():
    name = ContextVar("name")

    async def read():
        return name.get()

    name.set("the caller's")
    assert wait_for(read) == "the caller's"


def test_a_blocking_call_on_the_shared_loop_is_refused_and_does_not_hang():
    async def blocking():
        return wait_for(running_loop)

    with pytest.raises(RuntimeError, match="wait for itself"):
        wait_for(blocking)


async def test_work_that_is_run_here_stays_in_the_callers_thread_even_under_a_loop():
    assert run_here(in_thread(threading.get_ident)) == threading.get_ident()
    assert await in_thread(threading.get_ident) != threading.get_ident()


def test_work_that_waits_cannot_be_run_here():
    with pytest.raises(RuntimeError, match="needs an event loop"):
        run_here(asyncio.sleep(0))
