"""A model that cannot group is asked about single pairs."""

import json
from itertools import cycle

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.lists import homes, invented
from tests.support.promises import assert_promises, kinds
from tests.support.scripted import Scripted, says, shown
from twopass import Settings, deduplicate
from twopass.chat import ChatError
from twopass.checks import pairing
from twopass.checks.agreement import Agreement
from twopass.effort import Models
from twopass.evaluation.simulated import SimulatedChat
from twopass.evidence.documents import documents_of
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule

CASE = invented(8)
GROUP = {item["text"]: item["id"].partition("-")[0] for item in CASE.inputs["items"]}


def is_pair(prompt):
    return '{"same":true}' in prompt


def knows_pairs(prompt):
    return json.dumps({"same": len({GROUP[text] for text in shown(prompt).values()}) == 1})


def lumps(prompt):
    return json.dumps({"groups": [{"keep": 1, "subset": list(shown(prompt))[1:], "why": "All of a kind."}]})


def run(on_lists, on_pairs, **settings):
    chat = Scripted(then=lambda prompt: (on_pairs if is_pair(prompt) else on_lists)(prompt))
    result = deduplicate(**CASE.inputs, model=chat, prioritize=False, **settings)
    assert_promises(result, CASE.ids)
    return result, [prompt for prompt in chat.prompts if is_pair(prompt)]


@pytest.fixture
def all_links_in_doubt(monkeypatch):
    monkeypatch.setattr(pairing, "_FIRM", 2)


@pytest.mark.parametrize("on_lists", [lumps, says({})], ids=["merges everything", "merges nothing"])
def test_a_model_that_takes_its_groups_back_is_asked_narrowly(on_lists):
    result, pairs = run(on_lists, knows_pairs)
    assert (result.status, homes(result), "narrow_question" in kinds(result, "note")) == ("ok", list(range(8)), True)
    assert len(pairs) == len(set(pairs)) == len(result.calls) - 1
    assert all(len(shown(prompt)) == 2 for prompt in pairs)
    assert {d.source for d in result.decisions if not d.survives} <= {"judge", "evidence"}


@pytest.mark.parametrize("reply", ['{"same":false}', "What?"])
def test_a_model_that_does_not_take_its_answer_back_is_believed(reply):
    result, pairs = run(says({}), lambda _: reply)
    assert (result.status, len(result.survivors), len(pairs)) == ("ok", 16, 6)


@pytest.mark.parametrize("settings", [{"criteria": "Wards differ."}, {"similarity_checks": False}])
def test_a_model_with_rules_of_its_own_is_not_held_to_the_evidence(settings):
    result, pairs = run(says({}), knows_pairs, **settings)
    assert (len(result.survivors), pairs) == (16, [])


def test_a_good_model_is_not_asked_narrowly():
    result = deduplicate(**CASE.inputs, model=SimulatedChat(CASE), prioritize=False)
    assert len(result.calls) == 1


@pytest.mark.parametrize(("is_same", "survivors"), [(True, 8), (False, 16)])
def test_the_model_decides_the_doubtful_pairs(all_links_in_doubt, is_same, survivors):
    result, pairs = run(None, lambda _: json.dumps({"same": is_same}), strategy="pairs")
    assert (result.status, len(homes(result)), len(pairs)) == ("ok", survivors, 8)
    assert sum(decision.source == "judge" for decision in result.decisions) == 8


def test_a_pair_that_gets_no_answer_is_asked_again_and_then_kept(all_links_in_doubt):
    def skips_one(prompt):
        return "What?" if GROUP[shown(prompt)[1]] == "0" else knows_pairs(prompt)

    result, pairs = run(None, skips_one, strategy="pairs")
    assert (result.status, homes(result), len(pairs)) == ("degraded", [0, *range(8)], 8 + 2)


def test_a_dead_endpoint_fails_the_run(all_links_in_doubt):
    result = deduplicate(**CASE.inputs, model=Scripted(then=ChatError("fatal", "no key")), strategy="pairs")
    assert (result.status, len(result.survivors)) == ("failed", 16)


def test_a_short_list_stays_within_its_cap_of_requests(all_links_in_doubt):
    case = invented(30)
    result = deduplicate(**case.inputs, model=SimulatedChat(case), strategy="pairs")
    assert (result.status, homes(result), len(result.calls) <= 30) == ("ok", list(range(30)), True)


def test_accepted_items_and_rulings_hold():
    items = lettered([f"Please {DISTINCT[0].lower()}", DISTINCT[1], f"Please {DISTINCT[1].lower()}"])
    result = deduplicate(
        items,
        model=Scripted(then='{"same":true}'),
        strategy="pairs",
        prioritize=False,
        against=[{"id": "old", "text": DISTINCT[0]}],
        corrections={"keep_apart": [["b", "c"]]},
    )
    assert result.redirects() == {"a": "old"}


def test_removing_both_of_a_pair_does_not_deny_that_they_are_one():
    def removes_most(prompt):
        spared = [number for number, text in shown(prompt).items() if GROUP[text] == "7"]
        removed = [{"item": n, "verdict": "irrelevant", "why": "Spam."} for n in shown(prompt) if n not in spared]
        groups = [{"keep": spared[0], "same": spared[1:], "why": "One."}] if spared else []
        return json.dumps({"groups": groups, "alone": [], "removed": removed})

    result, pairs = run(removes_most, knows_pairs)
    assert (len(result.survivors), pairs) == (1, [])


def test_the_no_of_a_model_that_took_its_groups_back_parts_nothing(all_links_in_doubt):
    answers = cycle(['{"same":true}', '{"same":false}'])
    result, pairs = run(says({}), lambda _: next(answers))
    assert (result.status, homes(result), len(pairs)) == ("ok", list(range(8)), 6)


def test_a_model_that_finds_nothing_and_leaves_items_out_is_asked_narrowly():
    result, _ = run(lambda _: json.dumps({"groups": [], "alone": [1, 2]}), knows_pairs)
    assert (result.status, homes(result), "narrow_question" in kinds(result, "note")) == ("ok", list(range(8)), True)


def test_an_unreadable_reply_goes_to_repair_and_not_to_pairs():
    result, pairs = run(lambda _: "What?", knows_pairs)
    assert (pairs, "repair" in result.route) == ([], True)


@pytest.mark.parametrize(
    ("agreement", "is_suspect"),
    [
        (Agreement(confirmed=0, denied=3, backed=0, loose=0), True),
        (Agreement(confirmed=0, denied=2, backed=0, loose=0), False),
        (Agreement(confirmed=9, denied=5, backed=9, loose=5), False),
        (Agreement(confirmed=13, denied=12, backed=14, loose=4), False),
        (Agreement(confirmed=13, denied=12, backed=14, loose=4, is_muddled=True), True),
        (Agreement(confirmed=4, denied=0, backed=4, loose=5), True),
    ],
    ids=["finds none", "too few to tell", "finds most", "finds half", "finds half in a muddle", "invents"],
)
def test_when_a_model_is_tried_on_single_pairs(agreement, is_suspect):
    assert agreement.is_widely_off == is_suspect


def test_a_no_parts_no_firm_link():
    contents = [{"id": item, "fields": {"text": f"Add a bus to {item}"}} for item in ("home", "a", "b", "c")]
    matcher = Matcher(
        [each["id"] for each in contents],
        documents_of(contents),
        Models(Settings()).toolkit("fast"),
        MergeRule("ideas", 0.3),
    )
    split = pairing.Pairing(["a", "b", "c"], dict.fromkeys("abc", "home"), {})
    verdicts = split.verdicts({("a", "home"): True, ("b", "home"): True, ("c", "home"): False}, matcher)
    assert [verdict["absorbed_into"] for verdict in verdicts.values()] == ["home"] * 3
