"""The real ChatOpenAI against an endpoint on loopback that misbehaves."""

import asyncio
import json

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

from tests.support.data import DISTINCT
from tests.support.promises import assert_promises, fates, kinds
from tests.support.scripted import agreeable, says, shown
from tests.support.server import Response, answer, completion, error
from twopass import InputError, adeduplicate, deduplicate

ITEMS = DISTINCT[:4]
KEY = "sk-test-0123456789"


@pytest.fixture
def run(endpoint, waits):
    def run(items=ITEMS, **settings):
        result = deduplicate(items, model="fake", base_url=endpoint.url, **settings)
        assert_promises(result, [str(n) for n in range(len(items))])
        assert len([call for call in result.calls if not call.cached]) == len(endpoint.requests)
        return result

    return run


def test_a_call_is_recorded_exactly(run, endpoint):
    call, sent = run().calls[0], endpoint.requests[0]
    assert [message.model_dump() for message in call.messages] == sent.body["messages"]
    assert (call.reply, call.output_tokens, call.finish_reason, call.error) == (agreeable(sent.prompt), 7, "stop", None)
    assert sent.body["response_format"]["json_schema"]["strict"]


@pytest.mark.parametrize(
    "wrap", ["```json\n{}\n```", '<think>{{"item":1,"verdict":"irrelevant"}}</think>{}', "Sure! {} Done."]
)
def test_a_wrapped_reply_is_read(run, endpoint, wrap):
    endpoint.default = lambda request: completion(wrap.format(agreeable(request.prompt)))
    result = run()
    assert (result.status, len(result.calls), len(result.survivors)) == ("ok", 2, 4)


@pytest.mark.parametrize(
    "rest", ['{"item":3,"verdict":"duplicate","into":1', '{"item":3,"verdict":keep},{"item":4,"verdict":"perhaps"}]}']
)
def test_good_rows_are_kept_and_repair_asks_for_the_rest(run, endpoint, rest):
    good = '{"rows":[{"item":1,"verdict":"keep"},{"item":2,"verdict":"irrelevant"},'
    endpoint.queue = [completion(good + rest, "length")]
    endpoint.default = lambda request: completion(says({ITEMS[1]: "irrelevant"})(request.prompt))
    result = run(prioritize=False)
    assert (fates(result), result.status) == ({"0": "keep", "1": "remove", "2": "keep", "3": "keep"}, "ok")
    assert any("every pair from 1 to 2." in request.prompt for request in endpoint.requests)


@pytest.mark.parametrize(
    "fault",
    [
        error(500),
        error(503),
        error(429),
        None,
        Response({"error": {"message": "upstream", "code": 502}}),
        Response({"choices": []}),
        Response(b"<html>"),
    ],
)
def test_a_passing_fault_is_retried(run, endpoint, fault):
    endpoint.queue = [fault]
    result = run()
    assert (result.status, [call.failure for call in result.calls]) == ("ok", ["transient", None, None])


def test_retry_after_is_honoured(run, endpoint, waits):
    endpoint.queue = [error(429, headers={"Retry-After": "17"})]
    assert (run().status, waits) == ("ok", [17])


def test_a_wait_longer_than_the_timeout_is_not_taken(run, endpoint, waits):
    endpoint.default = error(429, headers={"Retry-After": "86400"})
    assert "86400 s" in run().problem
    assert (waits, len(endpoint.requests)) == ([], 1)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, f"Incorrect API key {KEY}"), "refused the key"),
        (error(429, code="insufficient_quota"), "no quota"),
        (error(402), "no quota"),
        (Response({"error": {"message": "pay", "code": 402}}), "no quota"),
        (error(404), "does not know this model"),
    ],
)
def test_a_fatal_fault_ends_the_run_at_once(run, endpoint, fault, message):
    endpoint.default = fault
    result = run(api_key=KEY)
    assert (result.status, len(endpoint.requests), message in result.problem) == ("failed", 1, True)
    assert KEY not in result.model_dump_json()


def test_a_dead_endpoint_is_not_asked_by_later_nodes(run, endpoint):
    endpoint.default = error(503)
    result = run()
    assert (result.status, {call.node for call in result.calls}, len(result.calls)) == (
        "failed",
        {"resolve_overlaps"},
        4,
    )


def test_an_endpoint_that_dies_later_keeps_its_answers(run, endpoint):
    endpoint.queue, endpoint.default = [answer], error(503)
    result = run()
    assert (result.status, set(fates(result).values())) == ("degraded", {"keep"})
    assert kinds(result, "open") == {"judge_unavailable", "missing_priority"}


def test_the_timeout_covers_a_reply_that_trickles(run, endpoint):
    endpoint.default = Response(completion("{}").body, drip=0.1)
    result = run(timeout=0.5, attempts=1)
    assert (result.status, "timed out" in result.problem) == ("failed", True)


@pytest.mark.parametrize(
    "refusal", [error(400, "response_format is not supported"), error(422), error(500, "bad json_schema")]
)
def test_an_endpoint_that_rejects_schemas_gets_plain_json(run, endpoint, refusal):
    endpoint.default = lambda request: refusal if "response_format" in request.body else answer(request)
    assert run().status == "ok"
    assert ["response_format" in request.body for request in endpoint.requests] == [True, False, False]


@pytest.mark.parametrize(
    "faults",
    [
        [completion("nonsense")],
        [error(400)],
        [error(400, code="context_length_exceeded")],
        [error(500), error(500), error(400), error(500), completion("nonsense")],
        [error(400, code="context_length_exceeded"), error(500), error(500), completion("")],
    ],
)
def test_one_batch_costs_at_most_30_requests(run, endpoint, faults):
    endpoint.queue = faults * 200
    result = run([f"{text} in ward {ward}" for text in DISTINCT for ward in "ABCDEF"], attempts=10)
    assert (result.status, len(endpoint.requests) <= 30) == ("failed", True)


@pytest.mark.parametrize("overflow", [{"code": "context_length_exceeded"}, {"type": "exceed_context_size_error"}])
def test_an_overflow_splits_the_batch(run, endpoint, overflow):
    endpoint.default = lambda request: error(400, **overflow) if len(shown(request.prompt)) > 5 else answer(request)
    result = run(DISTINCT)
    assert (result.status, result.calls[0].failure) == ("ok", "too_long")


def test_a_split_batch_still_shows_each_item_its_closest_accepted_one(run, endpoint):
    too_long = error(400, code="context_length_exceeded")
    endpoint.default = lambda request: too_long if len(shown(request.prompt)) > 5 else answer(request)
    result = run([f"{text} soon" for text in DISTINCT[-2:]], against=DISTINCT, similarity_checks=False)
    read = [set(shown(call.messages[-1].content).values()) for call in result.calls if not call.error]
    assert all(any({text, f"{text} soon"} <= texts for texts in read) for text in DISTINCT[-2:])


def test_a_prompt_that_the_server_shortened_is_detected_and_split(run, endpoint):
    everything_goes = json.dumps([{"item": n, "verdict": "irrelevant"} for n in range(2, 11)])
    endpoint.queue = [completion(everything_goes, prompt_tokens=512)]
    result = run([f"{text}. " * 25 for text in DISTINCT])
    assert (result.status, len(result.survivors), "read only 512" in result.calls[0].error) == ("ok", 10, True)


def test_a_script_with_vowel_signs_is_not_taken_for_a_shortened_prompt(run, endpoint):
    endpoint.default = lambda request: completion(
        agreeable(request.prompt), prompt_tokens=2 * len(request.prompt.split())
    )
    result = run([f"{ward} " + "रात में बसें चलाएँ ताकि नर्सें सुरक्षित पहुँचें " * 20 for ward in range(4)], prioritize=False)
    assert (result.status, result.calls[0].error) == ("ok", None)


def test_the_openai_account_stays_away_from_other_hosts(run, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    run()
    assert not {"authorization", "openai-organization"} & endpoint.requests[0].headers.keys()


def test_settings_reach_the_request(run, endpoint, monkeypatch):
    monkeypatch.setenv("TWOPASS_API_KEY", KEY)
    run(max_output_tokens=99, reasoning_effort="low", temperature=0.5)
    sent = endpoint.requests[0]
    assert (sent.body["max_tokens"], sent.body["reasoning_effort"], sent.body["temperature"]) == (99, "low", 0.5)
    assert sent.headers["authorization"] == f"Bearer {KEY}"


def test_a_key_in_the_environment_is_not_consent(endpoint, monkeypatch):
    for name in ("OPENAI_BASE_URL", "LANGSMITH_ENDPOINT"):
        monkeypatch.setenv(name, endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert (deduplicate(ITEMS).judge, endpoint.requests) == ("local", [])


def test_a_model_name_without_a_key_is_refused():
    with pytest.raises(InputError, match="needs a key"):
        deduplicate(ITEMS, model="gpt-5-mini")


def test_one_model_object_serves_many_event_loops(endpoint):
    model = ChatOpenAI(model="fake", base_url=endpoint.url, api_key=KEY, extra_body={"own": 1})
    results = [asyncio.run(adeduplicate(ITEMS, model=model)) for _ in range(2)] + [deduplicate(ITEMS, model=model)]
    assert [(result.status, len(result.calls)) for result in results] == [("ok", 2)] * 3
    assert {"own", "response_format"} <= endpoint.requests[0].body.keys()


def test_any_langchain_chat_model():
    replies = ['{"groups":[],"removed":[2]}', '{"item":1,"verdict":"too_narrow"}', '[{"item":1,"priority":"primary"}]']
    result = deduplicate(ITEMS[:2], model=FakeListChatModel(responses=replies))
    assert (result.status, result.survivors) == ("ok", ITEMS[:1])
