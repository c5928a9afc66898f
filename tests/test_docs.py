"""Runs the examples of every page. One that follows a `<!-- needs: … -->` line is left out."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.data import ROOT
from twopass import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- needs:.*?-->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    for needs, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python" and not needs:
            yield language, code
        elif language == "sh" and not needs:
            lines = code.replace("\\\n", "").splitlines()
            yield from ((language, line) for line in lines if line.startswith(("twopass ", "echo ")))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, standard, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    if page.name == "evaluation.md":  # it runs whole suites, many times
        monkeypatch.setenv("TWOPASS_EFFORT", "fast")
    namespace = {"__name__": "__main__"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif code.startswith("echo "):
            subprocess.run(code, shell=True, check=True)
        else:
            exit_code, _, errors = cli(*shlex.split(code, comments=True)[1:])
            assert exit_code == 0, f"{code}\n{errors}"


@pytest.mark.parametrize("page", [*PAGES, *sorted((ROOT / "evals").glob("**/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_setting_is_documented():
    documented = re.findall(
        r"^\| `(\w+)` \|", (ROOT / "docs" / "settings.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert documented == list(Settings.model_fields)


def test_the_readme_names_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
