"""Scores, intervals, the comparison, the gate and the plot, on answers whose right scores can be counted by eye."""

import pytest

from tests.support.suites import rows, town
from twopass.errors import InputError
from twopass.evaluation.gate import objections
from twopass.evaluation.plot import draw
from twopass.evaluation.report import summarise
from twopass.evaluation.tables import markdown
from twopass.evaluation.trials import SystemOutput, Trial
from twopass.migrations import RECORDING_VERSION

RIGHT, ALL_KEPT = "a>b b c! d", "a b c d"
CASES = [town(name) for name in ("one", "two", "three", "town")]


def trial(answer, case="town", system="s", **fields):
    output = SystemOutput(status="failed", error="down") if answer is None else SystemOutput(rows=rows(answer))
    return Trial(system=system, model="m", case=case, output=output, **fields)


def scores(*trials, cases=CASES):
    return {name: figure.value for name, figure in summarise(trials, cases).systems[0].scores.items()}


@pytest.mark.parametrize(
    ("answer", "f1", "caught", "lost", "survival", "broken"),
    [
        (RIGHT, 1, 1, 0, 0.75, 0),
        (ALL_KEPT, 0, 0, 0, 1, 0),
        ("a>b b", 1, 1, 0, 0.75, 2),  # no row: survives
        ("a>b b>a c d", 0, 1, 0.5, 0.5, 2),  # a cycle is no cluster
        ("a>a b c d", 0, 1, 0, 0.75, 1),
        ("a>b b>c c d", 0.5, 1, 0.5, 0.5, 1),  # a chain is followed
        ("a>b b- c d", 0, 1, 0.5, 0.5, 1),
        ("a>z b c d", 0, 1, 0, 0.75, 1),
        ("a>b b c- d", 1, 1, 0.25, 0.5, 0),
    ],
)
def test_the_definitions(answer, f1, caught, lost, survival, broken):
    found = scores(trial(answer))
    assert [found[name] for name in ("f1", "caught", "lost", "survival")] == [f1, caught, lost, survival]
    assert summarise([trial(answer)], CASES).systems[0].broken_links == broken


def test_a_borderline_pair_and_an_irrelevant_item_cost_nothing():
    borderline = scores(trial("a>b b c>d d"), cases=[town(either_way=[("c", "d")])])
    irrelevant = scores(trial("a>b b c- d"), cases=[town(irrelevant=["c"])])
    assert (borderline["f1"], borderline["lost"], borderline["precision"]) == (1, 0, 1)
    assert (irrelevant["lost"], irrelevant["irrelevant_removed"]) == (0, 1)


def test_direction_and_priorities_by_category():
    assert scores(trial("a b>a c d"))["direction_errors"] == 1
    (summary,) = summarise([trial("a>b b c d")], CASES).systems
    assert summary.scores["direction_errors"].value == 0
    assert summary.scores["priority_accuracy"].value == pytest.approx(2 / 3)
    assert {name: f.value for name, f in summary.priority_by_category.items()} == {"transport": 1, "upkeep": 0}


def test_stability_is_the_agreement_between_repeats():
    assert scores(trial(RIGHT), trial("a>b b c>d d", repeat=1))["stability"] == pytest.approx(2 / 3)
    assert "stability" not in scores(trial(RIGHT))


def test_a_failed_run_is_counted_and_paid_for_but_not_scored():
    trials = [trial(RIGHT, input_tokens=1000, output_tokens=100), trial(None, input_tokens=3000, output_tokens=100)]
    report = summarise(trials, CASES, prices={"m": (1, 10)})
    (summary,) = report.systems
    assert (summary.runs, summary.failed, summary.scores["f1"].value) == (2, 1, 1)
    assert summary.cost == pytest.approx(0.003)
    assert "| 1 of 2 " in markdown(report)
    assert list(objections(report)) == ["s / m: 1 of 2 runs failed: down"]


def test_intervals_need_two_lists_and_ignore_the_order_of_runs():
    trials = [trial(RIGHT, "one"), trial(ALL_KEPT, "two"), trial("a>b b c>d d", "three"), trial("a>b b>c c d")]
    report = summarise(trials, CASES)
    f1 = report.systems[0].scores["f1"]
    assert f1.low < f1.value < f1.high
    assert summarise(trials[::-1], CASES) == report
    assert summarise(trials[:1], CASES).systems[0].scores["f1"].low is None


def test_the_comparison_is_paired_on_what_both_finished():
    same = [trial(answer, case, s) for s in "xy" for answer, case in ((RIGHT, "one"), (ALL_KEPT, "two"))]
    comparison = summarise([*same, trial(RIGHT, "three", "x"), trial(None, "three", "y")], CASES).comparison
    assert comparison.lists == 2
    assert comparison.differences["f1"].model_dump() == {"value": 0, "low": 0, "high": 0}

    unequal = [trial(RIGHT, system="x"), trial(ALL_KEPT, system="y")]
    assert summarise(unequal, CASES, compare=("y", "x")).comparison.differences["f1"].value == -1
    assert "no list in common" in markdown(summarise([trial(RIGHT, "one", "x"), trial(RIGHT, "two", "y")], CASES))


@pytest.mark.parametrize(
    ("answer", "tolerance", "objection"),
    [
        (RIGHT, 0, None),
        ("a b c! d", 0.02, "f1 is 0.0000, against 1.0000"),
        ("a>b b c- d", 0.02, "lost is 0.2500"),
        ("a>b b c- d", 0.25, None),
        ("a>b b c d", 0.02, "priority_accuracy"),
        ("a>b b c!", 0.02, "1 of 1 runs are broken"),
        (None, 1, "f1 could not be measured"),
    ],
)
def test_the_gate(answer, tolerance, objection):
    found = list(objections(summarise([trial(answer)], CASES), summarise([trial(RIGHT)], CASES), tolerance))
    assert objection in " ".join(found) if objection else not found


@pytest.mark.parametrize("other", [trial(RIGHT, "one"), trial(RIGHT, system="other")])
def test_a_gate_that_would_compare_nothing_is_refused(other):
    with pytest.raises(InputError, match="the baseline"):
        list(objections(summarise([trial(RIGHT)], CASES), summarise([other], CASES)))


@pytest.mark.parametrize("version", range(1, RECORDING_VERSION + 1))
def test_a_run_that_is_scored_from_an_old_recording_gets_a_note(version):
    notes = summarise([trial(RIGHT).model_copy(update={"version": version})], CASES).notes
    assert any("earlier release" in note for note in notes) == (version < RECORDING_VERSION)


def test_the_plot_does_not_draw_an_unknown_cost_as_free():
    trials = [trial(RIGHT, system="x", input_tokens=100, output_tokens=10), trial(ALL_KEPT, system="y")]
    (axes,) = draw(summarise(trials, CASES)).axes
    assert [drawn.lines[0].get_xydata().tolist() for drawn in axes.containers] == [[[140, 1]]]
    assert "1 system(s)" in axes.get_title()
    assert draw(summarise(trials, CASES, {"m": (1, 1)})).axes[0].get_xlabel() == "Dollars a run"
