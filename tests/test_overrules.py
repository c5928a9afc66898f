"""What a model is asked again, and where the evidence has the last word."""

import pytest

from evals.erring_chat import ErringChat, ErrorRates
from tests.support.data import DISTINCT, lettered
from tests.support.lists import homes, invented
from tests.support.promises import assert_promises, fates, kinds
from tests.support.scripted import Scripted, says, shown
from twopass import deduplicate
from twopass.evaluation.simulated import SimulatedChat

QUIET = {"prioritize": False, "band": "off"}


def repairs(result):
    return [set(shown(call.messages[1].content).values()) for call in result.calls if call.node == "repair"]


def test_merges_that_the_evidence_supports_are_not_asked_again():
    case = invented(12, size=3)
    result = deduplicate(**case.inputs, model=SimulatedChat(case), **QUIET)
    assert (homes(result), len(result.calls)) == (list(range(12)), 1)


def test_repair_asks_about_the_misses_and_nothing_else():
    case = invented(12)
    text = {item["id"]: item["text"] for item in case.inputs["items"]}
    truth = {text[f"{group}-1"]: ("duplicate", text[f"{group}-0"]) for group in range(12)}
    with_misses = {item: verdict for item, verdict in truth.items() if item not in (text["3-1"], text["7-1"])}
    result = deduplicate(**case.inputs, model=Scripted(says(with_misses), says(truth)), **QUIET)
    assert repairs(result) == [{text[item] for item in ("3-0", "3-1", "7-0", "7-1")}]
    assert (homes(result), {d.source for d in result.decisions}) == (list(range(12)), {"judge"})


@pytest.mark.parametrize(("misses", "is_asked"), [(0, False), (2, True)])
def test_only_a_model_that_overlooks_sure_pairs_is_asked_about_a_weak_match(standard, monkeypatch, misses, is_asked):
    monkeypatch.setattr("twopass.checks.doubts.ALIKE", 0.9)
    monkeypatch.setattr("twopass.evidence.matcher._SURE", 0.9)
    weak = ["Plant more trees along the roads", "More trees and flower beds in the streets"]
    sure = {f"Please {text.lower()}": ("duplicate", text) for text in DISTINCT[1:7]}
    items = [*weak, *DISTINCT[1:7], *sure]
    found = deduplicate(items, **QUIET).decisions[:2]
    assert 0.3 <= max(decision.similarity or 0 for decision in found) < 0.9
    result = deduplicate(items, model=Scripted(says(dict(list(sure.items())[misses:])), then=says(sure)), **QUIET)
    assert any(asked.issuperset(weak) for asked in repairs(result)) == is_asked


@pytest.mark.parametrize(("kind", "is_withheld"), [("subset", True), ("duplicate", False)])
def test_a_short_item_does_not_go_into_a_broader_one_that_is_nothing_like_it(standard, kind, is_withheld):
    verdicts = {f"Please {text.lower()}": ("duplicate", text) for text in DISTINCT[2:6]}
    model = Scripted(then=says(verdicts | {DISTINCT[1]: (kind, DISTINCT[0])}))
    result = deduplicate(lettered([*DISTINCT[:6], *verdicts]), model=model, **QUIET)
    assert ("b" not in result.redirects(), ("a", "b") in [s.ids for s in result.suggestions]) == (is_withheld,) * 2


def test_a_single_link_that_fuses_two_groups_is_asked_about():
    case = invented(6, size=3)
    text = {item["id"]: item["text"] for item in case.inputs["items"]}
    truth = {text[f"{g}-{w}"]: ("duplicate", text[f"{g}-0"]) for g in range(6) for w in (1, 2)}
    fused = truth | {text["1-0"]: ("duplicate", text["0-0"])}
    result = deduplicate(**case.inputs, model=Scripted(says(fused), then=says(truth)), **QUIET)
    assert {text["0-0"], text["1-0"]} <= repairs(result)[0]
    assert (result.status, homes(result)) == ("ok", list(range(6)))


@pytest.mark.parametrize(
    "texts",
    [
        ["Cap rent rises at 3% a year", "Cap rent rises at 8% a year"],
        ["Allow dogs on the beach", "Do not allow dogs on the beach"],
    ],
)
@pytest.mark.parametrize("settings", [{}, {"criteria": "Be brief."}, {"repair_rounds": 0}])
def test_a_merge_against_strong_evidence_is_withheld_and_suggested(effort, texts, settings):
    model = Scripted(then=says({texts[1]: ("duplicate", texts[0])}))
    result = deduplicate(lettered(texts), model=model, **QUIET | settings)
    assert (result.status, fates(result), result.decisions[1].source) == ("ok", {"a": "keep", "b": "keep"}, "evidence")
    assert ("merge_withheld" in kinds(result, "note"), [s.ids for s in result.suggestions]) == (True, [("a", "b")])


def test_the_judge_can_be_given_the_last_word():
    model = Scripted(then=says({"Cap rent rises at 8": ("duplicate", "Cap rent rises at 3")}))
    items = lettered(["Cap rent rises at 3% a year", "Cap rent rises at 8% a year"])
    assert deduplicate(items, model=model, withhold_conflicts=False, **QUIET).redirects() == {"b": "a"}


@pytest.mark.parametrize(("settings", "is_overruled"), [({}, True), ({"criteria": "Wards differ."}, False)])
def test_long_duplicates_that_a_model_keeps_missing_merge_on_the_evidence(settings, is_overruled):
    case = invented(20, words=60)
    model = ErringChat(case, ErrorRates(missed=0.3, stubborn=True))
    result = deduplicate(**case.inputs, model=model, **QUIET | settings)
    by_evidence = {decision.id for decision in result.decisions if decision.source == "evidence"}
    assert (len(homes(result)) == 20, bool(by_evidence)) == (is_overruled, is_overruled)
    assert {f.ids[0] for f in result.findings if f.kind == "merged_on_evidence"} == by_evidence


def test_a_model_that_parts_only_the_odd_sure_pair_is_believed():
    case = invented(40, words=60)
    text = {item["id"]: item["text"] for item in case.inputs["items"]}
    verdicts = {text[f"{group}-1"]: ("duplicate", text[f"{group}-0"]) for group in range(39)}
    assert len(deduplicate(**case.inputs, model=Scripted(then=says(verdicts)), **QUIET).survivors) == 41


def test_short_items_that_a_model_keeps_apart_stay_apart(effort):
    texts = [wording for text in DISTINCT[:4] for wording in (text, f"Please {text.lower()}")]
    verdicts = {f"Please {text.lower()}": ("duplicate", text) for text in DISTINCT[:3]}
    result = deduplicate(lettered(texts), model=Scripted(then=says(verdicts)), **QUIET)
    assert (result.redirects(), result.suggestions[0].ids) == ({"b": "a", "d": "c", "f": "e"}, ("g", "h"))


def test_items_of_two_batches_cannot_absorb_each_other():
    """The model puts every item that it is asked about into a settled one, wherever it is shown any."""

    def into_a_settled_item(prompt):
        texts, asked = shown(prompt), int(prompt.rpartition("from 1 to ")[2].partition(".")[0])
        return says({texts[n]: ("subset", texts[len(texts)]) for n in range(1, asked + 1) if asked < len(texts)})(
            prompt
        )

    case = invented(2, size=15)
    result = deduplicate(**case.inputs, model=Scripted(then=into_a_settled_item), decisions=[], batch_size=5, **QUIET)
    assert_promises(result, case.ids)
    assert result.redirects()
    assert "cycle" not in kinds(result)


def test_calibration_takes_the_closest_pairs_that_repair_would_not():
    items = lettered(["Teach swimming to pensioners at the lido", *DISTINCT])
    result = deduplicate(items, model=Scripted(), prioritize=False)
    pairs = {finding.kind: set(finding.ids) for finding in result.findings}
    assert pairs["survivors_overlap"] == {"a", "j"} != pairs["above_band"]
    assert repairs(result) == [{item["text"] for item in items if item["id"] in {"a", "j", *pairs["above_band"]}}]
