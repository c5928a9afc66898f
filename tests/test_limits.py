"""Endpoints that take only so much: of a prompt, of a minute, of one kind of item."""

import json
import random
import sys
import threading

import pytest
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

from tests.support.data import DISTINCT
from tests.support.lists import WORDS, homes, invented
from tests.support.promises import kinds
from tests.support.scripted import Scripted, agreeable
from tests.support.server import Response, answer, completion, error
from tests.support.services import running
from twopass import deduplicate
from twopass.chat import ChatError, Reply, retries
from twopass.chat.tokens import prompt_tokens
from twopass.evaluation.simulated import SimulatedChat

CASE = invented(60)
CONTEXT = "A long plan. " * 900
TOO_LONG = ChatError("too_long", "no")


class Cramped(SimulatedChat):
    def __init__(self, limit=None, false_alarms=()):
        super().__init__(CASE)
        self.limit, self.false_alarms, self.requests = limit, false_alarms, 0

    async def complete(self, request):
        self.requests += 1
        if self.requests in self.false_alarms or (self.limit and prompt_tokens(request) > self.limit):
            raise TOO_LONG
        return await super().complete(request)


def requests_of(chat, **settings):
    result = deduplicate(**CASE.inputs | {"context": CONTEXT}, model=chat, cross_rounds=1, **settings)
    assert (result.status, homes(result)) == ("ok", list(range(60)))
    return chat.requests


def test_the_limit_is_learned_once():
    by_hand = requests_of(Cramped(3_750), batch_size=10)
    assert requests_of(Cramped(3_750)) <= by_hand + 12


@pytest.mark.parametrize("false_alarms", [[1], [3], [2, 15]])
def test_a_false_overflow_costs_a_few_requests(false_alarms):
    undisturbed = requests_of(Cramped(), batch_size=10)
    assert requests_of(Cramped(None, false_alarms), batch_size=10) <= undisturbed + 3 * len(false_alarms)


def test_a_kill_during_a_split_repeats_no_answered_call(endpoint, tmp_path, cli):
    (tmp_path / "items.json").write_text(json.dumps(DISTINCT))
    command = ["dedup", tmp_path / "items.json", "--model=fake", f"--base-url={endpoint.url}", "--concurrency=1"]
    command += ["--checkpoint", tmp_path / "run.sqlite"]
    endpoint.queue = [error(400, code="context_length_exceeded"), answer, lambda _: endpoint.closing.wait() and None]

    def is_half_done():
        with SqliteSaver.from_conn_string(str(tmp_path / "run.sqlite")) as saver:
            latest = len(endpoint.requests) == 3 and saver.get_tuple({"configurable": {"thread_id": "twopass"}})
        return latest and any(channel == "verdicts" for _, channel, _ in latest.pending_writes)

    with running([sys.executable, "-m", "twopass", *command], tmp_path / "log", until=is_half_done):
        pass
    assert cli(*command)[0] == 0
    prompts = [request.prompt for request in endpoint.requests]
    assert [prompts.count(prompt) for prompt in prompts[:3]] == [1, 1, 2]


@pytest.mark.parametrize("fault", ["Sorry.", ChatError("rejected", "no"), Reply("", refusal="No.")])
def test_a_failed_run_is_tried_again_from_its_checkpoint(tmp_path, fault):
    with SqliteSaver.from_conn_string(str(tmp_path / "run.sqlite")) as saver:
        run = {"checkpointer": saver, "repair_rounds": 0, "prioritize": False}
        assert deduplicate(DISTINCT, model=Scripted(then=fault), **run).status == "failed"
        assert deduplicate(DISTINCT, model=Scripted(), **run).status == "ok"
        assert deduplicate(DISTINCT, model=Scripted(then=fault), **run).status == "ok"


def test_refused_batches_do_not_stop_the_others():
    def prudish(prompt):
        return Reply("", refusal="No.") if "poison" in prompt else agreeable(prompt)

    chat = Scripted(then=prudish)
    items = [f"{word} {'poison' if n < 16 else 'cake'}" for n, word in enumerate(WORDS[::701][:32])]
    result = deduplicate(items, model=chat, batch_size=4, concurrency=1)
    assert (result.status, kinds(result, "open")) == ("degraded", {"refused", "missing_priority"})
    assert len(set(chat.prompts)) == len(chat.prompts)
    assert all(bool(d.priority) == ("cake" in item) for item, d in zip(items, result.decisions, strict=True))


@pytest.mark.parametrize("attempts", [2, 4])
def test_a_rate_limit_that_names_no_time_is_waited_out_visibly(endpoint, waits, caplog, attempts):
    endpoint.default = lambda request: answer(request) if sum(waits) > 60 else error(429)
    result = deduplicate(DISTINCT[:3], model="fake", base_url=endpoint.url, attempts=attempts, timeout=5)
    assert (result.status, sum(waits)) == ("ok", pytest.approx(retries.WINDOW))
    assert caplog.text.count("the rate limit is reached") == attempts - 1


@pytest.mark.parametrize("hang", ["retry_after", "rate", "reply"])
def test_ctrl_c_ends_any_wait(endpoint, hang):
    """Each wait would last for minutes, and is cut short by the progress of the one batch that is answered."""
    released = threading.Event()

    def after_the_other_waits(request):
        released.wait(5 * (hang != "rate"))
        return answer(request)

    def stuck(_):
        released.set()
        return error(429, headers={"Retry-After": "290"}) if hang == "retry_after" else endpoint.closing.wait() and None

    def press_ctrl_c(_):
        raise KeyboardInterrupt

    endpoint.queue, endpoint.default = [after_the_other_waits], stuck
    settings = {"batch_size": 5, "requests_per_minute": 0.2 if hang == "rate" else None, "on_progress": press_ctrl_c}
    interrupted = threading.Event()

    def until_interrupted():
        try:
            deduplicate(DISTINCT, model="fake", base_url=endpoint.url, **settings)
        except KeyboardInterrupt:
            interrupted.set()

    threading.Thread(target=until_interrupted, daemon=True).start()
    assert interrupted.wait(60)


@pytest.mark.parametrize("is_named", [True, False])
def test_requests_that_timed_out_do_not_pile_up(endpoint, waits, is_named):
    endpoint.default = Response(completion(" " * 500).body, drip=0.01)
    own = ChatOpenAI(model="fake", base_url=endpoint.url, api_key="none", max_retries=0)
    model = {"model": "fake", "base_url": endpoint.url} if is_named else {"model": own}
    result = deduplicate(DISTINCT, **model, timeout=0.3, batch_size=5, concurrency=2)
    assert (result.status, len(result.calls) >= 5) == ("failed", True)
    assert endpoint.most_open <= (4 if is_named else 2)  # the endpoint notices a hang-up only when it next writes


@pytest.mark.parametrize("pattern", ["https://example.org/{}/{}/{}?a=b", "org.{}.{}.{}.a.b.c"])
def test_urls_and_dotted_names_are_not_taken_for_a_shortened_prompt(endpoint, pattern):
    from llama_index.core.utils import get_tokenizer

    def counted(request):
        tokens = sum(len(get_tokenizer()(message["content"])) for message in request.body["messages"])
        return completion(agreeable(request.prompt), prompt_tokens=tokens)

    chance, words = random.Random(0), ["user", "admin", "api", "data", "core", "test", "file", "list"]
    endpoint.default = counted
    items = [pattern.format(*chance.sample(words, 3)) for _ in range(60)]
    result = deduplicate(items, model="fake", base_url=endpoint.url, similarity_checks=False)
    assert (result.status, [call.error for call in result.calls if call.error]) == ("ok", [])


def test_batches_that_overflow_together_are_grouped_anew():
    result = deduplicate(**CASE.inputs, model=Cramped(700), prioritize=False)
    assert (result.status, homes(result)) == ("ok", list(range(60)))


def test_a_cascade_that_overflows_still_shows_the_accepted_items():
    items = CASE.inputs["items"]
    result = deduplicate(items[60:], against=items[:60], model=Cramped(700), cascade=True, prioritize=False)
    assert result.survivors == []


def test_a_small_budget_gets_further_with_each_try():
    with SqliteSaver.from_conn_string(":memory:") as saver:
        tries = (
            deduplicate(**CASE.inputs, model=Cramped(700), prioritize=False, max_calls=4, checkpointer=saver)
            for _ in range(12)
        )
        assert any(result.status == "ok" for result in tries)
