"""Runs the examples in today's docs and in the released ones, and checks the output that today's show.

After a change to what twopass prints, `REFRESH_DOCS=1 pytest tests/test_docs.py` writes the new output into the pages.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.pages import BLOCK, commands_in, excerpt, is_runnable
from twopass import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = ROOT / "tests" / "fixtures" / "cedf19a" / "docs"


@pytest.fixture
def run(page, standard, cli, capsys, tmp_path, monkeypatch):
    """Runs an example in its page's folder and namespace, and returns what it printed, or its last command did."""
    shutil.copytree((RELEASED if page.parent == RELEASED else ROOT) / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    if page.name == "evaluation.md":  # it runs whole suites, many times
        monkeypatch.setenv("TWOPASS_EFFORT", "fast")
    namespace = {"__name__": "__main__"}

    def run(block):
        if block["language"] == "python":
            exec(compile(block["body"], page.name, "exec"), namespace)
            return capsys.readouterr().out
        for command in commands_in(block["body"]):
            if command.startswith("echo "):
                printed = subprocess.check_output(command, shell=True, text=True)
            else:
                exit_code, printed, errors = cli(*shlex.split(command, comments=True)[1:])
                assert exit_code == 0, f"{command}\n{errors}"
        return printed

    return run


@pytest.mark.parametrize("page", sorted(RELEASED.glob("*.md")), ids=lambda page: page.name)
def test_released_examples_still_run(page, run):
    blocks = list(filter(is_runnable, BLOCK.finditer(page.read_text(encoding="utf-8"))))
    assert blocks
    for block in blocks:
        run(block)


def without_scores(page):
    """Processors round the models' products differently, which can change a score's last digit."""
    return re.sub(r"(?<=Score 0\.)\d\d|(?<= \(0\.)\d\d", "", page).splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, run):
    printed = ""

    def as_it_is_today(block):
        nonlocal printed
        if is_runnable(block):
            printed = run(block)
        if block["language"] != "text" or block["mark"] == "sketch":
            return block[0]
        output = Path(block["detail"]).read_text(encoding="utf-8-sig") if block["mark"] == "file" else printed
        assert output, f"Nothing printed this. Mark it as a sketch, or name its file:\n{block['body']}"
        return block.string[block.start() : block.start("body")] + excerpt(output, block["body"]) + "```"

    written = page.read_text(encoding="utf-8")
    true = BLOCK.sub(as_it_is_today, written)
    if os.environ.get("REFRESH_DOCS"):
        page.write_text(true, encoding="utf-8")
    else:
        assert without_scores(written) == without_scores(true), "REFRESH_DOCS=1 writes the real output into the page"


@pytest.mark.parametrize(
    ("shown", "true"),
    [
        ("one: 1\ntwo: 2\nthree: 3\n", "one: 1\ntwo: 2\nthree: 3\n"),
        ("…\ntw…2\n…\n", "…\ntw…2\n…\n"),
        ("one: 1\nthree: 3\n", "one: 1\ntwo: 2\nthree: 3\n"),
        ("…\ntwo: 5\n", "…\ntwo: 2\n…\n"),
        ("three: 3\n…\none: 1\n", "one: 1\n…\nthree: 3\n"),
    ],
)
def test_an_excerpt_is_corrected_to_the_real_output(shown, true):
    assert excerpt("one: 1\ntwo: 2\nthree: 3\n", shown) == true


@pytest.mark.parametrize("page", [*PAGES, *sorted((ROOT / "evals").glob("**/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    section = page.partition("\n## Settings\n")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE) == list(Settings.model_fields)


def test_the_readme_names_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
