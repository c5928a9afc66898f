"""What the project claims about the real lists."""

import json

import pytest

from evals import publish, rebuild
from tests.support.data import SHARED, needs_shared
from training import fit
from twopass.evaluation.runner import PlannedTrial
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import twopass_system
from twopass.evidence.weights import shipped_weights

pytestmark = needs_shared
RECORDED = "eval", SHARED / "lists", "--recorded", SHARED / "recorded-runs.jsonl", "--json"


@pytest.fixture(scope="module")
def real():
    return load_cases([SHARED / "lists"])


def test_the_shipped_labels_and_checksums_are_those_of_the_real_lists():
    def labels_in(folder):
        return {path.parent.name: json.loads(path.read_bytes()) for path in folder.glob("*/labels.json")}

    assert labels_in(rebuild.LABELS) == labels_in(SHARED / "lists") != {}
    checksums = {folder.name: rebuild.checksums(folder) for folder in (SHARED / "lists").iterdir()}
    assert json.loads(rebuild.CHECKSUMS.read_bytes()) == checksums


def test_the_recorded_rows_reproduce(cli):
    code, out, _ = cli(*RECORDED)
    systems = {system["name"]: system for system in json.loads(out)["systems"]}

    def row(name):
        return " ".join(f"{systems[name]['scores'][m]['value']:.3f}" for m in ("f1", "caught", "lost", "survival"))

    assert code == 0
    assert row("single-call 52 / all") == "0.387 0.312 0.037 0.868"
    assert row("sequential 48 / all") == "0.514 0.661 0.062 0.770"
    assert row("sequential 49 / all") == "0.688 0.562 0.010 0.849"
    assert row("sequential 47 / all") == "0.807 0.941 0.164 0.417"
    # Four of the 75 runs with a broken link or a missing item have no row at all.
    assert [sum(s[count] for s in systems.values()) for count in ("runs", "broken_runs", "failed")] == [315, 71, 4]


def test_the_best_recorded_models_reproduce(cli):
    systems = json.loads(cli(*RECORDED, "--by-model")[1])["systems"]
    for iteration, best in (("single-call 52", 0.545), ("sequential 48", 0.919)):
        assert round(max(s["scores"]["f1"]["value"] for s in systems if s["name"].startswith(iteration)), 3) == best


def test_argkp_has_two_sides_of_four_topics():
    assert [case.labels.coarse for case in load_cases([SHARED / "argkp"])] == [True] * 8


def test_fitting_reproduces_the_shipped_weights():
    fitted, shipped = fit.fit(SHARED, "table").resemblance, shipped_weights("table").resemblance
    assert fitted.bias == pytest.approx(shipped.bias, abs=0.1)  # another processor may round another way
    assert fitted.features == pytest.approx(shipped.features, abs=0.1)


def test_fast_effort_groups_the_real_lists(real):
    trials = publish.run(PlannedTrial(twopass_system(), case) for case in real)
    scores = publish.summary_of(trials, real).scores
    assert scores["f1"].value >= 0.8
    assert scores["lost"].value <= 0.02
