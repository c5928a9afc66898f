"""One run in two processes, through a real PostgreSQL."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver

from tests.support.kills import ITEMS, SETTINGS, kill_midway, prompts
from tests.support.services import free_port, required, running
from twopass import InputError, deduplicate

pytestmark = pytest.mark.service

FIRST_PROCESS = f"""
import sys
from langgraph.checkpoint.postgres import PostgresSaver
from twopass import deduplicate

with PostgresSaver.from_conn_string(sys.argv[1]) as saver:
    deduplicate({ITEMS!r}, checkpointer=saver, base_url=sys.argv[2], **{SETTINGS!r})
"""


@pytest.fixture
def database(tmp_path):
    on_debian = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    initdb = Path(required(shutil.which("initdb") or on_debian, "PostgreSQL's initdb")).resolve()
    port = free_port()
    address = f"postgresql://twopass@127.0.0.1:{port}/postgres"

    def is_up():
        with suppress(psycopg.OperationalError), psycopg.connect(address):
            return True
        return False

    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as data:  # that user cannot enter tmp_path
        if user:
            shutil.chown(data, user)
        subprocess.run([initdb, "-D", data, "-U", "twopass", "-A", "trust", "-E", "UTF8", "-N"], user=user, check=True)
        server = [initdb.with_name("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(server, tmp_path / "postgres.log", until=is_up, stop=signal.SIGINT, user=user, cwd=data):
            yield address


def test_a_run_killed_in_one_process_is_finished_by_another(database, endpoint, tmp_path):
    settings = {**SETTINGS, "base_url": endpoint.url}
    unbroken = deduplicate(ITEMS, **settings)
    asked = prompts(endpoint.requests)
    endpoint.requests.clear()

    with PostgresSaver.from_conn_string(database) as saver:
        saver.setup()
        first = [sys.executable, "-c", FIRST_PROCESS, database, endpoint.url]
        in_flight = kill_midway(first, endpoint, saver, tmp_path / "log")
        with pytest.raises(InputError, match="different settings"):
            deduplicate(ITEMS, checkpointer=saver, **settings, preset="claims")
        result = deduplicate(ITEMS, checkpointer=saver, **settings)
        assert deduplicate(ITEMS, checkpointer=saver, **settings) == result

    assert (result.status, result.decisions) == ("ok", unbroken.decisions)
    assert prompts(endpoint.requests) == asked + in_flight
