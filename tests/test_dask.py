"""A real `dask scheduler` and two `dask worker` processes, on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import ExitStack, suppress

import pytest

from tests.support.services import free_port, required, running
from twopass import deduplicate
from twopass.cli import cluster
from twopass.evaluation.suites import load_cases
from twopass.evidence.neural.catalogue import ENCODER, ENGLISH_READER
from twopass.evidence.neural.hub import folder_of
from twopass.models.content import text_of

pytestmark = pytest.mark.service

ITEMS = [text_of(content) for case in load_cases() for content in case.contents]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def items(tmp_path):
    (path := tmp_path / "items.json").write_text(json.dumps(ITEMS))
    return path


@pytest.fixture
def start(tmp_path):
    """Starts a dask command, and waits for a line in its log."""
    program = required(shutil.which("dask", path=sysconfig.get_path("scripts")), "twopass[dask]")
    with ExitStack() as programs:

        def start(*command, until):
            log = tmp_path / f"{time.monotonic_ns()}.log"
            started = running([program, *command, *ON_LOOPBACK], log, lambda: until in log.read_text(), cwd=tmp_path)
            return programs.enter_context(started)

        yield start


@pytest.fixture
def scheduler(start):
    port = free_port()
    return f"tcp://127.0.0.1:{port}", start("scheduler", "--port", port, until="Scheduler at")


def worker(start, address, name, threads=1):
    return start("worker", address, "--name", name, "--nthreads", threads, "--no-nanny", until="Registered to")


def kill_when_busy(victim, address, name):
    """Returns a thread that does so once the named worker has a task, and a list that then holds its tasks."""
    from distributed import Client

    held = []

    def watch():
        with suppress(OSError), Client(address, set_as_default=False) as client:
            workers = client.scheduler_info()["workers"]
            place = next(place for place, each in workers.items() if each["name"] == name)
            deadline = time.monotonic() + 60
            while not held and time.monotonic() < deadline:
                held.extend(client.processing()[place])
            victim.kill()

    (thread := threading.Thread(target=watch, daemon=True)).start()
    return thread, held


def test_a_run_that_loses_a_worker_decides_as_one_process_does(standard, cli, items, start, scheduler):
    address, _ = scheduler
    doomed, other = worker(start, address, "doomed"), worker(start, address, "other")
    thread, held = kill_when_busy(doomed, address, "doomed")
    code, printed, errors = cli("dedup", items, "--scheduler", address, "--json")
    thread.join()
    assert (code, bool(held), doomed.wait(), other.poll()) == (0, True, -9, None), errors
    assert json.loads(printed)["decisions"] == deduplicate(ITEMS).model_dump(mode="json")["decisions"]


def test_a_scheduler_that_dies_is_one_line(standard, cli, items, start, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 2)
    address, process = scheduler
    worker(start, address, "only")
    kill_when_busy(process, address, "only")
    code, _, errors = cli("dedup", items, "--scheduler", address)
    assert (code, errors.count("\n")) == (2, 1)
    assert f"the Dask cluster at {address} failed" in errors


def test_a_worker_that_lacks_a_model_is_one_line(standard, items, start, scheduler, tmp_path, monkeypatch):
    """The models are at a relative path, which leads nowhere from the worker's folder. Its own cache is empty."""
    (here := tmp_path / "here" / "models").mkdir(parents=True)
    for model in (ENCODER, ENGLISH_READER):
        (here / model.name.partition("/")[2]).symlink_to(folder_of(model, None, patience=0))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    address, _ = scheduler
    worker(start, address, "bare", threads=8)  # so that tasks fail while others are being cancelled
    # A process of its own, since pytest would catch what Dask's event loop logs.
    command = [sys.executable, "-m", "twopass", "dedup", items, "--scheduler", address, "--models-dir", "models"]
    run = subprocess.run(command, cwd=here.parent, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
    assert f"on a worker: {ENCODER.name}" in run.stderr


def test_a_scheduler_with_no_worker_is_one_line(cli, items, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_FOR_A_WORKER", 1)
    code, _, errors = cli("dedup", items, "--scheduler", scheduler[0])
    assert (code, "has no worker" in errors, errors.count("\n")) == (2, True, 1)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "pigeon://127.0.0.1:{port}", "127.0.0.1:port"])
def test_an_unreachable_scheduler_is_one_line(cli, items, monkeypatch, address):
    required(shutil.which("dask", path=sysconfig.get_path("scripts")), "twopass[dask]")
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = address.format(port=deaf.getsockname()[1])
        code, _, errors = cli("dedup", items, "--scheduler", address)
    assert (code, errors.count("\n")) == (2, 1)
    assert f"cannot reach a Dask scheduler at {address}" in errors
