"""`cascade` and `strategy="pairs"`: the evidence forms the groups, and a model decides the close calls."""

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.lists import groups_of, homes, invented
from tests.support.promises import assert_promises
from tests.support.scripted import Scripted, agreeable, by_key, shown
from twopass import InputError, deduplicate, estimate
from twopass.chat import ChatError
from twopass.evaluation.simulated import SimulatedChat

CASE = invented(8)
GROUP = groups_of(CASE)
either = pytest.mark.parametrize("mode", [{"cascade": True}, {"strategy": "pairs"}], ids=["cascade", "pairs"])


@pytest.fixture
def all_in_doubt(monkeypatch):
    monkeypatch.setattr("twopass.checks.doubts._FIRM", 2)


def run(model, mode, **settings):
    result = deduplicate(**CASE.inputs, model=Scripted(then=model), prioritize=False, **mode, **settings)
    assert_promises(result, CASE.ids)
    return result


@either
def test_what_the_evidence_is_firm_on_costs_no_call(mode):
    result = run(agreeable, mode)
    assert (result.status, homes(result), result.calls) == ("ok", list(range(8)), [])
    assert {decision.source for decision in result.decisions} == {"evidence"}


@pytest.mark.parametrize(("mode", "calls"), [({"cascade": True}, 1), ({"strategy": "pairs"}, 8)])
@pytest.mark.parametrize(("model", "survivors"), [(by_key(GROUP.get), 8), (agreeable, 16)])
def test_the_model_decides_the_weak_merges(all_in_doubt, mode, calls, model, survivors):
    result = run(model, mode, band="off", repair_rounds=0)
    assert (result.status, len(homes(result)), len(result.calls)) == ("ok", survivors, calls)
    assert sum(decision.source == "judge" for decision in result.decisions) == 8


@either
def test_the_model_decides_the_near_misses(standard, mode):
    items = lettered([*DISTINCT[:4], "Teach swimming in schools", "Swimming lessons for all pupils"])
    model = Scripted(then=by_key(lambda text: "wim" in text or text))
    assert deduplicate(items, min_score=0.999).redirects() == {}
    result = deduplicate(items, min_score=0.999, model=model, **mode)
    assert (result.status, len(result.redirects())) == ("ok", 1)


def test_a_pair_that_gets_no_answer_is_asked_again_and_then_kept(all_in_doubt):
    def skips_one(prompt):
        return "What?" if GROUP[shown(prompt)[1]] == "0" else by_key(GROUP.get)(prompt)

    result = run(skips_one, {"strategy": "pairs"})
    assert (result.status, homes(result), len(result.calls)) == ("degraded", [0, *range(8)], 8 + 2)


@either
def test_a_dead_endpoint_is_not_hidden_by_the_evidence(all_in_doubt, mode):
    result = run(ChatError("fatal", "no key"), mode)
    assert (result.status, result.problem, len(result.survivors)) == ("failed", "scripted: no key", 16)


@either
def test_accepted_items_and_rulings_hold(mode):
    items = lettered([f"Please {DISTINCT[0].lower()}", DISTINCT[1], f"Please {DISTINCT[1].lower()}"])
    rules = {"against": [{"id": "old", "text": DISTINCT[0]}], "corrections": {"keep_apart": [["b", "c"]]}}
    result = deduplicate(items, model=Scripted(then='{"same":true}'), prioritize=False, **rules, **mode)
    assert result.redirects() == {"a": "old"}


def test_a_cascade_of_long_items_costs_less_and_an_estimate_knows_it():
    case = invented(60, words=60)
    result = deduplicate(**case.inputs, model=SimulatedChat(case), cascade=True)
    assert (result.status, homes(result)) == ("ok", list(range(60)))
    assert estimate(**case.inputs, cascade=True).input_tokens < 0.5 * estimate(**case.inputs).input_tokens


def test_it_needs_a_model():
    with pytest.raises(InputError, match="cascade needs a model"):
        deduplicate(DISTINCT, cascade=True)
