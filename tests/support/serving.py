"""`langgraph dev` on loopback, and the SDK's client."""

import json
import os
import re
import shutil
import sysconfig
from contextlib import contextmanager

from langgraph_sdk import get_sync_client

from tests.support.data import ROOT
from tests.support.services import answers, free_port, required, running


@contextmanager
def serve(folder, origins=(), **variables):
    """Yields the URL, and logs to `folder / "log"`. The variables are named without `TWOPASS_`.

    It runs from a copy, so that a developer's .env is not read and nothing is written into the checkout.
    """
    program = required(shutil.which("langgraph", path=sysconfig.get_path("scripts")), "twopass[server]")
    configuration = json.loads((ROOT / "langgraph.json").read_text())
    configuration["http"]["cors"]["allow_origins"] += origins
    (folder / "langgraph.json").write_text(json.dumps(configuration))
    shutil.copytree(ROOT / "graphs", folder / "graphs")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [program, "dev", "--host", "127.0.0.1", "--port", port, "--no-browser", "--no-reload"]
    variables = {"CACHE_DIR": folder / "cache", **variables}
    environment = os.environ | {f"TWOPASS_{name}": str(value) for name, value in variables.items()}
    with running(command, folder / "log", until=lambda: answers(f"{url}/ok"), cwd=folder, env=environment):
        yield url


def logged_token(folder):
    """The token that a server made for itself."""
    (token,) = re.findall(r"Authorization: Bearer ([\w-]+)", (folder / "log").read_text())
    return token


def connect(url, token=None):
    return get_sync_client(url=url, api_key=None, headers={"Authorization": f"Bearer {token}"} if token else None)
