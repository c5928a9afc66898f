"""Rank, support, the order by a criterion, and one bar for every batch of pass 2."""

import json
import random

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from evals.noisy_ranker import NoisyRanker
from tests.fixtures import FORMAT_1
from tests.support.data import DISTINCT, lettered
from tests.support.lists import invented
from tests.support.promises import kinds
from tests.support.scripted import Scripted, agreeable, is_pass_2, ranks_all, says, shown
from twopass import InputError, build_graph, deduplicate, estimate, load_result
from twopass.chat import ChatError
from twopass.checks.ordering import rounds_for
from twopass.evaluation.simulated import SimulatedChat
from twopass.review import apply_plan, plan_of

ONLY_ORDER = {"rank_by": "quality", "prioritize": False, "similarity_checks": False, "band": "off"}


def standings(result):
    return {d.id: (d.rank, d.support) for d in result.decisions}


def qualities(count, seed=0):
    chance = random.Random(seed)
    return {f"Idea {number}": chance.gauss(0, 1) for number in range(count)}


def order(truth, model, **settings):
    return deduplicate(list(truth), model=model, pinned=map(str, range(len(truth))), **ONLY_ORDER | settings)


def best_first(truth):
    return sorted(truth, key=lambda text: -truth[text])


class Spoilt(NoisyRanker):
    """Never wrong about the order, but `spoil` may change a reply, or fail."""

    def __init__(self, truth, spoil):
        super().__init__(truth, noise=0, head_start=0)
        self.spoil, self.requests = spoil, 0

    async def complete(self, request):
        self.requests += 1
        reply = await super().complete(request)
        data = json.loads(reply.text)
        self.spoil(data, self.requests)
        return type(reply)(json.dumps(data))


def test_exact_copies_count_and_what_is_gone_has_no_standing():
    items = lettered([DISTINCT[0], DISTINCT[1], DISTINCT[1], DISTINCT[2], DISTINCT[1], DISTINCT[2]])
    result = deduplicate(items)
    assert standings(result) == {"a": (3, 1), "b": (1, 3), "d": (2, 2)} | dict.fromkeys("cef", (None, None))
    assert result.top(2) == [items[1], items[3]]
    assert result.top(1)[0] is items[1]
    assert (result.top(0), len(result.top(99))) == ([], 3)


def test_priority_comes_before_support_and_the_model_sees_the_support():
    chat = Scripted()
    result = deduplicate([DISTINCT[0], DISTINCT[1], DISTINCT[1]], model=chat)
    assert result.top() == DISTINCT[:2]
    assert "where not 1: 2:2\n" in chat.prompts[-1]


@pytest.mark.parametrize(("cells", "support"), [(["1,200", "", 3], 1203), ([0.1, "0.2", None], 0.3)])
def test_weights_are_summed(cells, support):
    rows = [{"text": DISTINCT[0], "Votes": cell} for cell in cells]
    for preset in ("ideas", "claims"):
        assert deduplicate(rows, weight_field="votes", preset=preset).decisions[0].support == support


@pytest.mark.parametrize("cell", ["many", "12,5", True, [1], "1e999"])
def test_a_weight_that_is_no_number_is_named_before_any_call(cell):
    chat = Scripted()
    with pytest.raises(InputError, match=r"item at position 1: .* under 'votes' is not a number"):
        deduplicate([{"text": "a", "votes": 1}, {"text": "b", "votes": cell}], weight_field="votes", model=chat)
    assert chat.prompts == []


def test_a_review_and_an_old_file_have_ranks_without_gaps():
    result = deduplicate(lettered([DISTINCT[0], DISTINCT[0], DISTINCT[1]]))
    reviewed = apply_plan(result, plan_of(result).replace("RETRACT  b", "KEEP b"))
    assert standings(reviewed) == {"a": (1, 1), "b": (2, 1), "c": (3, 1)}
    old = load_result(FORMAT_1)
    assert sorted(d.rank for d in old.decisions if d.survives) == list(range(1, len(old.survivors) + 1))


@pytest.mark.parametrize("count", [2, 7, 41, 130])
def test_a_consistent_judges_order_holds_across_sets(count):
    truth = qualities(count)
    result = order(truth, NoisyRanker(truth, noise=0, head_start=0))
    assert (result.status, result.ranked_by, result.top(10)) == ("ok", "quality", best_first(truth)[:10])
    assert {d.rank for d in result.decisions if d.rank_justification} == set(range(1, min(count, 10) + 1))
    assert max(len(shown(call.messages[1].content)) for call in result.calls) <= 40


def test_a_noisy_judge_finds_most_of_the_top_in_a_call_for_ten_items():
    truth = qualities(500)
    result = order(truth, NoisyRanker(truth))
    assert len(result.calls) <= 50
    assert len(set(result.top(10)) & set(best_first(truth)[:10])) >= 8


@pytest.mark.parametrize("count", [60, 99, 500, 5_000, 100_000])
def test_no_list_is_planned_at_more_than_a_call_for_ten_items(count):
    assert 1 + sum(-(-each.contenders // 40) * each.times for each in rounds_for(count, 40)) <= count / 10


@pytest.mark.parametrize(
    "spoil",
    [lambda order: order.pop(0), lambda order: order.append(order[0]), list.clear],
    ids=["missing", "twice", "empty"],
)
def test_a_faulty_order_goes_to_repair(spoil):
    truth = qualities(12)
    result = order(truth, Spoilt(truth, lambda data, request: request == 1 and spoil(data["order"])))
    assert (result.status, kinds(result, "resolved"), result.calls[1].node) == ("ok", {"missing_place"}, "repair")
    assert result.top(1) == best_first(truth)[:1]


def test_a_missing_reason_is_asked_for_again():
    truth = qualities(12)
    result = order(truth, Spoilt(truth, lambda data, request: request == 2 and data["reasons"].pop()))
    assert (result.status, sum(bool(d.rank_justification) for d in result.decisions)) == ("ok", 10)


def test_an_order_that_cannot_be_had_is_not_claimed():
    result = deduplicate(DISTINCT, model=Scripted(), rank_by="cost")
    assert (result.status, result.ranked_by, kinds(result, "open")) == ("degraded", None, {"missing_place"})
    assert sorted(d.rank for d in result.decisions) == list(range(1, 11))


def test_sets_that_overflow_are_made_smaller():
    def cramped(data, _):
        if len(data["order"]) > 12:
            raise ChatError("too_long", "no")

    truth = qualities(60)
    result = order(truth, Spoilt(truth, cramped))
    assert (result.status, result.top(1)) == ("ok", best_first(truth)[:1])


def test_an_order_goes_on_after_its_budget_ran_out():
    truth = qualities(100)
    judge = Spoilt(truth, lambda *_: None)
    with SqliteSaver.from_conn_string(":memory:") as saver:
        assert order(truth, judge, checkpointer=saver, max_calls=4).status == "degraded"
        assert order(truth, judge, checkpointer=saver).top(10) == best_first(truth)[:10]
    assert judge.requests == 10


def test_a_criterion_sees_quantities_and_no_addresses():
    rows = [{"idea": text, "cost": 9 * n + 5, "email": f"p{n}@example.org"} for n, text in enumerate(DISTINCT[:3])]
    chat = Scripted()
    deduplicate(rows, model=chat, rank_by="lowest cost", repair_rounds=0)
    assert {"idea": DISTINCT[0], "cost": "5"} in shown(chat.prompts[-1]).values()


def test_a_criterion_needs_a_model_and_is_in_the_estimate():
    with pytest.raises(InputError, match="rank_by needs a model"):
        deduplicate(DISTINCT, rank_by="cost")
    with pytest.raises(InputError, match="rank_by needs a model"):
        build_graph().invoke({"items": DISTINCT, "options": {"rank_by": "cost"}})
    assert estimate(DISTINCT, rank_by="cost").calls_by_node["order"] == 2


def test_later_batches_are_shown_where_the_bar_is():
    case = invented(40, size=1)
    result = deduplicate(**case.inputs, model=SimulatedChat(case), batch_size=16, similarity_checks=False, band="off")
    first, *later = [call.messages[1].content for call in result.calls if call.node == "prioritize"]
    assert later and "sorted before" not in first
    for prompt in later:
        assert "hold to the same bar: " in prompt
        assert len(set(shown(prompt).values()) & set(shown(first).values())) == 4


def test_claims_get_a_question_of_their_own():
    prompts = {
        p: deduplicate(DISTINCT[:3], model=Scripted(), preset=p).calls[-1].messages[1].content
        for p in ("ideas", "claims")
    }
    assert ["success or failure" in prompt for prompt in prompts.values()] == [True, False]


@pytest.mark.parametrize(("answer", "state"), [("secondary", "note"), ("primary", "resolved")])
def test_a_category_with_no_primary_gets_one_look_and_no_quota(answer, state):
    rows = [{"text": text, "area": "Money" if n in (1, 3) else "Works"} for n, text in enumerate(DISTINCT[:5])]
    chat = Scripted(says({}), agreeable, then=ranks_all(answer))
    result = deduplicate(rows, model=chat, category_field="area", similarity_checks=False)
    assert (result.status, kinds(result, state)) == ("ok", {"overlooked_category"})
    assert [d.priority for d in result.decisions] == ["primary", answer, "primary", answer, "primary"]
    assert (sum(map(is_pass_2, chat.prompts)), result.fields.text) == (2, ["text"])
