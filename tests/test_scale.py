import asyncio
import copy
import random
import threading
from unittest.mock import Mock

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.lists import WORDS, homes, invented
from tests.support.promises import assert_promises, fates, kinds
from tests.support.scripted import Scripted, says, shown
from twopass import build_graph, deduplicate, estimate
from twopass.chat import Reply, caller
from twopass.chat.budget import usage_of
from twopass.evaluation.simulated import SimulatedChat
from twopass.evidence import index
from twopass.models.settings import MIN_SCORE


def run(case, **settings):
    result = deduplicate(**case.inputs, model=SimulatedChat(case), **settings)
    assert_promises(result, case.ids)
    return result


def prompts(result, node=None):
    return [call.messages[-1].content for call in result.calls if node in (None, call.node)]


def test_batches_are_formed_by_similarity_and_every_node_heeds_their_size():
    result = run(invented(50), batch_size=10, cross_rounds=0, similarity_checks=False)
    assert (result.status, homes(result)) == ("ok", list(range(50)))
    assert max(len(shown(prompt)) for prompt in prompts(result)) == 10
    assert len(prompts(result, "prioritize")) == 6  # all but the first leave room for two that show the bar


def test_batches_heed_the_token_budget():
    result = run(invented(10), batch_tokens=300)
    assert homes(result) == list(range(10))
    assert max(len(shown(prompt)) for prompt in prompts(result, "resolve_overlaps")) == 6


@pytest.mark.parametrize("cross_rounds", [0, 3])
def test_survivors_meet_their_neighbours_from_other_batches(cross_rounds):
    result = run(invented(2, size=30), batch_size=6, cross_rounds=cross_rounds, similarity_checks=False, band="off")
    assert len(homes(result)) == 2 if cross_rounds else len(homes(result)) >= 10


@pytest.mark.parametrize(("cross_rounds", "status"), [(1, "degraded"), (4, "ok")])
def test_survivors_that_a_cut_reply_left_out_have_not_met(cross_rounds, status):
    case = invented(1, size=18)
    settings = {"batch_size": 6, "similarity_checks": False, "band": "off"}
    first_batches = len(prompts(run(case, cross_rounds=0, **settings), "resolve_overlaps"))

    class CutOnce(SimulatedChat):
        calls = 0

        async def complete(self, request):
            reply = await super().complete(request)
            self.calls += 1
            is_cut = self.calls == first_batches + 1
            return Reply(reply.text[: len(reply.text) // 2], "length") if is_cut else reply

    result = deduplicate(**case.inputs, model=CutOnce(case), cross_rounds=cross_rounds, **settings)
    assert (result.status, len(result.survivors) == 1) == (status, status == "ok")


def test_a_huge_group_costs_calls_in_proportion_to_its_size():
    result = run(invented(1, size=600))
    assert (result.status, homes(result)) == ("ok", [0])
    assert len(result.calls) <= 20


def test_a_group_may_be_larger_than_a_neighbourhood():
    result = deduplicate(**invented(2, size=250).inputs)
    assert (result.status, set(homes(result))) == ("ok", {0, 1})
    assert len(result.survivors) < 20  # a few wordings are so nearly another that they count as edits of it


def test_a_very_long_list_is_searched_by_index(monkeypatch):
    monkeypatch.setattr(index, "_MOST_PAIRS_COMPARED", 1_000**2)
    monkeypatch.setattr(index, "_approximate", spy := Mock(wraps=index._approximate))
    survivors = homes(deduplicate(**invented(800).inputs, prioritize=False))
    assert spy.called
    assert len(set(survivors)) == 800 > len(survivors) - 16


def test_a_group_does_not_drift_along_a_chain_of_similar_items():
    words = random.Random(0).sample(WORDS, 700)
    result = deduplicate([" ".join(words[start : start + 40]) for start in range(600)])
    assert len(result.survivors) < 100
    assert min(decision.similarity for decision in result.decisions if decision.absorbed_into) >= MIN_SCORE


def test_requests_overlap_up_to_the_limit():
    class Slow(SimulatedChat):
        flying = most = 0

        async def complete(self, request):
            self.flying += 1
            self.most = max(self.most, self.flying)
            await asyncio.sleep(0.1 if self.most < 3 else 0.01)
            self.flying -= 1
            return await super().complete(request)

    case = invented(20)
    deduplicate(**case.inputs, model=(chat := Slow(case)), batch_size=4, concurrency=3)
    assert chat.most == 3


def test_every_request_waits_for_the_rate_limiter(monkeypatch):
    rates = []

    async def acquire(limiter):
        rates.append(limiter.requests_per_second)

    monkeypatch.setattr(caller.InMemoryRateLimiter, "aacquire", acquire)
    result = run(invented(10), batch_size=4, requests_per_minute=30)
    assert rates == [0.5] * len(result.calls)


def test_a_call_budget_keeps_the_decisions_so_far():
    result = run(invented(20), batch_size=10, max_calls=2)
    pairs_shown = sum(len(shown(prompt)) for prompt in prompts(result)) // 2
    assert (result.status, len(result.calls), len(result.redirects())) == ("degraded", 2, pairs_shown)
    assert "budget of 2 calls" in result.problem


def test_a_token_budget_stops_before_the_call_that_would_pass_it():
    result = run(invented(20), batch_size=10, max_tokens=2500, concurrency=1)
    assert (result.status, "budget" in kinds(result, "open")) == ("degraded", True)
    last_reply = usage_of(result.calls[-1])[1]  # its length cannot be known beforehand
    assert 0 < sum(sum(usage_of(call)) for call in result.calls) - last_reply <= 2500


def test_progress_is_streamed():
    case = invented(30)
    events = list(
        build_graph(model=SimulatedChat(case), batch_size=10, cross_rounds=0).stream(case.inputs, stream_mode="custom")
    )
    for node, alone in (("resolve_overlaps", 0), ("prioritize", 1)):  # pass 2's first batch goes out by itself
        steps = sorted([(event["done"], event["total"]) for event in events if event["node"] == node][alone:])
        assert len(steps) > 1
        assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]


def test_an_interrupt_sends_no_more_requests():
    interrupted, prompts_sent = threading.Event(), []

    class Waiting(SimulatedChat):
        async def complete(self, request):
            prompts_sent.append(request)
            while len(prompts_sent) > 1 and not interrupted.is_set():
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.02)
            return await super().complete(request)

    def press_ctrl_c(_):
        interrupted.set()
        raise KeyboardInterrupt

    case = invented(60)
    with pytest.raises(KeyboardInterrupt):
        deduplicate(**case.inputs, model=Waiting(case), batch_size=4, concurrency=1, on_progress=press_ctrl_c)
    assert len(prompts_sent) < 10  # of 30 batches


def test_an_estimate_is_close_to_the_run():
    case = invented(50)
    expected, result = estimate(**case.inputs, batch_size=10), run(case, batch_size=10)
    read, written = map(sum, zip(*map(usage_of, result.calls), strict=True))
    assert expected.calls == pytest.approx(len(result.calls), 0.1)
    assert (expected.input_tokens, expected.output_tokens) == (pytest.approx(read, 0.1), pytest.approx(written, 0.3))


def test_new_items_go_into_an_accepted_set_that_is_not_judged():
    accepted = [{"id": "old", "text": DISTINCT[0]}, {"id": "twin", "text": DISTINCT[0].lower()}]
    before = copy.deepcopy(accepted)
    model = Scripted(
        says({"Mend the harbour": ("duplicate", "Repair"), "Repair": "irrelevant", "repair": "irrelevant"})
    )
    result = deduplicate(lettered(["Mend the harbour wall", DISTINCT[1]]), model=model, against=accepted)
    assert (result.status, fates(result)) == ("ok", {"a": "old", "b": "keep"})
    assert (result.decisions[0].into_accepted, result.accepted, accepted) == (True, {"old": before[0]}, before)


def test_every_new_item_may_be_absorbed():
    result = deduplicate([DISTINCT[1], DISTINCT[0].lower()], against=DISTINCT)
    assert (result.status, result.survivors, fates(result)) == ("ok", [], {"0": "accepted:1", "1": "accepted:0"})


def test_positions_do_not_clash_with_accepted_ids():
    result = deduplicate([DISTINCT[1].lower()], against=[{"id": n, "text": text} for n, text in enumerate(DISTINCT)])
    assert fates(result) == {"0": "accepted:1"}


def test_a_large_accepted_set_costs_no_more_calls():
    case = invented(200)
    accepted, new = case.inputs["items"][:200], case.inputs["items"][200:205]
    result = deduplicate(new, model=SimulatedChat(case), against=accepted)
    assert result.redirects() == {f"{group}-1": f"{group}-0" for group in range(5)}
    assert len(result.calls) == 1
