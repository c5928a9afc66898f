import json
from pathlib import Path

import pytest

from tests.fixtures import FORMAT_1
from twopass import InputError, Result, load_result
from twopass.cli import outputs


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(
        "Key ;Priority;Proposal\na;high;Run a night bus\nb;high;Run a night bus\nc;low;Mend walls"
    )


def test_a_survivors_file_can_be_the_next_input_or_accepted_set(cli):
    assert cli("dedup", "in.csv", "--id-field", "key", "--survivors", "out.csv")[0] == 0
    again = json.loads(cli("dedup", "out.csv", "--id-field", "key", "--json")[1])
    assert again["items"][0] == {"Key": "a", "Priority": "high", "Proposal": "Run a night bus"}

    Path("new.json").write_text('[{"Key": "d", "Priority": "high", "Proposal": "Run a night bus"}]')
    merged = json.loads(cli("dedup", "new.json", "--id-field", "key", "--against", "out.csv", "--json")[1])
    assert merged["decisions"][0]["absorbed_into"] == "a"


def test_a_saved_result_is_an_accepted_set(cli):
    Path("new.txt").write_text("End fines Stop charging fines for overdue books.")
    assert list(json.loads(cli("dedup", "new.txt", "--against", FORMAT_1, "--json")[1])["accepted"]) == ["fines"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.json"], "cannot read gone.json"),
        (["in.csv", "--survivors", "in.csv"], "overwrite the input"),
        (["in.csv", "--checkpoint", "in.csv"], "overwrite the input"),
        (["in.csv", "--survivors", "out.pdf"], "cannot tell the format"),
        (["in.csv", "-o", "nowhere/r.json"], "no folder nowhere"),
        (["in.csv", "--encoding", "klingon"], "not a known text encoding"),
        (["in.csv", "--delimiter", "::"], "--delimiter takes one character"),
        (["in.csv", "--context-file", "latin.txt", "--context-encoding", "utf-8"], "--context-encoding"),
        (["in.csv", "--against", "latin.txt", "--against-encoding", "utf-8"], "--against-encoding"),
        (["in.csv", "--decisions", "object.json"], "object.json: the decisions must be a list"),
        (["in.csv", "--corrections", "object.json"], "object.json: corrections typo"),
    ],
)
def test_bad_files_are_refused_before_any_call(cli, endpoint, arguments, cause):
    Path("latin.txt").write_bytes("café".encode("cp1252"))
    Path("object.json").write_text('{"typo": []}')
    code, out, error = cli("dedup", *arguments, "--model", "m", "--base-url", endpoint.url)
    assert (code, out, error.count("\n"), endpoint.requests) == (2, "", 1, [])
    assert cause in error


def test_a_result_outlives_a_failed_write(cli, monkeypatch):
    def fail(*_, **__):
        raise InputError("the disk is full")

    monkeypatch.setattr(outputs, "write_survivors", fail)
    code, _, error = cli("dedup", "in.csv", "-o", "r.json", "--survivors", "s.csv")
    assert (code, error) == (2, "twopass: the disk is full; the result is in r.json\n")

    monkeypatch.setattr(outputs, "save_result", fail)
    code, out, error = cli("dedup", "in.csv", "-o", "other.json")
    assert (code, error) == (2, "twopass: the disk is full; the result is on standard output\n")
    assert Result.model_validate_json(out) == load_result("r.json")
