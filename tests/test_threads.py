"""Blocking calls that run coroutines, and what they leave behind."""

import asyncio
import gc
import os
import signal
import threading
import time
from contextvars import ContextVar
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.data import DISTINCT
from tests.support.scripted import Scripted
from twopass import adeduplicate, build_graph, deduplicate, find_contradictions
from twopass.judges.local import LocalJudge
from twopass.runtime import Run


@pytest.mark.parametrize("call", [deduplicate, find_contradictions])
@pytest.mark.parametrize("model", [None, Scripted()])
def test_a_run_leaves_no_thread_and_no_setting_of_the_process_behind(call, model):
    items, threads, thresholds = [*DISTINCT, f"{DISTINCT[0]} soon"], set(threading.enumerate()), gc.get_threshold()
    during = []
    gc.callbacks.append(watch := lambda *_: during.append(gc.get_threshold()))
    try:
        call(items, model=model, effort="fast")
    finally:
        gc.callbacks.remove(watch)
    for thread in (started := set(threading.enumerate()) - threads):
        thread.join(10)
    assert [thread.name for thread in started if thread.is_alive()] == []
    assert {*during, gc.get_threshold()} == {thresholds}


def test_an_exit_in_a_model_reaches_the_caller():
    def leave(_):
        raise SystemExit(3)

    with pytest.raises(SystemExit):
        deduplicate(DISTINCT, model=Scripted(leave))
    assert deduplicate(DISTINCT, model=Scripted()).status == "ok"


def test_a_model_sees_its_callers_context():
    name, seen = ContextVar("name"), []
    name.set("the caller's")
    deduplicate(DISTINCT, model=Scripted(then=lambda _: seen.append(name.get(None)) or ""), repair_rounds=0)
    assert set(seen) == {"the caller's"}


def test_a_model_may_itself_make_a_blocking_call():
    inner = []
    model = Scripted(lambda _: inner.append(deduplicate(DISTINCT[:3])) or "")
    assert (deduplicate(DISTINCT, model=model).status, inner[0].status) == ("ok", "ok")


def test_a_graph_with_a_named_model_serves_many_event_loops(endpoint, monkeypatch):
    monkeypatch.setattr(BaseHTTPRequestHandler, "protocol_version", "HTTP/1.1")  # it keeps connections open
    graph, given = build_graph(model="fake", base_url=endpoint.url), {"items": DISTINCT[:3]}
    outputs = [graph.invoke(given), asyncio.run(graph.ainvoke(given)), graph.invoke(given)]
    assert [[call.error for call in output["result"].calls] for output in outputs] == [[None, None]] * 3


def test_a_named_model_goes_through_the_proxy_that_langchain_is_given(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_PROXY", endpoint.url.removesuffix("/v1"))
    assert deduplicate(DISTINCT[:3], model="fake", base_url=endpoint.url).status == "ok"


@pytest.mark.parametrize("busy", [(Run, "evidence_for"), (LocalJudge, "_verdicts")])
def test_ctrl_c_ends_a_local_run_while_its_work_is_unfinished(monkeypatch, busy):
    released, finished = threading.Event(), threading.Event()

    def work(*_):
        time.sleep(0.05)  # the caller has begun to wait
        os.kill(os.getpid(), signal.SIGINT)
        released.wait(30)
        finished.set()

    monkeypatch.setattr(*busy, work)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    try:
        with pytest.raises(KeyboardInterrupt):
            deduplicate(DISTINCT, on_progress=lambda _: None)
        assert not finished.is_set()
    finally:
        released.set()
        signal.signal(signal.SIGINT, usual)


@pytest.mark.parametrize("way", ["stream", "callback", "async callback"])
def test_any_node_can_report_progress_from_a_thread_of_its_own(monkeypatch, way):
    build, event, events = Run.evidence_for, {"event": "progress", "node": "prepare", "done": 1, "total": 2}, []

    def reporting(run, contents):
        (thread := threading.Thread(target=run.report, args=[event])).start()
        thread.join()
        return build(run, contents)

    monkeypatch.setattr(Run, "evidence_for", reporting)
    if way == "stream":
        events = list(build_graph().stream({"items": DISTINCT}, stream_mode="custom"))
    elif way == "callback":
        deduplicate(DISTINCT, on_progress=events.append)
    else:
        asyncio.run(adeduplicate(DISTINCT, on_progress=events.append))
    assert events[0] == event
