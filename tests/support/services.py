"""Real programs, started for a test on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest


def required(found, what):
    """A laptop may lack a program. CI installs them all, so there a skip would hide a broken set-up."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=5):
        return True
    return False


@contextmanager
def running(command, log, until, stop=signal.SIGKILL, **options):
    """Starts a program, waits for `until()`, and at the end sends `stop` to it and its children."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    try:
        deadline = time.monotonic() + 120  # only so that a fault cannot hang the suite
        while not until():
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} never got that far:\n{log.read_text()[-4000:]}")
            time.sleep(0.05)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, stop)
        process.wait()
