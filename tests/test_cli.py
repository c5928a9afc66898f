import json
import re
import subprocess
import sys

import pytest

from tests.support.data import DISTINCT, ROOT, SHARED, lettered, needs_shared
from tests.support.server import error
from twopass import Settings, load_result
from twopass.cli.dedup import dedup
from twopass.cli.log_lines import warnings_as_lines
from twopass.log import logger

EXAMPLE = ROOT / "examples" / "town-plan.json"


@pytest.fixture
def write(tmp_path):
    def write_json(value, name="items.json"):
        (tmp_path / name).write_text(value if isinstance(value, str) else json.dumps(value))
        return tmp_path / name

    return write_json


def test_the_summary_shows_priorities_and_what_went_into_what(cli):
    code, out, err = cli("dedup", EXAMPLE, "--context-file", EXAMPLE.with_suffix(".txt"))
    assert (code, err) == (0, "")
    lines = [line.strip() for line in out.splitlines()]
    start = lines.index("primary    Night bus [night-bus]")
    assert lines[start + 1] == "+ absorbed Late-night bus service [late-buses]"
    assert lines[start + 2].startswith("duplicate: ")


@needs_shared
@pytest.mark.parametrize("with_model", [False, True])
def test_a_real_list(cli, endpoint, with_model):
    folder = SHARED / "lists" / "levers18-hong-kong-game"
    model = ["--model", "m", "--base-url", endpoint.url] if with_model else []
    code, out, _ = cli("dedup", folder / "items.json", "--context-file", folder / "context.txt", *model)
    assert (code, bool(endpoint.requests)) == (0, with_model)
    assert all(item["lever_id"] in out for item in json.loads((folder / "items.json").read_bytes()))


def test_json_is_alone_on_standard_output_and_equals_the_file(cli, tmp_path):
    _, out, _ = cli("dedup", EXAMPLE, "--json", "-o", tmp_path / "result.json")
    assert json.loads(out) == json.loads((tmp_path / "result.json").read_bytes())


def test_a_failed_run_exits_with_1_and_is_still_written(cli, endpoint, tmp_path):
    endpoint.default = error(401, "Incorrect API key")
    code, _, err = cli("dedup", EXAMPLE, "--model", "m", "--base-url", endpoint.url, "-o", tmp_path / "result.json")
    assert (code, load_result(tmp_path / "result.json").status) == (1, "failed")
    assert "Incorrect API key" in err


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ('[{"id": 1,', [], "line 1"),
        ("7", [], "list"),
        ([{"id": 1, "text": "a"}, {"id": 1, "text": "b"}], [], "repeats the ID '1'"),
        ([{"id": 1, "text": ""}, {"id": 2, "text": " "}], [], "(ID '1') has no text"),
        (lettered(DISTINCT), ["--text-field", "body"], "'body'"),
        (DISTINCT, ["--band", "0.9,0.1"], "band"),
        (DISTINCT, ["--batch-size", "many"], "batch_size"),
        (DISTINCT, ["--no-such-flag"], "--no-such-flag"),
        ("[" * 5000 + "]" * 5000, [], "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_exits_with_2_and_one_line(cli, endpoint, write, content, flags, cause):
    code, out, err = cli("dedup", write(content), "--model", "m", "--base-url", endpoint.url, *flags)
    assert (code, out, len(err.splitlines()), endpoint.requests) == (2, "", 1, [])
    assert cause in err


def test_decisions_from_elsewhere_are_repaired(cli, write):
    items = lettered([DISTINCT[0], DISTINCT[0].lower(), DISTINCT[1]])
    cycle = [{"id": a, "decision": "absorb", "absorbed_into": b, "extra": 1} for a, b in ("ab", "ba")]
    code, out, _ = cli("dedup", write(items), "--decisions", write(cycle, "decisions.json"), "--json")
    assert (code, len(json.loads(out)["survivors"])) == (0, 2)


def test_a_dry_run_calls_no_model(cli, endpoint):
    code, out, _ = cli("dedup", EXAMPLE, "--model", "m", "--base-url", endpoint.url, "--dry-run", "--json")
    assert (code, endpoint.requests) == (0, [])
    assert json.loads(out)["calls"] in (2, 3)


def test_a_flag_beats_its_variable(cli, monkeypatch):
    monkeypatch.setenv("TWOPASS_BAND", "0.1,0.2")
    bands = [
        json.loads(cli("dedup", EXAMPLE, "--json", *flags)[1])["calibration"]["band"] for flags in ([], ["--band=off"])
    ]
    assert bands == [[0.1, 0.2], None]


def test_every_setting_has_a_flag():
    assert Settings.model_fields.keys() <= {parameter.name for parameter in dedup.params}


def test_an_item_cannot_steer_the_terminal(cli, write):
    _, out, _ = cli("dedup", write(["Clear \x1b[2J the screen", DISTINCT[0]]))
    assert "Clear  [2J the screen" in out


def test_a_terminal_gets_a_progress_bar(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, out, err = cli("dedup", EXAMPLE, "--json")
    assert json.loads(out)["status"] == "ok"
    assert "prioritize" in err


def test_help_begins_with_a_dozen_everyday_options_and_loses_none(cli):
    _, out, _ = cli("dedup", "--help")
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", out, re.MULTILINE)
    everyday = "context context-file text-field against pool preset effort model top survivors output json"
    assert listed[:12] == [f"--{name}" for name in everyday.split()]
    assert re.findall(r"^(\w.*):$", out, re.MULTILINE)[:3] == ["What to compare", "How to judge", "What to get"]
    options = [option.opts[-1] for option in dedup.params[1:] if not option.hidden]
    assert sorted(listed) == sorted([*options, "--help"])


def test_a_log_warning_is_one_plain_line_on_standard_error(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("TWOPASS_EFFORT")
    for _ in range(2):  # the first command must leave no handler behind
        code, out, err = cli("dedup", EXAMPLE, "--models-dir", tmp_path, "--json")
        assert (code, json.loads(out)["effort"]) == (0, "fast")
        assert re.fullmatch(r"twopass: merging only what has nearly the same words, since .*MiniLM.*\n", err)


def test_a_log_warning_with_no_sentence_of_its_own_is_shown_too(capsys):
    with warnings_as_lines():
        logger().warning("fetching_model", model="small\nmodel", megabytes=90)
        logger().warning("something_new", count=2)
        logger().info("run_finished")
    assert capsys.readouterr().err.splitlines() == [
        "twopass: fetching small model (90 MB), once",
        "twopass: event='something_new' count=2",
    ]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "twopass", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in finished.stderr.splitlines()}


def test_a_question_to_a_pool_does_not_import_the_graph(cli, tmp_path):
    (tmp_path / "ideas.txt").write_text("Plant trees\nReopen the library\n")
    cli("dedup", tmp_path / "ideas.txt", "--pool", tmp_path / "pool.db")
    imported = imported_by("pool", "check", tmp_path / "pool.db", "Plant more trees")
    assert imported & {"numpy", "langgraph", "langsmith"} == {"numpy"}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "click" in imported
    assert not {name for name in imported if name.startswith(("lang", "openai", "numpy", "tokenizers", "faiss"))}
