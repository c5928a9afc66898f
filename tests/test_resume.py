"""Checkpoints in SQLite."""

import json
import shutil
import sqlite3
import sys
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.serde.event_hooks import register_serde_event_listener
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from tests.support.data import DISTINCT
from tests.support.kills import ITEMS, SETTINGS, kill_midway, prompts
from tests.support.scripted import Scripted
from twopass import Result, adeduplicate, build_graph, deduplicate

KEY = "sk-not-for-the-checkpoint"
THREAD = {"configurable": {"thread_id": "twopass"}}


@pytest.fixture
def saver(tmp_path):
    with SqliteSaver.from_conn_string(str(tmp_path / "run.sqlite")) as saver:
        yield saver


@pytest.fixture
def command(tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("TWOPASS_API_KEY", KEY)
    (tmp_path / "items.json").write_text(json.dumps(ITEMS))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in {**SETTINGS, "base_url": endpoint.url}.items()]
    return ["dedup", tmp_path / "items.json", "--json", "--checkpoint", tmp_path / "run.sqlite", *flags]


@pytest.fixture
def unbroken(endpoint):
    """The same run with no interruption: its decisions and its prompts."""
    result = deduplicate(ITEMS, base_url=endpoint.url, **SETTINGS)
    asked = prompts(endpoint.requests)
    endpoint.requests.clear()
    return result.model_dump()["decisions"], asked


def test_a_killed_run_repeats_only_the_calls_in_flight(cli, command, endpoint, saver, unbroken, tmp_path):
    decisions, asked = unbroken
    in_flight = kill_midway([sys.executable, "-m", "twopass", *command], endpoint, saver, tmp_path / "log")
    code, out, err = cli(*command)
    assert (code, json.loads(out)["decisions"], err) == (0, decisions, "")
    assert prompts(endpoint.requests) == asked + in_flight
    assert len(json.loads(out)["calls"]) == asked.total()

    assert cli(*command) == (0, out, "")
    assert prompts(endpoint.requests) == asked + in_flight

    assert {request.headers["authorization"] for request in endpoint.requests} == {f"Bearer {KEY}"}
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("run.sqlite*"))
    assert ITEMS[0].encode() in stored
    assert KEY.encode() not in stored


def test_after_a_kill_the_named_file_alone_holds_every_answer(cli, command, endpoint, unbroken, tmp_path):
    named, copy = tmp_path / "run.sqlite", tmp_path / "copy.sqlite"

    def latest(thread):
        """From a copy, since a second connection would itself move the log into the file."""
        try:
            with SqliteSaver.from_conn_string(str(shutil.copy(named, copy))) as saver:
                found = saver.get_tuple(thread)
        except sqlite3.DatabaseError:  # it was copied in the midst of a write
            found = None
        return found or SimpleNamespace(pending_writes=[])

    program = [sys.executable, "-m", "twopass", *command]
    in_flight = kill_midway(program, endpoint, SimpleNamespace(get_tuple=latest), tmp_path / "log")
    shutil.copy(named, copy)
    code, out, _ = cli(*command, "--checkpoint", copy)
    decisions, asked = unbroken
    assert (code, json.loads(out)["decisions"], prompts(endpoint.requests)) == (0, decisions, asked + in_flight)


def test_a_run_that_its_budget_halted_goes_on_without_paying_twice(cli, command, endpoint, unbroken):
    decisions, asked = unbroken
    for spent in (3, 6):
        code, out, _ = cli(*command, "--max-calls", 3)
        assert (code, json.loads(out)["status"], len(endpoint.requests)) == (1, "degraded", spent)
    code, out, _ = cli(*command)
    assert (code, json.loads(out)["decisions"], prompts(endpoint.requests)) == (0, decisions, asked)


class Crash(Exception):
    pass


def crash(_):
    raise Crash


async def test_a_halted_run_keeps_its_answers_if_the_next_try_crashes(tmp_path):
    unbroken, model = Scripted(), Scripted()
    await adeduplicate(ITEMS, model=unbroken, batch_size=4)
    async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "run.sqlite")) as saver:
        run = {"model": model, "checkpointer": saver, "batch_size": 4, "concurrency": 1}
        assert (await adeduplicate(ITEMS, **run, max_calls=len(unbroken.prompts) - 1)).status == "degraded"
        with pytest.raises(Crash):
            await adeduplicate(ITEMS, **run, on_progress=crash)
        assert (await adeduplicate(ITEMS, **run)).status == "ok"
    assert sorted(model.prompts) == sorted(unbroken.prompts)


@pytest.mark.parametrize(
    ("flags", "items", "what"),
    [
        ([], ITEMS[1:], "input"),
        (["--context", "Another plan"], ITEMS, "input"),
        (["--preset", "claims"], ITEMS, "settings"),
        (["--model", "another"], ITEMS, "settings"),
    ],
)
def test_resuming_another_run_is_refused(cli, command, endpoint, tmp_path, flags, items, what):
    cli(*command, "--max-calls", 1)
    (tmp_path / "items.json").write_text(json.dumps(items))
    code, out, err = cli(*command, *flags)
    assert (code, out, err.count("\n"), len(endpoint.requests)) == (2, "", 1, 1)
    assert f"different {what}" in err


def test_checkpoints_hold_plain_data_only(saver):
    graph, foreign_types = build_graph(model=Scripted(), review=True, checkpointer=saver), []
    graph.invoke({"items": DISTINCT}, THREAD)
    result = graph.invoke(Command(resume=True), THREAD)["result"]
    stop_listening = register_serde_event_listener(foreign_types.append)  # the warning itself comes once a process
    try:
        history = list(graph.get_state_history(THREAD))
    finally:
        stop_listening()
    assert foreign_types == []
    assert isinstance(result, Result)
    assert history[0].values["result"] == result
