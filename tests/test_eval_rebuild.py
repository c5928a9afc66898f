"""`evals.rebuild`, on git repositories that the tests make."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from evals import rebuild
from tests.support.data import SHARED, needs_shared
from twopass.evaluation.suites import load_cases


def commit(repository, files):
    def git(*arguments):
        command = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        own = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}  # inside a hook, GIT_DIR names the real checkout
        return subprocess.run(command, check=True, capture_output=True, text=True, env=own).stdout.strip()

    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_bytes(text.encode())
    git("init")
    git("add", ".")
    git("commit", "-m", "Add files")
    return git("rev-parse", "HEAD")


def lever(name):
    return {"lever_id": name, "name": f"Café {name}", "consequences": "Some.", "options": ["One"], "review": "Fine."}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the script with these labels in place of the shipped ones."""
    monkeypatch.setattr(rebuild, "LABELS", tmp_path / "labels")
    monkeypatch.delenv("GIT_DIR", raising=False)
    (tmp_path / "clones").mkdir()

    def with_labels(by_name):
        for name, labels in by_name.items():
            (tmp_path / "labels" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "labels" / name / "labels.json").write_text(json.dumps(labels))
        return CliRunner().invoke(rebuild.main, [str(tmp_path / "clones"), str(tmp_path / "lists")])

    return with_labels


@pytest.fixture
def pool(tmp_path, run):
    clone = tmp_path / "clones" / "lab"
    files = {"1.json": json.dumps([lever("a") | {"extra": 1}, lever("b")]), "2.json": json.dumps([lever("c")])}
    labelled = commit(clone, files | {"plan.txt": "Plan:\r\nA town."})
    commit(clone, {"1.json": "[]", "plan.txt": "Another plan."})
    source = {"repo": "owner/lab", "commit": labelled, "files": list(files), "context_file": "plan.txt"}
    return {"source": source, "id_field": "lever_id", "ids": ["c", "a"], "groups": [["a", "c"]]}


def test_a_list_is_read_at_its_commit_in_its_order_and_checked(tmp_path, run, pool):
    result = run({"pool-silo": pool})
    assert json.loads((tmp_path / "lists/pool-silo/items.json").read_bytes()) == [lever("c"), lever("a")]
    assert load_cases([tmp_path / "lists"])[0].context == "Plan:\nA town.\n"
    assert result.exit_code == 1
    assert "not the same as what was labelled: pool-silo/items.json, pool-silo/context.txt" in result.output


def test_beliefs_are_read_whatever_their_status(tmp_path, run):
    text = (
        "# Beliefs\n\n### a [IN] OBSERVATION\nIt is `so`.\n- Source: x\n\n### b [STALE] DERIVED\nIt was.\n### nogood\n"
    )
    source = {"repo": "owner/expert", "commit": commit(tmp_path / "clones/expert", {"b.md": text}), "files": ["b.md"]}
    run({"beliefs-derive": {"source": source, "id_field": "id", "ids": ["b", "a"], "groups": []}})
    items = json.loads((tmp_path / "lists/beliefs-derive/items.json").read_bytes())
    assert items == [{"id": "b", "text": "It was."}, {"id": "a", "text": "It is `so`."}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repo": "owner/absent"}, "run: git clone"),
        ({"commit": "1" * 40}, "is the clone whole?"),
        ({"files": ["1.json"]}, "has no item 'c'"),
    ],
)
def test_what_is_missing_is_named_in_one_line(run, pool, change, message):
    result = run({"pool-silo": pool | {"source": pool["source"] | change}})
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output


@needs_shared
def test_the_real_lists_come_back_byte_for_byte_from_repositories_laid_out_as_their_labels_say(tmp_path, run):
    beliefs = json.loads((SHARED / "belief-network.json").read_bytes())["nodes"]
    markdown = "".join(f"### {name} [IN] OBSERVATION\n{node['text']}\n\n" for name, node in beliefs.items())
    labels = {path.parent.name: json.loads(path.read_bytes()) for path in SHARED.glob("lists/*/labels.json")}
    repositories = {}
    for name, source in ((name, each["source"]) for name, each in labels.items()):
        files, folder = repositories.setdefault(source["repo"].partition("/")[2], {}), SHARED / "lists" / name
        if "context_file" not in source:
            files["beliefs.md"] = markdown
            continue
        items = json.loads((folder / "items.json").read_bytes())
        files |= {file: json.dumps(items[n :: len(source["files"])]) for n, file in enumerate(source["files"])}
        context = (folder / "context.txt").read_text("utf-8").strip()
        assert files.setdefault(source["context_file"], context) == context
    commits = {name: commit(tmp_path / "clones" / name, files) for name, files in repositories.items()}
    for each in labels.values():
        each["source"]["commit"] = commits[each["source"]["repo"].partition("/")[2]]

    result = run(labels)
    assert (result.exit_code, "Rebuilt 15 lists" in result.output) == (0, True)
