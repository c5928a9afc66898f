"""Format 1 is a contract: its schema and its page match the model, and an old file still loads."""

import json
from typing import get_args

import pytest

from tests.fixtures import FORMAT_1
from tests.support.data import ROOT
from twopass import Corrections, Decision, InputError, Result, load_result
from twopass.files import save_result
from twopass.models.calibration import Calibration
from twopass.models.calls import Call
from twopass.models.fields import Fields
from twopass.models.findings import Finding, FindingKind


def test_the_published_schema_is_the_models():
    """docs/reference.md says how to write it again."""
    assert json.loads((ROOT / "docs" / "result.schema.json").read_text()) == Result.model_json_schema()


def test_the_page_names_every_field_and_finding():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").partition("\n## The result\n")[2]
    models = (Result, Decision, Finding, Call, Calibration, Fields, Corrections)
    names = [*(name for model in models for name in model.model_fields), *get_args(FindingKind)]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_a_format_1_file_loads_with_its_types(tmp_path):
    result = load_result(FORMAT_1)
    assert result.redirects()["late"] == "hours"
    assert result.calibration.band == (0.35, 0.7)
    assert result.calls[0].messages[0].role == "system"
    save_result(result, tmp_path / "again.json")
    assert load_result(tmp_path / "again.json") == result == Result.model_validate_json(FORMAT_1.read_text())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(format_version=2), "is in format 2.*upgrade"),
        (lambda data: data.pop("format_version"), "not a twopass result"),
        (lambda data: data["decisions"][1].update(decision="maybe"), "decisions.1.decision"),
        (lambda data: data["decisions"][1].update(absorbed_into="lunch"), "'weekend' does not go into a survivor"),
        (lambda data: data["decisions"][1].update(id="sunday"), "two decisions"),
        (lambda data: data["survivors"].pop(), "survivors do not match"),
        (lambda data: data["items"].pop(), "11 decisions for 10 items"),
    ],
)
def test_a_newer_or_damaged_result_is_refused(tmp_path, damage, cause):
    data = json.loads(FORMAT_1.read_text())
    damage(data)
    (tmp_path / "r.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        load_result(tmp_path / "r.json")
