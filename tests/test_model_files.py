"""Model files are pinned and verified, and running them tells nobody."""

import os
import shutil
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
from blake3 import blake3

from twopass import InputError
from twopass.evidence.neural import hub
from twopass.evidence.neural.catalogue import MINILM, TABLE, File, HubModel

FILES = {"tokenizer.json": b"{}", "model.safetensors": bytes(range(256)) * 16}
TINY = HubModel("twopass/tiny", "a" * 40, *(File(name, blake3(data).hexdigest()) for name, data in FILES.items()), 1)


def python(code, *arguments, **environment):
    environment = {name: value for name, value in (os.environ | environment).items() if value is not None}
    done = subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_weights_that_were_changed_are_refused(standard, tmp_path):
    weights = shutil.copytree(hub.folder_of(MINILM, None, 0), tmp_path / "all-MiniLM-L6-v2") / "model.safetensors"
    assert hub.folder_of(MINILM, tmp_path, 0) == weights.parent
    with weights.open("r+b") as file:
        file.seek(half := weights.stat().st_size // 2)
        file.write(bytes(half))
    with pytest.raises(InputError, match=r"damaged or of another version \(.*model\.safetensors\)"):
        hub.folder_of(MINILM, tmp_path, 0)


def test_a_model_is_found_offline_after_the_branch_has_moved(tmp_path):
    snapshot = tmp_path / "models--twopass--tiny" / "snapshots" / TINY.revision
    snapshot.mkdir(parents=True)
    for name, data in FILES.items():
        (snapshot / name).write_bytes(data)
    (refs := snapshot.parents[1] / "refs").mkdir()
    (refs / "main").write_text("b" * 40)
    assert hub.folder_of(TINY, tmp_path, 1) == snapshot


class Hub(BaseHTTPRequestHandler):
    """Serves the tiny model at its commit. `server.spoil` changes the weights on their way."""

    def do_HEAD(self):
        self.server.paths.append(self.path)
        content = FILES.get(self.path.removeprefix(f"/{TINY.name}/resolve/{TINY.revision}/"), b"")
        self.send_response(200 if content else 404)
        headers = {"ETag": sha256(content).hexdigest(), "X-Repo-Commit": TINY.revision, "Content-Length": len(content)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        return self.server.spoil(content) if self.path.endswith(".safetensors") else content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


FETCH = f"""
import pathlib, sys, time
time.sleep = lambda seconds: None  # the client waits between its retries
from twopass.evidence.neural.catalogue import File, HubModel
from twopass.evidence.neural.hub import Unavailable, folder_of
try:
    print((folder_of({TINY!r}, pathlib.Path(sys.argv[1]), 20) / "model.safetensors").stat().st_size)
except Unavailable:
    print("unavailable")
"""


@pytest.mark.parametrize("spoil", [lambda data: data[:100], lambda data: data[::-1]], ids=["cut", "changed"])
def test_a_spoiled_download_is_never_used_and_is_fetched_again(tmp_path, spoil):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.spoil = [], spoil
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def fetch():
            return python(FETCH, tmp_path, HF_HUB_OFFLINE="0", HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}")

        assert fetch() == "unavailable"
        server.spoil = bytes
        assert fetch() == "4096"
        server.paths.clear()
        assert (fetch(), server.paths) == ("4096", [])
        server.shutdown()


@pytest.mark.skipif(not find_spec("wordllama"), reason="the wheel is the test's source of the files")
def test_without_the_wordllama_wheel_its_files_come_from_the_models_folder(tmp_path):
    (folder := tmp_path / "word-llama-l2-supercat").mkdir()
    for file in (TABLE.weights, TABLE.tokenizer):
        (folder / file.name).symlink_to(next(Path(find_spec("wordllama").origin).parent.rglob(file.name)))
    code = """
import sys
sys.modules["wordllama"] = None
from twopass import deduplicate
print(deduplicate(["Plant street trees", "Plant the street trees", "Reopen the library"]).redirects())
"""
    assert python(code, TWOPASS_MODELS_DIR=str(tmp_path)) == "{'1': '0'}"


def test_a_default_run_leaves_no_telemetry_and_no_variable(standard, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    code = f"""
import os, sys
from twopass import deduplicate
deduplicate(["Plant trees", "Plant some trees"], models_dir={HF_HUB_CACHE!r})
print("onnxruntime" in sys.modules, os.environ.get("ORT_DISABLE_TELEMETRY"))
"""
    unset = dict.fromkeys(name for name in os.environ if name.startswith(("XDG_", "ORT_")) or name == "CI")
    assert python(code, **unset, HOME=str(tmp_path)) == "True None"
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
