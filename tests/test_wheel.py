"""The wheel, installed outside the checkout. .ci/run builds and installs it, since tests reach no registry."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.services import required

pytestmark = pytest.mark.service

EXAMPLE = ["town-plan.json", "--context-file", "town-plan.txt", "--json"]


@pytest.fixture
def installed(tmp_path):
    venv = Path(required(os.environ.get("WHEEL_VENV"), "WHEEL_VENV, a virtual environment with the wheel in it"))
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)

    def run(program, *arguments):
        done = subprocess.run([venv / "bin" / program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_twopass_is_the_only_top_level_name(installed):
    files = installed("python", "-c", "import importlib.metadata as m; print(*m.files('twopass'), sep='\\n')")
    tops = {Path(file).parts[0] for file in files.splitlines()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"twopass", ".."}  # the last is bin/twopass


def test_the_local_judge_runs_and_the_report_finds_its_assets(installed, tmp_path):
    result = json.loads(installed("twopass", "dedup", *EXAMPLE, "-o", "result.json"))
    assert (result["status"], result["judge"]) == ("ok", "local")
    assert len(result["survivors"]) < len(result["items"])
    installed("twopass", "report", "result.json", "-o", "page.html")
    assert "<script" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_prompts_load(installed, endpoint):
    result = json.loads(installed("twopass", "dedup", *EXAMPLE, "--model", "fake", "--base-url", endpoint.url))
    assert (result["status"], result["judge"]) == ("ok", "fake")
    assert (ROOT / "prompts" / "coverage.txt").read_text()[:30] in endpoint.requests[0].prompt


def test_a_bare_eval_finds_its_suite(installed):
    assert "F1" in installed("twopass", "eval")
