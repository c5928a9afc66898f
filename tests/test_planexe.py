import inspect
import json
import logging
import threading

import pytest
from llama_index.core.llms import LLM
from llama_index.llms.lmstudio import LMStudio
from llama_index.llms.ollama import Ollama
from llama_index.llms.openai_like import OpenAILike

from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.providers import OLLAMA, OPENAI
from tests.support.scripted import agreeable, is_pass_2, says, shown
from tests.support.server import FakeEndpoint, answer, completion, error
from twopass.compat.planexe import DeduplicateLevers, TriageLevers

CONTEXT = "Revive a harbour town."


class PipelineStopRequested(RuntimeError):
    pass


class Executor:
    """Keeps the contract of PlanExe's executor, with a real LlamaIndex model for each endpoint."""

    def __init__(self, *endpoints, stop=None, stop_at=1):
        self.llms = [
            OpenAILike(model=f"model-{n}", api_base=each.url, api_key="none", is_chat_model=True, max_retries=0)
            for n, each in enumerate(endpoints)
        ]
        self.threads = []
        self.stop, self.stop_at = stop, stop_at

    def run(self, execute_function):
        (parameter,) = inspect.signature(execute_function).parameters.values()
        assert parameter.annotation in (inspect.Parameter.empty, LLM)
        self.threads.append(threading.current_thread())
        if self.stop and len(self.threads) == self.stop_at:
            raise self.stop
        failures = []
        for llm in self.llms:
            try:
                return execute_function(llm)
            except Exception as failure:
                failures.append(failure)
        raise Exception(f"Failed to run. Exhausted all LLMs: {failures!r}")


def levers(names=DISTINCT[:4]):
    return [
        {"lever_id": f"L{n}", "name": name, "consequences": f"{name}.", "options": [name], "review": name}
        for n, name in enumerate(names)
    ]


def judging(verdicts, **rest):
    overlaps = says(verdicts, **rest)
    return lambda request: answer(request, agreeable if is_pass_2(request.prompt) else overlaps)


def events(caplog, name):
    return [record for record in caplog.records if name in record.message and record.levelno == logging.WARNING]


def test_rows_name_the_survivor_and_the_reason(endpoint):
    endpoint.default = judging({"Mend": ("duplicate", "Repair"), "Ban": "irrelevant"})
    given = levers([*DISTINCT[:4], "Mend the harbour wall"])
    step = DeduplicateLevers.execute(Executor(endpoint), project_context=CONTEXT, raw_levers_list=given)

    assert [(row.lever_id, row.classification, row.absorbed_into, row.remove_reason) for row in step.response] == [
        ("L0", "primary", None, None),
        ("L1", "secondary", None, None),
        ("L2", "primary", None, None),
        ("L3", "remove", None, "irrelevant"),
        ("L4", "remove", "L0", "duplicate"),
    ]
    first = {**given[0], "classification": "primary", "deduplication_justification": "It matters."}
    assert [lever.lever_id for lever in step.deduplicated_levers] == ["L0", "L1", "L2"]
    assert step.deduplicated_levers[0].model_dump() == first


def test_prompts_and_metadata_are_those_of_the_real_calls(endpoint, monkeypatch):
    monkeypatch.setenv("TWOPASS_MODEL", "another-model")
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers())

    assert [step.system_prompt, step.user_prompt] == [m["content"] for m in endpoint.requests[0].body["messages"]]
    assert CONTEXT in step.user_prompt
    assert [(call["node"], call["model_name"], call["output_tokens"]) for call in step.metadata] == [
        ("resolve_overlaps", "model-0", 7),
        ("prioritize", "model-0", 7),
    ]
    assert (step.llm_call_succeeded, step.calls_succeeded) == (True, len(endpoint.requests))


def test_files_and_to_dict(endpoint, tmp_path):
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers())
    step.save_raw(str(tmp_path / "raw.json"))
    step.save_clean(tmp_path / "clean.json")

    raw = json.loads((tmp_path / "raw.json").read_text())
    assert raw == step.to_dict()
    assert json.loads((tmp_path / "clean.json").read_text()) == raw["deduplicated_levers"]
    assert list(raw)[:5] == ["response", "deduplicated_levers", "metadata", "system_prompt", "user_prompt"]
    assert (raw["status"], raw["findings"]) == ("ok", [])
    assert [call["messages"][1]["content"] for call in raw["calls"]] == [each.prompt for each in endpoint.requests]
    assert CONTEXT not in json.dumps(step.to_dict(include_user_prompt=False))
    for name in raw:
        assert raw.keys() - step.to_dict(**{f"include_{name}": False}) == {name}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "No input levers"),
        (None, "valid list"),
        (["a string"], "lever 0"),
        ([{"lever_id": "a", "name": "x"}], "0.consequences"),
        ([{**levers()[0], "options": "one"}], "0.options"),
        (levers()[:1] * 2, "repeats the ID"),
    ],
)
def test_bad_input_is_a_value_error_before_any_call(given, message):
    executor = Executor()
    with pytest.raises(ValueError, match=message):
        DeduplicateLevers.execute(executor, CONTEXT, given)
    assert not executor.threads


@pytest.mark.parametrize("fault", [error(500), completion("I cannot help."), completion('{"error": "busy"}')])
def test_the_executor_moves_to_its_next_model(endpoint, fault):
    with FakeEndpoint() as broken:
        broken.default = fault
        step = DeduplicateLevers.execute(Executor(broken, endpoint), CONTEXT, levers())
    assert step.result.status == "ok"
    assert [call["model_name"] for call in step.metadata] == ["model-1", "model-1"]


@pytest.mark.parametrize("fault", [error(400), error(500), completion("I cannot help.")])
def test_when_every_model_fails_every_lever_is_kept_and_says_so(endpoint, caplog, fault):
    endpoint.default = fault
    received = []
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers(), on_fallback=received.append)

    assert [(each["event"], each["lever_id"]) for each in received] == [
        ("classification_fallback", f"L{n}") for n in range(4)
    ]
    assert (step.llm_call_succeeded, step.calls_succeeded, step.result.status) == (False, 0, "failed")
    assert [lever.classification for lever in step.deduplicated_levers] == ["secondary"] * 4
    assert all("unresolved" in row.justification for row in step.response)
    assert len(events(caplog, "classification_fallback")) == 4
    assert len(step.metadata) == sum("response_format" in request.body for request in endpoint.requests)
    assert all(call["error"] for call in step.metadata)
    assert step.user_prompt == endpoint.requests[0].prompt


def test_an_exhausted_executor_is_not_run_again(endpoint):
    endpoint.default = error(503)
    DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers())
    assert len(endpoint.requests) == 1


def test_an_unresolved_lever_is_secondary_whatever_its_priority(endpoint, caplog):
    endpoint.default = judging({"Repair": "unsure"})
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers())

    assert (step.response[0].classification, step.result.status) == ("secondary", "degraded")
    (event,) = events(caplog, "classification_fallback")
    assert "L0" in event.message


def test_a_failed_second_pass_keeps_the_merges(endpoint):
    merging = judging({"Mend": ("duplicate", "Repair")})
    endpoint.default = lambda request: error(500) if is_pass_2(request.prompt) else merging(request)
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers([*DISTINCT[:2], "Mend the harbour wall"]))

    assert [row.classification for row in step.response] == ["secondary", "secondary", "remove"]
    assert "priority is unresolved" in step.response[0].justification
    assert step.calls_succeeded == len(step.metadata) - 1


def test_a_prompt_that_overflows_is_split(endpoint):
    overflow = error(400, "This model has a maximum context length of 4096 tokens.")
    endpoint.default = lambda request: overflow if len(shown(request.prompt)) > 5 else answer(request)
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers(DISTINCT[:7]))
    assert step.result.status == "ok"


@pytest.mark.parametrize("stop_at", [1, 2])
@pytest.mark.parametrize("kind", [PipelineStopRequested, type("Sub", (PipelineStopRequested,), {}), KeyboardInterrupt])
def test_a_stop_reaches_the_caller_untouched_and_ends_the_calls(endpoint, kind, stop_at):
    executor = Executor(endpoint, stop=kind("stop"), stop_at=stop_at)
    with pytest.raises(kind) as raised:
        DeduplicateLevers.execute(executor, CONTEXT, levers(DISTINCT), batch_size=4)
    assert raised.value is executor.stop
    assert raised.value.__context__ is None
    assert len(executor.threads) == stop_at


async def test_the_executor_stays_on_the_callers_thread_even_under_a_running_loop(endpoint, monkeypatch):
    monkeypatch.setenv("TWOPASS_CONCURRENCY", "8")
    monkeypatch.setenv("TWOPASS_TIMEOUT", "0.000001")
    executor = Executor(endpoint)
    step = DeduplicateLevers.execute(executor, CONTEXT, levers(DISTINCT), batch_size=4)

    assert step.calls_succeeded == len(executor.threads) > 3
    assert set(executor.threads) == {threading.current_thread()}


@pytest.mark.parametrize(("count", "kept", "warnings"), [(10, 4, 1), (10, 5, 0), (6, 2, 0)])
def test_few_survivors_warn_only_in_a_long_list(endpoint, caplog, count, kept, warnings):
    texts = [DISTINCT[number % kept] for number in range(count)]
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers(texts))
    assert len(step.deduplicated_levers) == kept
    assert len(events(caplog, "few_levers_survive")) == warnings


@needs_shared
@pytest.mark.parametrize("name", ["levers15-silo", "levers18-gta-game"])
def test_real_levers_with_a_model_that_knows_the_labels(endpoint, name):
    folder = SHARED / "lists" / name
    given = json.loads((folder / "items.json").read_text())
    groups = json.loads((folder / "labels.json").read_text())["groups"]
    home = {item: group[0] for group in groups for item in group}
    home_of = {lever["consequences"].strip(): home.get(lever["lever_id"], lever["lever_id"]) for lever in given}

    def by_labels(prompt):
        first = {}
        into = {n: first.setdefault(home_of[item["consequences"]], n) for n, item in reversed(shown(prompt).items())}
        return json.dumps(
            [{"item": n, "verdict": "keep" if n == to else "duplicate", "into": to} for n, to in into.items()]
        )

    endpoint.default = lambda request: answer(request, agreeable if is_pass_2(request.prompt) else by_labels)
    step = DeduplicateLevers.execute(Executor(endpoint), (folder / "context.txt").read_text(), given)

    assert [row.lever_id for row in step.response] == [lever["lever_id"] for lever in given]
    homes = [home.get(lever.lever_id, lever.lever_id) for lever in step.deduplicated_levers]
    assert sorted(homes) == sorted(set(home_of.values()))


@pytest.mark.parametrize("client", ["openai_like", "lm_studio", "ollama"])
def test_each_client_sends_the_schema_and_reports_its_usage(endpoint, client):
    executor, provider = Executor(endpoint), OLLAMA if client == "ollama" else OPENAI
    if client == "ollama":
        executor.llms = [Ollama("fake", base_url=endpoint.url, context_window=8000)]
        endpoint.default = lambda request: OLLAMA.reply(agreeable(request.prompt), "stop")
    elif client == "lm_studio":
        executor.llms = [LMStudio(model_name="fake", base_url=endpoint.url)]
    step = TriageLevers.execute(executor, CONTEXT, levers())
    assert [next(iter(provider.schema_in(each.body)["properties"])) for each in endpoint.requests] == [
        "groups",
        "primary",
    ]
    assert [(call["finish_reason"], call["output_tokens"]) for call in step.metadata] == [("stop", 7)] * 2
    assert all(call["input_tokens"] for call in step.metadata)


def test_a_model_that_refuses_a_schema_is_sent_one_once(endpoint):
    endpoint.default = lambda request: error(400) if "response_format" in request.body else answer(request)
    step = DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers())
    assert (step.result.status, len(endpoint.requests)) == ("ok", 3)


def test_a_warning_when_nearly_all_survive(endpoint, caplog):
    DeduplicateLevers.execute(Executor(endpoint), CONTEXT, levers(DISTINCT))
    assert len(events(caplog, "many_levers_survive")) == 1
