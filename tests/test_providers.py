"""Each provider's real client, against an endpoint on loopback that speaks its protocol."""

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from tests.support.data import DISTINCT
from tests.support.providers import ANTHROPIC, GEMINI, OLLAMA, OPENAI, PROVIDERS, RESPONSES
from tests.support.server import FakeEndpoint, Response, completion, error
from twopass import InputError, deduplicate
from twopass.chat import Request, providers
from twopass.chat.langchain import LangChainChat
from twopass.models.calls import Message
from twopass.models.settings import Settings
from twopass.runtime import caller_for

ITEMS = DISTINCT[:4]
KEY = "sk-test-0123456789"
each_provider = pytest.mark.parametrize("provider", PROVIDERS, ids=lambda each: f"{each.name}:{each.model}")


@pytest.fixture
def run(endpoint, monkeypatch, waits):
    def run(provider, **settings):
        pytest.importorskip(f"langchain_{provider.name}")
        monkeypatch.setenv(provider.address_variable, endpoint.url.removesuffix("/v1"))
        if provider.key_variable:
            monkeypatch.setenv(provider.key_variable, KEY)
        endpoint.default = provider.answer
        return deduplicate(ITEMS, **{"model": f"{provider.name}:{provider.model}", **settings})

    return run


@each_provider
def test_a_provider_is_named_and_gets_the_schema_in_its_own_way(run, endpoint, provider):
    result = run(provider, max_output_tokens=99)
    sent, call = endpoint.requests[0], result.calls[0]
    assert (result.status, result.judge, len(endpoint.requests)) == ("ok", provider.model, 2)
    assert (call.input_tokens, call.output_tokens, call.was_cut) == (11, 7, False)
    assert "groups" in provider.schema_in(sent.body)["properties"]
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
        (RESPONSES, RESPONSES.reply("I will not.", "stop", "refusal"), "I will not."),
        (RESPONSES, RESPONSES.reply("", "content_filter"), "content_filter"),
        (RESPONSES, error(200, "Your prompt was flagged", code="invalid_prompt"), "was flagged"),
        (GEMINI, GEMINI.reply("", "SAFETY"), "SAFETY"),
        (GEMINI, GEMINI.reply("", "RECITATION"), "RECITATION"),
        (GEMINI, GEMINI.reply('{"groups": [', "RECITATION"), "RECITATION"),
        (GEMINI, Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "PROHIBITED_CONTENT"),
    ],
)
def test_a_refusal_keeps_its_words_and_no_prompt_is_sent_twice(run, endpoint, provider, response, words):
    endpoint.queue = [response] * 9
    result = run(provider)
    assert (result.status, len(endpoint.requests), result.survivors) == ("failed", 1 + 2 + 4, ITEMS)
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
        (OPENAI, error(402, "Insufficient credits for now", {"Retry-After": "4"}, code=402), "transient", [4]),
        (OPENAI, error(402, "Insufficient credits", code=402), "fatal", []),
        (OPENAI, error(429, headers={"Retry-After": "4"}, code="insufficient_quota"), "fatal", []),
        (RESPONSES, error(400, code="context_length_exceeded"), "too_long", []),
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


def test_a_model_object_on_the_responses_route_gets_the_schema(endpoint):
    endpoint.default = lambda request: RESPONSES.answer(request, RESPONSES.cut)
    result = deduplicate(ITEMS, model=openai_at(endpoint, use_responses_api=True))
    assert (result.status, result.calls[0].was_cut) == ("ok", True)
    assert "groups" in RESPONSES.schema_in(endpoint.requests[0].body)["properties"]


@pytest.mark.parametrize("name", ["gpt-5-pro", "codex-mini-latest", "unknown-to-langchain"])
def test_a_model_that_only_the_responses_route_has_gets_there_and_stores_nothing(run, endpoint, name):
    elsewhere = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
    endpoint.queue = [lambda request: RESPONSES.answer(request) if request.path == "/responses" else elsewhere]
    assert run(RESPONSES, model=name, attempts=1, reasoning_effort="high").status == "ok"
    sent = endpoint.requests[-1]
    assert (sent.path, sent.body["store"], sent.body["reasoning"]) == ("/responses", False, {"effort": "high"})
    assert RESPONSES.schema_in(sent.body)
    assert sum(request.path != "/responses" for request in endpoint.requests) <= 1


def test_a_base_url_gets_chat_completions_whatever_the_name(endpoint):
    assert deduplicate(ITEMS, model="gpt-5-codex", base_url=endpoint.url).status == "ok"
    assert {request.path for request in endpoint.requests} == {"/v1/chat/completions"}


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        (OPENAI, {"reasoning_effort": "none"}),
        (RESPONSES, {"reasoning": {"effort": "none"}}),
        (ANTHROPIC, {"thinking": {"type": "disabled"}}),
        (OLLAMA, {"think": False}),
    ],
)
def test_reasoning_can_be_turned_off(run, endpoint, provider, sent):
    assert run(provider, reasoning_effort="none").status == "ok"
    assert sent.items() <= endpoint.requests[0].body.items()


def test_geminis_reasoning_can_be_turned_off(run, endpoint):
    assert run(GEMINI, reasoning_effort="none").status == "ok"
    assert list(endpoint.requests[0].body["generationConfig"]["thinkingConfig"].values()) == [0]


@pytest.mark.parametrize(
    ("provider", "settings", "message"),
    [
        (ANTHROPIC, {"reasoning_effort": "minimal"}, "effort: Input should be .*'low'"),
        (ANTHROPIC, {"model": "anthropic:claude-sonnet-5-5", "temperature": 0}, "`temperature` is not supported"),
        (
            ANTHROPIC,
            {"model": "anthropic:claude-sonnet-5-5", "reasoning_effort": "none"},
            "disabled.* is not supported",
        ),
        (GEMINI, {"reasoning_effort": "max"}, "Input should be .*'low'"),
        (GEMINI, {"temperature": 3}, "temperature must be in the range"),
    ],
)
def test_a_value_that_the_client_rejects_is_an_input_error(run, endpoint, provider, settings, message):
    with pytest.raises(InputError, match=message) as raised:
        run(provider, **settings)
    assert (endpoint.requests, KEY in str(raised.value)) == ([], False)


@each_provider
def test_an_address_that_the_client_rejects_is_an_input_error(monkeypatch, provider):
    monkeypatch.setenv(provider.address_variable, "http://[::1")
    with pytest.raises(InputError, match=r"cannot be used: .*Invalid (port|IPv6 URL)"):
        named(provider)()


async def ask(chat, text="Hello", **settings):
    request = Request([Message(role="user", content=text)])
    return await caller_for(chat, Settings(**settings)).ask(request, "node", bool)


async def test_a_reply_that_ends_in_an_error_is_asked_again_and_counted(endpoint, waits):
    endpoint.queue = [completion("Half", "error", prompt_tokens=11), completion("Whole")]
    exchange = await ask(providers.named_chat("fake", Settings(base_url=endpoint.url)))
    assert (exchange.text, exchange.calls[0].failure, exchange.calls[0].input_tokens) == ("Whole", "transient", 11)


def test_an_endpoint_whose_replies_all_end_in_an_error_is_dead(run, endpoint):
    endpoint.queue = [completion("", "error")] * 30
    assert (run(OPENAI, attempts=2).status, len(endpoint.requests)) == ("failed", 2)


# Model-written and rich in long words. The counts are xlm-roberta-base's, the most frugal tokenizer that was tried.
UNSPACED = {
    "Chinese": (
        "中华人民共和国国务院进一步推动经济社会高质量发展和基础设施建设。提高企业管理人员的工作效率和服务质量。",
        20,
    ),
    "Japanese": (
        "いつもありがとうございます。アプリケーションのパフォーマンスを改善してください。夜行バスを増やす。",
        15,
    ),
    "Thai": ("เพิ่มรถโดยสารประจำทางในเวลากลางคืนเพื่อให้พยาบาลเดินทางกลับบ้านได้อย่างปลอดภัยปลูกต้นไม้ริมถนนสายหลัก", 20),
}


@pytest.mark.parametrize("language", UNSPACED)
@pytest.mark.parametrize("is_cut", [False, True])
async def test_ollamas_silent_cut_is_seen_in_a_script_without_spaces(endpoint, monkeypatch, language, is_cut):
    pytest.importorskip("langchain_ollama")
    monkeypatch.setenv("OLLAMA_HOST", endpoint.url)
    text, tokens = UNSPACED[language]
    repeats = 7_972 // tokens
    endpoint.default = OLLAMA.reply("Fine", "stop", prompt_tokens=2_050 if is_cut else repeats * tokens)
    exchange = await ask(providers.named_chat("ollama:fake", Settings()), text * repeats)
    assert (exchange.too_long, exchange.text) == (is_cut, "" if is_cut else "Fine")


def own(package, name, **arguments):
    return lambda: LangChainChat(getattr(pytest.importorskip(package), name)(model="fake", **arguments), Settings())


def named(provider):
    def chat():
        pytest.importorskip(f"langchain_{provider.name}")
        return providers.named_chat(f"{provider.name}:{provider.model}", Settings(api_key=KEY))

    return chat


@pytest.mark.parametrize(
    ("provider", "variable", "chat"),
    [
        *((provider, provider.address_variable, named(provider)) for provider in PROVIDERS),
        (OPENAI, "OPENAI_API_BASE", named(OPENAI)),
        (OPENAI, "OPENAI_BASE_URL", own("langchain_openai", "ChatOpenAI", api_key=KEY)),
        (OPENAI, "AZURE_OPENAI_ENDPOINT", own("langchain_openai", "AzureChatOpenAI", api_key=KEY, api_version="1")),
        (ANTHROPIC, "ANTHROPIC_API_URL", own("langchain_anthropic", "ChatAnthropic", api_key=KEY)),
        (GEMINI, "GOOGLE_GEMINI_BASE_URL", own("langchain_google_genai", "ChatGoogleGenerativeAI", api_key=KEY)),
        (OLLAMA, "OLLAMA_HOST", own("langchain_ollama", "ChatOllama")),
    ],
)
async def test_the_cache_tells_apart_endpoints_that_a_variable_set(endpoint, monkeypatch, provider, variable, chat):
    texts = []
    with FakeEndpoint() as other:
        endpoint.default, other.default = provider.reply("One", provider.stop), provider.reply("Two", provider.stop)
        for server in (endpoint, other, endpoint):
            monkeypatch.setenv(variable, server.url)
            texts.append((await ask(chat(), cache_replies=True)).text)
    assert (texts, len(endpoint.requests)) == (["One", "Two", "One"], 1)


@pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC, GEMINI], ids=lambda provider: provider.name)
async def test_a_password_in_the_address_stays_out_of_the_cache(endpoint, monkeypatch, tmp_path, provider):
    endpoint.default = provider.reply(f"Hello first-password and {KEY}", provider.stop)
    for password in ("first-password", "second-password"):
        monkeypatch.setenv(provider.address_variable, endpoint.url.replace("//", f"//me:{password}@"))
        exchange = await ask(named(provider)(), cache_replies=True, cache_dir=tmp_path)
    assert (exchange.text, len(endpoint.requests)) == ("Hello [key] and [key]", 1)
    assert not any(secret.encode() in (tmp_path / "replies.sqlite").read_bytes() for secret in ("-password", KEY))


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
