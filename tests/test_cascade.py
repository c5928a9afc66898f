"""The evidence settles what it is sure of, and the model audits that."""

from dataclasses import replace

import pytest

from tests.support.data import DISTINCT
from tests.support.lists import homes, invented
from tests.support.promises import assert_promises, kinds
from tests.support.scripted import Scripted, shown
from twopass import InputError, deduplicate, estimate
from twopass.chat import ChatError
from twopass.evaluation.cases import Labels
from twopass.evaluation.simulated import SimulatedChat

CASE = invented(150, words=60)


def run(case, **settings):
    result = deduplicate(**case.inputs, model=SimulatedChat(case), **{"cascade": True, "prioritize": False} | settings)
    assert_promises(result, case.ids)
    return result


def items_shown(result):
    return sum(len(shown(call.messages[1].content)) for call in result.calls)


def test_the_model_sees_little_and_each_decision_says_who_made_it():
    cascade, full = run(CASE), run(CASE, cascade=False)
    assert (cascade.status, homes(cascade), homes(full)) == ("ok", list(range(150)), list(range(150)))
    assert items_shown(cascade) < items_shown(full) / 3
    seen = {text for call in cascade.calls for text in shown(call.messages[1].content).values()}
    judged = {item["text"] for item, d in zip(cascade.items, cascade.decisions, strict=True) if d.source == "judge"}
    assert {decision.source for decision in cascade.decisions} == {"judge", "evidence"}
    assert judged <= seen


def test_an_audit_that_disagrees_puts_every_sure_merge_to_the_model():
    result = run(replace(CASE, labels=Labels(groups=[])), band="off")
    assert (result.status, len(result.survivors), "audit_widened" in kinds(result, "note")) == ("ok", 300, True)


def test_a_long_list_is_audited_first_and_what_that_reopens_is_asked_once():
    result = run(replace(CASE, labels=Labels(groups=[])), band="off", repair_rounds=0)
    prompts = [call.messages[1].content for call in result.calls]
    audit, *rest = (set(shown(prompt).values()) for prompt in prompts if "Group the items" in prompt)
    assert len(prompts) - len(rest) - 1 <= 6, "so wide a disagreement is checked on a few single pairs"
    assert len(audit) < 300 / 5
    assert len(audit.union(*rest)) == 300
    assert sum(map(len, rest)) <= 300


def test_a_short_list_takes_one_call():
    result = run(invented(10))
    assert (homes(result), len(result.calls)) == (list(range(10)), 1)


def test_new_items_go_into_accepted_ones():
    items = CASE.inputs["items"]
    result = deduplicate(items[150:190], model=SimulatedChat(CASE), against=items[:150], cascade=True)
    assert result.redirects() == {f"{group}-1": f"{group}-0" for group in range(40)}


def test_a_dead_endpoint_is_not_hidden_by_the_evidence():
    result = deduplicate(**CASE.inputs, model=Scripted(then=ChatError("fatal", "no key")), cascade=True)
    assert (result.status, result.problem) == ("failed", "scripted: no key")


def test_an_estimate_knows_of_it():
    assert estimate(**CASE.inputs, cascade=True).input_tokens < 0.7 * estimate(**CASE.inputs).input_tokens


def test_it_needs_a_model():
    with pytest.raises(InputError, match="cascade needs a model"):
        deduplicate(DISTINCT, cascade=True)


def test_a_merge_that_the_audit_reopened_is_not_left_to_the_evidence():
    case = invented(40, words=60)
    result = deduplicate(**case.inputs, model=Scripted(), cascade=True, prioritize=False, max_calls=1)
    assert (result.status, result.redirects()) == ("degraded", {})


def test_a_ruling_is_no_disagreement_with_the_evidence():
    apart = {"keep_apart": [(f"{group}-0", f"{group}-1") for group in range(150)]}
    assert "audit_widened" not in kinds(run(CASE, corrections=apart))
