import io
import os
import socket
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.server import FakeEndpoint

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

QUIET = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
SETTINGS = ("TWOPASS_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")
for name in list(os.environ):
    if name.startswith(SETTINGS):
        del os.environ[name]
os.environ.update(QUIET, TWOPASS_EFFORT="fast")  # the `standard` fixture undoes it
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _own_cache_and_loopback_only(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("TWOPASS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **keywords):
        assert host in (None, "127.0.0.1", "localhost", "::1"), f"a test tried to reach {host}"
        return look_up(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


FETCH = """
from twopass.evidence.neural import catalogue, hub
for model in (catalogue.ENCODER, catalogue.ENGLISH_READER, catalogue.MULTILINGUAL_READER, catalogue.MINILM):
    hub.folder_of(model, None, patience=60)
"""


@pytest.fixture(scope="session")
def models():
    """The only use of the network: a process of its own fetches the models that the hub's cache lacks."""
    online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    fetch = subprocess.run([sys.executable, "-c", FETCH], env=online, capture_output=True, text=True)
    if fetch.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(fetch.stderr.splitlines()[-1])


@pytest.fixture
def standard(models, monkeypatch):
    """The default effort, with its models at hand."""
    monkeypatch.delenv("TWOPASS_EFFORT")


@pytest.fixture(params=["fast", "standard"])
def effort(request):
    if request.param == "standard":
        request.getfixturevalue("standard")
    return request.param


@pytest.fixture
def endpoint():
    with FakeEndpoint() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are then not taken."""
    from twopass.chat.caller import Caller

    asked = []

    async def pause(_, seconds):
        asked.append(seconds)

    monkeypatch.setattr(Caller, "_pause", pause)
    return asked


@pytest.fixture
def cli(capsys):
    """Runs `twopass` in this process, and returns its exit code, standard output and standard error."""
    from twopass.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return (exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Saves a file, or pipes it in as `-`, and returns its items."""
    from twopass.files import Layout, read_items

    def read(name, content, **layout):
        data = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        (tmp_path / name).write_bytes(data)
        return read_items(name if name == "-" else tmp_path / name, Layout(**layout))

    return read
