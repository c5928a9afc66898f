"""Where the models come from, and what happens without them."""

import json
import os
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from safetensors.numpy import save

from scripts import onnx_graphs
from tests.support.data import DISTINCT
from tests.support.promises import kinds
from twopass import InputError, build_graph, deduplicate
from twopass.evaluation.scoring import count
from twopass.evaluation.suites import load_cases
from twopass.evaluation.trials import Output
from twopass.evidence.neural import hub
from twopass.evidence.neural.catalogue import ENGLISH, ENTAILMENT, MULTILINGUAL

ITEMS = DISTINCT[:3]
THREAD = {"configurable": {"thread_id": "twopass"}}


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """The tests' environment forbids the hub, and this folder has no model."""
    monkeypatch.delenv("TWOPASS_EFFORT")
    monkeypatch.setenv("TWOPASS_MODELS_DIR", str(tmp_path / "empty"))


def test_the_default_catches_more_than_fast_and_names_its_models(standard):
    (case,) = load_cases(only="bakery")
    default, fast = deduplicate(**case.inputs), deduplicate(**case.inputs, effort="fast")
    right, fewer = (count(case, Output.of(result).rows)["right_pairs"] for result in (default, fast))
    assert right > fewer
    assert (default.effort, default.models[1:], kinds(default, "note")) == (
        "standard",
        [ENGLISH.name, ENTAILMENT.name],
        set(),
    )
    assert (fast.effort, fast.models, kinds(fast, "note")) == ("fast", default.models[:1], {"short_items"})


def test_a_list_in_another_language_gets_the_multilingual_encoder(standard):
    result = deduplicate(
        ["Der Server fällt häufig aus", "Es gibt oft Ausfälle des Servers", "Die Kantine ist zu teuer"]
    )
    assert (result.groups(), result.models, kinds(result)) == ({"0": ["1"]}, [MULTILINGUAL.name], {"not_english"})


def test_offline_an_unset_effort_falls_back_and_says_so(offline, capsys):
    result = deduplicate(ITEMS)
    assert (result.status, result.effort, kinds(result, "note")) == ("ok", "fast", {"effort_fallback", "short_items"})
    assert "fell back to fast" in capsys.readouterr().err


def test_offline_standard_is_refused(offline):
    with pytest.raises(InputError, match=f"standard effort needs its models: {ENGLISH.name}"):
        deduplicate(ITEMS, effort="standard")


def test_long_items_need_no_model(offline):
    result = deduplicate([" ".join([text] * 20) for text in DISTINCT], effort="standard")
    assert (result.effort, len(result.models), kinds(result, "note")) == ("standard", 1, set())


def test_models_come_from_a_folder_that_the_user_names(standard, tmp_path):
    for model in (ENGLISH, ENTAILMENT):
        (tmp_path / model.name.partition("/")[2]).symlink_to(hub.folder_of(model, None, 0))
    assert deduplicate(ITEMS, effort="standard", models_dir=tmp_path) == deduplicate(ITEMS)


def test_a_resumed_run_keeps_the_effort_that_it_began_with(standard):
    saver = InMemorySaver()
    build_graph(effort="fast", checkpointer=saver).invoke({"items": ITEMS}, THREAD, interrupt_after=["prepare"])
    with pytest.raises(InputError, match="different effort"):
        deduplicate(ITEMS, effort="standard", checkpointer=saver)
    result = deduplicate(ITEMS, checkpointer=saver)
    assert (result.effort, result.survivors) == ("fast", ITEMS)


def test_the_shipped_graphs_are_those_of_the_script():
    assert {path.name: path.read_bytes() for path in onnx_graphs.FOLDER.iterdir()} == onnx_graphs.graphs()


class Hub(BaseHTTPRequestHandler):
    """Serves two small files as any model. While `server.is_cutting`, the weights stop half way."""

    def do_HEAD(self):
        self.server.paths.append(self.path)
        is_weights = self.path.endswith(".safetensors")
        content = save({"weight": np.ones(1_000, np.float32)}) if is_weights else b"{}"
        self.send_response(200 if "/resolve/" in self.path else 404)
        headers = {"ETag": sha256(content).hexdigest(), "X-Repo-Commit": "a" * 40, "Content-Length": len(content)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        return content[: len(content) // 2] if is_weights and self.server.is_cutting else content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


FETCH = """
import pathlib, sys, time
time.sleep = lambda seconds: None  # the client waits between its retries
from twopass.evidence.neural import catalogue, hub
try:
    folder = hub.folder_of(catalogue.ENGLISH, pathlib.Path(sys.argv[1]), 20)
    print((folder / "model.safetensors").stat().st_size)
except hub.Unavailable:
    print("null")
"""


def test_a_cut_download_does_not_poison_the_cache(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.is_cutting = [], True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        environment = os.environ | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}

        def fetch():
            done = subprocess.run(
                [sys.executable, "-c", FETCH, tmp_path], env=environment, capture_output=True, text=True
            )
            return json.loads(done.stdout), done.stderr

        assert fetch()[0] is None
        server.is_cutting = False
        size, said = fetch()
        assert (size > 4_000, f"{ENGLISH.name} (91 MB)" in said) == (True, True)
        server.paths.clear()
        assert (fetch(), server.paths) == ((size, ""), [])
        server.shutdown()
