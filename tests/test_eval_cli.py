"""`twopass eval` from the outside, with a model on loopback."""

import json
import sys

import pytest

from tests.support.scripted import agreeable, is_pass_2, says
from tests.support.server import answer, completion, error
from tests.support.suites import ITEMS, write_list, write_runs

KEY = "sk-not-a-real-key-123"


@pytest.fixture(autouse=True)
def _suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_list(tmp_path / "suite" / "town")
    write_list(tmp_path / "suite" / "village")


@pytest.fixture
def model(endpoint):
    """The flags for a model that finds the duplicate in two passes, and keeps everything in one call."""

    def reply(prompt):
        if '{"id":"a"' in prompt:
            return json.dumps({"decisions": [{"id": item["id"], "classification": "primary"} for item in ITEMS]})
        merges = says({"Night bus service": "keep", "Night bus": ("subset", "Night bus service")})
        return agreeable(prompt) if is_pass_2(prompt) else merges(prompt)

    endpoint.default = lambda request: answer(request, reply)
    return "--model", "fake", "--base-url", endpoint.url


def test_with_no_folder_it_runs_the_starter_suite_and_says_what_that_is(cli):
    code, out, err = cli("eval", "--only", "bakery", "--repeats", 1)
    assert (code, err) == (0, "")
    assert "| twopass / local | measured " in out
    assert "model-written" in out


def test_a_live_comparison_is_recorded_and_replays_offline(cli, endpoint, model, tmp_path, monkeypatch):
    monkeypatch.setenv("TWOPASS_API_KEY", KEY)
    endpoint.queue = [error(429, f"slow down, {KEY}", {"Retry-After": 0})]
    code, out, err = cli("eval", "suite", *model, "--price", "fake=1,4", "--record", "out/calls.jsonl", "-o", "out")
    live = json.loads((tmp_path / "out/report.json").read_text())
    assert (code, "[8/8]" in err) == (0, True)
    assert [(s["name"], s["scores"]["f1"]["value"]) for s in live["systems"]] == [
        ("twopass / fake", 1),
        ("single-call / fake", 0),
    ]
    assert live["comparison"]["differences"]["f1"] == {"value": 1, "low": 1, "high": 1}
    assert all(system["cost"] > 0 for system in live["systems"])
    assert sum(system["calls"] * system["runs"] for system in live["systems"]) == len(endpoint.requests)
    assert (tmp_path / "out/report.md").read_text() == out
    assert (tmp_path / "out/report.png").read_bytes().startswith(b"\x89PNG")

    recording = tmp_path / "out/calls.jsonl"
    assert KEY not in recording.read_text()
    recording.write_text("\n".join(recording.read_text().splitlines()[::-1]))  # runs finish in any order
    endpoint.requests.clear()
    replay = "eval", "suite", "--replay", recording, "--price", "fake=1,4", "--json"
    code, out, _ = cli(*replay, "--baseline", "out/report.json")
    assert (code, endpoint.requests) == (0, [])
    assert json.loads(out) == live | {"systems": [system | {"evidence": "replayed"} for system in live["systems"]]}

    code, out, err = cli(*replay, "--criteria", "Something new.")
    assert (code, json.loads(out)["systems"][0]["scores"]) == (1, {})
    assert "not in the recording" in err


def test_a_dead_endpoint_gives_failures_and_no_scores(cli, endpoint, model, tmp_path):
    endpoint.default = error(401)
    code, _, err = cli("eval", "suite", *model, "--repeats", 1, "-o", "out")
    systems = json.loads((tmp_path / "out/report.json").read_text())["systems"]
    assert (code, [(system["failed"], system["scores"]) for system in systems]) == (1, [(2, {}), (2, {})])
    assert "2 of 2 runs failed: fake: the endpoint refused the key" in err


def test_the_local_judge_runs_beside_a_model_that_has_criteria(cli, endpoint, model, monkeypatch):
    monkeypatch.setenv("TWOPASS_STRATEGY", "clusters")
    flags = "--model", "local", "--system", "twopass", "--criteria", "Be strict.", "--repeats", 1, "--json"
    code, out, _ = cli("eval", "suite/town", *model, *flags)
    assert (code, [s["name"] for s in json.loads(out)["systems"]]) == (0, ["twopass / fake", "twopass / local"])
    assert "Be strict." in json.dumps(endpoint.requests[0].body)
    assert "representative" not in endpoint.requests[0].prompt


def test_the_gate_fails_the_job(cli, tmp_path):
    runs = write_runs(tmp_path / "runs.jsonl", "a>b b c! d")
    command = "eval", "suite", "--recorded", runs
    assert cli(*command, "-o", "before", "--min-f1", 1, "--max-lost", 0)[0] == 0
    write_runs(runs, "a b c- d")
    assert cli(*command)[0] == 0
    for flags, said in (
        (["--baseline", "before/report.json"], "f1 is 0.0000"),
        (["--min-f1", 0.5], "f1 is 0.0000"),
        (["--max-lost", 0.1], "lost is 0.2500"),
    ):
        code, _, err = cli(*command, *flags)
        assert (code, said in err) == (1, True)


def test_an_empty_recorded_run_failed_and_runs_on_other_lists_are_mentioned(cli, tmp_path):
    runs = write_runs(tmp_path / "runs.jsonl", "a>b b c! d", "", model="m", input_tokens=10**6)
    runs.write_text(runs.read_text() + '{"list": "twon", "decisions": []}')
    code, out, _ = cli("eval", "suite", "--recorded", runs, "--price", "m=2,0", "--json")
    (system,) = json.loads(out)["systems"]
    assert (code, system["runs"], system["failed"], system["scores"]["f1"]["value"], system["cost"]) == (0, 2, 1, 1, 2)
    assert "'twon'" in json.loads(out)["notes"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--system nope", "there is no system 'nope'"),
        ("--only nope", "no list's name matches"),
        ("--compare twopass nope", "'nope' must name exactly one of"),
        ("--price other=1,2", "--price names 'other'"),
        ("--price fake=1", "--price takes MODEL=IN,OUT"),
        ("--min-f1 85", "--min-f1"),
        ("--baseline suite/town/labels.json", "is not a report.json"),
        ("--baseline other.json", "the baseline was made on other lists"),
        ("--record other.json", "never overwritten"),
        ("--record nowhere/calls.jsonl", "there is no folder"),
        ("--replay runs.jsonl", "with --recorded"),
    ],
)
def test_bad_usage_is_refused_before_any_call(cli, endpoint, model, tmp_path, flags, message):
    (tmp_path / "other.json").write_text('{"lists": ["city"], "systems": []}')
    write_runs(tmp_path / "runs.jsonl", "a b c d")
    code, out, err = cli("eval", "suite", *model, *flags.split())
    assert (code, out, err.count("\n"), endpoint.requests) == (2, "", 1, [])
    assert message in err


@pytest.mark.parametrize("flags", ["--system single-call", "--base-url http://127.0.0.1:1/v1"])
def test_what_needs_a_model_does_not_fall_back_to_the_local_judge(cli, flags):
    code, _, err = cli("eval", "suite", *flags.split())
    assert (code, "needs a model" in err) == (2, True)


def test_replayed_and_new_runs_are_never_pooled(cli):
    flags = "--model", "simulated", "--system", "groups"
    assert cli("eval", "suite", *flags, "--record", "calls.jsonl")[0] == 0
    assert "| groups / simulated | simulated " in cli("eval", "suite", "--replay", "calls.jsonl")[1]
    assert "both read from a file and run" in cli("eval", "suite", *flags, "--replay", "calls.jsonl")[2]
    assert "on other lists" in cli("eval", "--replay", "calls.jsonl")[2]
    assert "with --replay" in cli("eval", "suite", "--recorded", "calls.jsonl")[2]


@pytest.mark.parametrize(
    ("strategy", "word", "first"),
    [
        ("clusters", "representative", [{"members": [1, 2], "representative": 2, "verdict": "subset"}]),
        ("mechanism", "horizon", [{"item": 1, "verdict": "subset", "into": 2}, {"item": 2, "verdict": "keep"}]),
    ],
)
def test_dedup_takes_a_strategy_and_repairs_its_answer(cli, endpoint, model, strategy, word, first):
    endpoint.queue = [completion(json.dumps({"rows": first}))]
    code, out, _ = cli("dedup", "suite/town/items.json", *model, "--strategy", strategy, "--json")
    result = json.loads(out)
    assert word in endpoint.requests[0].prompt
    assert (code, [decision["absorbed_into"] for decision in result["decisions"]]) == (0, ["b", None, None, None])
    assert "missing" in {finding["kind"] for finding in result["findings"]}


def test_without_the_plot_extra_the_tables_are_still_written(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    code, _, err = cli("eval", "--only", "bakery", "--repeats", 1, "-o", tmp_path / "out")
    assert (code, sorted(path.name for path in (tmp_path / "out").iterdir())) == (0, ["report.json", "report.md"])
    assert "'plot' extra" in err
