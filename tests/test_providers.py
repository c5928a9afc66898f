"""Each provider's real client, against an endpoint on loopback that speaks its protocol."""

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from tests.support.data import DISTINCT
from tests.support.providers import ANTHROPIC, GEMINI, OLLAMA, OPENAI, PROVIDERS
from tests.support.scripted import agreeable
from tests.support.server import Response, completion, error
from twopass import InputError, deduplicate
from twopass.chat import providers

ITEMS = DISTINCT[:4]
KEY = "sk-test-0123456789"
each_provider = pytest.mark.parametrize("provider", PROVIDERS, ids=lambda provider: provider.name)


@pytest.fixture
def run(endpoint, monkeypatch, waits):
    def run(provider, **settings):
        pytest.importorskip(f"langchain_{provider.name}")
        monkeypatch.setenv(provider.address_variable, endpoint.url.removesuffix("/v1"))
        if provider.key_variable:
            monkeypatch.setenv(provider.key_variable, KEY)
        endpoint.default = provider.answer
        return deduplicate(ITEMS, **{"model": f"{provider.name}:fake", **settings})

    return run


@each_provider
def test_a_provider_is_named_and_gets_the_schema_in_its_own_way(run, endpoint, provider):
    result = run(provider, max_output_tokens=99)
    sent, call = endpoint.requests[0], result.calls[0]
    assert (result.status, result.judge, len(endpoint.requests)) == ("ok", "fake", 2)
    assert (call.input_tokens, call.output_tokens, call.finish_reason) == (11, 7, provider.stop)
    assert "alone" in provider.schema_in(sent.body)["properties"]
    assert provider.cap_in(sent.body) == 99
    assert (KEY in str(sent.headers)) == bool(provider.key_variable)


@each_provider
def test_a_cut_reply_is_used_and_not_cached(run, endpoint, provider):
    endpoint.queue = [lambda request: provider.answer(request, provider.cut)]
    assert run(provider, cache_replies=True).status == "ok"
    assert [call.cached for call in run(provider, cache_replies=True).calls] == [False, True]


@each_provider
def test_a_client_makes_no_retries_of_its_own(run, endpoint, provider):
    endpoint.queue = [error(503, code=503)] * 9
    result = run(provider, attempts=2)
    assert (result.status, len(endpoint.requests)) == ("failed", 2)


def refused_by_openai():
    response = completion(None)
    response.body["choices"][0]["message"]["refusal"] = "I will not."
    return response


@pytest.mark.parametrize(
    ("provider", "response", "words"),
    [
        (OPENAI, refused_by_openai(), "I will not."),
        (OPENAI, completion("", "content_filter"), "content_filter"),
        (OPENAI, error(403, "Your input was flagged", code=403), "was flagged"),
        (OPENAI, error(403, "Your input was flagged: 'insufficient credit history'", code=403), "was flagged"),
        (ANTHROPIC, ANTHROPIC.reply("I will not.", "refusal"), "I will not."),
        (GEMINI, GEMINI.reply("", "SAFETY"), "SAFETY"),
        (GEMINI, Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "PROHIBITED_CONTENT"),
    ],
)
def test_a_refusal_keeps_its_words_and_is_not_asked_again(run, endpoint, provider, response, words):
    endpoint.queue = [response] * 9
    result = run(provider)
    assert (result.status, len(endpoint.requests), result.survivors) == ("failed", 1, ITEMS)
    assert words in result.problem


GEMINI_WAIT = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "23s"}]
TOKENS_A_MINUTE = "Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 41000."


@pytest.mark.parametrize(
    ("provider", "response", "failure", "pauses"),
    [
        (OPENAI, error(429, TOKENS_A_MINUTE, code="rate_limit_exceeded"), "too_long", []),
        (OPENAI, error(429, headers={"retry-after-ms": "1500", "retry-after": "2"}), "transient", [1.5]),
        (OPENAI, error(429, "Rate limit reached. Please try again in 10s."), "transient", [10]),
        (OPENAI, error(429, "Please try again in 1m0.5s."), "transient", [60.5]),
        (OPENAI, error(429, "Please try again in 250ms."), "transient", [0.25]),
        (OPENAI, error(429, "Please retry after 500 milliseconds."), "transient", [0.5]),
        (OPENAI, error(429, "Please retry after 12 seconds."), "transient", [12]),
        (OPENAI, error(400, "The prompt is longer than the maximum model length of 4096."), "too_long", []),
        (ANTHROPIC, error(400, "input length and `max_tokens` exceed context limit: 9 + 9 > 9"), "too_long", []),
        (ANTHROPIC, error(400, "Your credit balance is too low."), "fatal", []),
        (ANTHROPIC, error(529, headers={"retry-after": "3"}), "transient", [3]),
        (GEMINI, error(429, "You exceeded your current quota.", code=429, details=GEMINI_WAIT), "transient", [23]),
        (GEMINI, error(429, headers={"retry-after": "5"}, code=429), "transient", [5]),
        (GEMINI, error(400, "API key not valid.", code=400), "fatal", []),
        (GEMINI, error(404, code=404), "fatal", []),
        (GEMINI, error(400, "The input token count exceeds the maximum number of tokens allowed."), "too_long", []),
        (OLLAMA, Response({"error": "model 'fake' not found"}, 404), "fatal", []),
    ],
)
def test_a_real_error_is_read_rightly(run, endpoint, waits, provider, response, failure, pauses):
    endpoint.queue = [response]
    result = run(provider)
    assert (result.calls[0].failure, waits, result.status) == (
        failure,
        pauses,
        "failed" if failure == "fatal" else "ok",
    )


def test_an_endpoint_that_refuses_max_tokens_gets_max_completion_tokens(endpoint):
    refusal = error(400, "Unsupported parameter: 'max_tokens' is not supported.", code="unsupported_parameter")
    endpoint.default = lambda request: refusal if "max_tokens" in request.body else OPENAI.answer(request)
    result = deduplicate(ITEMS, model="gpt-5", base_url=endpoint.url, max_output_tokens=99, attempts=1)
    assert (result.status, len(result.calls)) == ("ok", 3)
    assert [request.body.get("max_completion_tokens") for request in endpoint.requests] == [None, 99, 99]
    assert all("response_format" in request.body for request in endpoint.requests)


@pytest.mark.parametrize("name", ["qwen3:8b", "ollama:latest", "anthropic:claude"])
def test_with_a_base_url_the_whole_name_goes_there(endpoint, name):
    deduplicate(ITEMS, model=name, base_url=endpoint.url)
    assert endpoint.requests[0].body["model"] == name


def test_a_colon_alone_names_no_provider(run, endpoint):
    run(OPENAI, model="ft:gpt-4o:org::1")
    assert endpoint.requests[0].body["model"] == "ft:gpt-4o:org::1"


@pytest.mark.parametrize(
    ("name", "message"),
    [("anthropic:x", "set ANTHROPIC_API_KEY"), ("google_genai:x", "set GOOGLE_API_KEY"), ("ollama:", "names no model")],
)
def test_a_name_that_cannot_work_is_refused(name, message):
    pytest.importorskip(f"langchain_{name.partition(':')[0]}")
    with pytest.raises(InputError, match=message):
        deduplicate(ITEMS, model=name)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(providers, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"install twopass\[google-genai\]"):
        deduplicate(ITEMS, model="google_genai:x")


def openai_at(endpoint, **arguments):
    return ChatOpenAI(model="fake", base_url=endpoint.url, api_key=KEY, max_retries=0, **arguments)


def test_a_wrapped_model_keeps_its_arguments_and_its_retries(endpoint):
    endpoint.queue = [error(500)]
    model = openai_at(endpoint).bind(seed=1).with_retry(wait_exponential_jitter=False).bind(extra_body={"own": 2})
    result = deduplicate(ITEMS, model=model, attempts=1)
    assert (result.status, result.judge, len(endpoint.requests)) == ("ok", "fake", 3)
    assert all({"seed", "own", "response_format"} <= request.body.keys() for request in endpoint.requests)


def test_a_fallback_gets_the_schema_in_its_own_way(endpoint):
    ChatOllama = pytest.importorskip("langchain_ollama").ChatOllama

    endpoint.default = lambda request: OLLAMA.answer(request) if "options" in request.body else error(500, KEY)
    model = openai_at(endpoint).with_fallbacks([ChatOllama(model="fake", base_url=endpoint.url)])
    assert deduplicate(ITEMS, model=model).status == "ok"
    first, second = (request.body for request in endpoint.requests[:2])
    assert OPENAI.schema_in(first) == OLLAMA.schema_in(second)
    assert ("format" in first, "response_format" in second) == (False, False)


def test_the_responses_route_gets_the_schema(endpoint):
    def respond(request):
        part = {"type": "output_text", "text": agreeable(request.body["input"][-1]["content"]), "annotations": []}
        output = [{"type": "message", "id": "1", "role": "assistant", "content": [part]}]
        ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return Response({"id": "1", "object": "response", "created_at": 0, "model": "fake", "output": output} | ending)

    endpoint.default = respond
    result = deduplicate(ITEMS, model=openai_at(endpoint, use_responses_api=True))
    assert (result.status, result.calls[0].was_cut) == ("ok", True)
    assert "alone" in endpoint.requests[0].body["text"]["format"]["schema"]["properties"]


def test_a_runnable_that_holds_no_chat_model_is_refused():
    with pytest.raises(InputError, match="a LangChain chat model"):
        deduplicate(ITEMS, model=RunnableLambda(str).with_retry())


@pytest.mark.parametrize("change", [{"temperature": 0.5}, {"num_ctx": 8192}, {"reasoning": True}])
def test_ollamas_settings_are_part_of_the_cache_key(endpoint, change):
    ChatOllama = pytest.importorskip("langchain_ollama").ChatOllama

    def is_cached(**settings):
        model = ChatOllama(model="fake", base_url=endpoint.url, **settings)
        return deduplicate(ITEMS, model=model, cache_replies=True, prioritize=False).calls[0].cached

    endpoint.default = OLLAMA.answer
    assert [is_cached(), is_cached(**change), is_cached(), is_cached(**change)] == [False, False, True, True]


def test_bound_arguments_are_part_of_the_cache_key(endpoint):
    models = [openai_at(endpoint).bind(seed=seed) for seed in (1, 2, 1)]
    results = [deduplicate(ITEMS, model=model, cache_replies=True) for model in models]
    assert [result.calls[0].cached for result in results] == [False, False, True]
