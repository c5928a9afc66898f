"""What a model is asked again, and which of its merges are not made."""

import pytest

from evals.erring_chat import ErringChat, ErrorRates
from tests.support.data import DISTINCT, lettered
from tests.support.lists import groups_of, homes, invented
from tests.support.promises import fates, kinds
from tests.support.scripted import Scripted, by_key, is_of_pairs, says, shown
from twopass import deduplicate
from twopass.evaluation.simulated import SimulatedChat

QUIET = {"prioritize": False, "band": "off"}


def pairs_asked(result):
    """The texts of each pair that repair showed."""
    prompts = [call.messages[1].content for call in result.calls if call.node == "repair"]
    return [set(pair) for p in prompts for pair in (shown(p).values() if is_of_pairs(p) else [shown(p).values()])]


def texts_of(case):
    return {item["id"]: item["text"] for item in case.inputs["items"]}


def test_merges_that_the_evidence_supports_are_not_asked_again():
    case = invented(12, size=3)
    result = deduplicate(**case.inputs, model=SimulatedChat(case), **QUIET)
    assert (homes(result), len(result.calls)) == (list(range(12)), 1)


def test_near_misses_are_asked_about_side_by_side_in_one_call():
    text = texts_of(case := invented(12))
    truth = {text[f"{group}-1"]: ("duplicate", text[f"{group}-0"]) for group in range(12)}
    with_misses = {item: verdict for item, verdict in truth.items() if item not in (text["3-1"], text["7-1"])}
    result = deduplicate(**case.inputs, model=Scripted(says(with_misses), says(truth)), **QUIET)
    assert pairs_asked(result) == [{text[f"{group}-0"], text[f"{group}-1"]} for group in (3, 7)]
    assert (homes(result), len(result.calls), {d.source for d in result.decisions}) == (list(range(12)), 2, {"judge"})


def test_a_group_that_went_into_another_is_asked_about_once_and_leaves_whole():
    group = groups_of(case := invented(12, size=3))
    fuses = by_key(lambda text: group[text].replace("5", "4"))
    result = deduplicate(**case.inputs, model=Scripted(fuses, then=by_key(group.get)), **QUIET)
    assert [{group[text] for text in pair} for pair in pairs_asked(result)] == [{"4", "5"}]
    assert (result.status, homes(result)) == ("ok", list(range(12)))


def test_one_idea_in_wholly_other_words_merges_on_a_second_answer(effort):
    items = lettered([*DISTINCT, "Splint", "Something to hold a broken finger straight"])
    result = deduplicate(items, model=Scripted(then=by_key(lambda text: text if text in DISTINCT else "")), **QUIET)
    assert (result.status, result.redirects(), len(result.calls)) == ("ok", {"l": "k"}, 2)


@pytest.mark.parametrize("words", [8, 60])
def test_a_merge_that_the_model_refused_is_never_made(words):
    case = invented(20, words=words)
    result = deduplicate(**case.inputs, model=ErringChat(case, ErrorRates(missed=0.3, stubborn=True)), **QUIET)
    assert (result.status, {d.source for d in result.decisions}) == ("ok", {"judge"})
    assert len(result.survivors) > 20


def test_items_that_a_model_keeps_apart_stay_apart_and_are_suggested(effort):
    texts = [wording for text in DISTINCT[:4] for wording in (text, f"Please {text.lower()}")]
    verdicts = {f"Please {text.lower()}": ("duplicate", text) for text in DISTINCT[:3]}
    result = deduplicate(lettered(texts), model=Scripted(then=says(verdicts)), **QUIET)
    assert (result.redirects(), result.suggestions[0].ids) == ({"b": "a", "d": "c", "f": "e"}, ("g", "h"))


@pytest.mark.parametrize(
    "texts",
    [
        ["Cap rent rises at 3% a year", "Cap rent rises at 8% a year"],
        ["Allow dogs on the beach", "Do not allow dogs on the beach"],
    ],
)
@pytest.mark.parametrize("settings", [{}, {"criteria": "Be brief."}, {"repair_rounds": 0}])
def test_a_merge_of_opposites_is_withheld_and_suggested(effort, texts, settings):
    model = Scripted(then=says({texts[1]: ("duplicate", texts[0])}))
    result = deduplicate(lettered(texts), model=model, **QUIET | settings)
    assert (result.status, fates(result), result.decisions[1].source) == ("ok", {"a": "keep", "b": "keep"}, "evidence")
    assert ("merge_withheld" in kinds(result, "note"), [s.ids for s in result.suggestions]) == (True, [("a", "b")])


def test_the_judge_can_be_given_the_last_word():
    model = Scripted(then=says({"Cap rent rises at 8": ("duplicate", "Cap rent rises at 3")}))
    items = lettered(["Cap rent rises at 3% a year", "Cap rent rises at 8% a year"])
    assert deduplicate(items, model=model, withhold_conflicts=False, **QUIET).redirects() == {"b": "a"}


def test_calibration_adds_the_closest_pairs_to_the_same_question():
    items = lettered(["Teach swimming to pensioners at the lido", *DISTINCT])
    result = deduplicate(items, model=Scripted(), prioritize=False)
    pairs = {finding.kind: set(finding.ids) for finding in result.findings}
    assert pairs["survivors_overlap"] == {"a", "j"} != pairs["above_band"]
    assert (len(pairs_asked(result)), len(result.calls), result.status) == (2, 2, "ok")


@pytest.mark.parametrize(("groups", "status", "decision"), [(5, "degraded", "unresolved"), (100, "ok", "keep")])
def test_one_merge_with_no_second_answer_is_undone_and_degrades_only_a_short_run(groups, status, decision):
    group = groups_of(case := invented(groups))
    items = [*case.inputs["items"], {"id": "odd", "text": DISTINCT[0]}]
    result = deduplicate(items, model=Scripted(by_key(lambda text: group.get(text, "0")), then="What?"), **QUIET)
    assert (result.status, result.decisions[-1].decision, len(result.survivors)) == (status, decision, groups + 1)
    assert ("0-0", "odd") in [suggestion.ids for suggestion in result.suggestions]
