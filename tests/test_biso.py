import asyncio
import json
import logging
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import structlog

from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.scripted import agreeable, by_key, is_pass_2, says, shown
from twopass import RunError, deduplicate
from twopass.compat.biso import deduplicate_hypotheses, duplicate_groups, find_duplicate_groups


@dataclass
class Hypothesis:
    description: str
    observable: str | None = ""
    source_domain: str = "thermodynamics"
    id: str = "not-unique"


class Router:
    def __init__(self, reply=agreeable):
        self.reply = reply
        self.calls = []

    async def complete(self, task, messages):
        self.calls.append(SimpleNamespace(task=task, messages=messages, loop=asyncio.get_running_loop()))
        content = self.reply(messages[-1]["content"])
        return SimpleNamespace(content=content, finish_reason="stop", prompt_tokens=10, completion_tokens=5)


def chinese():
    return [
        Hypothesis("成交量突然放大后，价格波动率会在三天内上升", "成交量与未来波动率的相关系数"),
        Hypothesis("新用户首周收到的通知越多，留存率越低", "首周通知数量与留存率", "ecology"),
        Hypothesis("成交量突然放大之后，价格波动率会在三天内上升。", "成交量与未来波动率的相关系数", "seismology"),
        Hypothesis("排队时间过长会让顾客放弃购买", "平均等待时长与弃单比例", "queueing"),
    ]


def positions(kept, given):
    return [next(n for n, hypothesis in enumerate(given) if hypothesis is each) for each in kept]


@pytest.mark.parametrize(("verdict", "kept"), [("duplicate", [0, 1, 3]), ("subset", [0, 1, 2, 3])])
async def test_the_first_of_a_group_survives_and_so_does_a_broader_one(verdict, kept, capsys):
    given = chinese()
    router = Router(says({"成交量突然放大后": (verdict, "成交量突然放大之后")}))
    assert positions(await deduplicate_hypotheses(given, router=router), given) == kept
    assert (len(given), "biso_dedup_complete" in capsys.readouterr().out) == (4, True)


async def test_the_router_is_called_as_its_host_calls_it(monkeypatch):
    monkeypatch.setenv("TWOPASS_MODEL", "another-model")
    router = Router()
    await deduplicate_hypotheses(chinese(), router=router)

    call = router.calls[0]
    assert (call.task, call.loop) == ("knowledge_extraction", asyncio.get_running_loop())
    assert [set(message) for message in call.messages] == [{"role", "content"}] * 2
    system, user = (message["content"] for message in call.messages)
    assert "source domain" in system
    assert shown(user)[2] == {"description": chinese()[1].description, "observable": chinese()[1].observable}
    assert not any(is_pass_2(call.messages[-1]["content"]) for call in router.calls)


async def test_chinese_without_a_router():
    given = chinese()
    assert positions(await deduplicate_hypotheses(given), given) == [0, 1, 3]


async def test_a_named_model_is_told_the_criteria_too(endpoint):
    await deduplicate_hypotheses(chinese(), model="fake", base_url=endpoint.url)
    assert "source domain" in endpoint.requests[0].body["messages"][0]["content"]


@pytest.mark.parametrize(("given", "enabled"), [([], True), (chinese()[:1], True), (chinese(), False)])
async def test_no_call_when_there_is_nothing_to_do(given, enabled):
    router = Router()
    assert await deduplicate_hypotheses(given, router=router, enabled=enabled) is given
    assert not router.calls


@pytest.mark.parametrize(
    "reply", [lambda _: 1 / 0, lambda _: "抱歉", lambda _: None, says({"新用户": "unsure"}), says({"排队": None})]
)
async def test_any_failure_gives_a_warning_and_the_original_list(reply, caplog):
    given = [*chinese(), chinese()[0]]
    assert await deduplicate_hypotheses(given, router=Router(reply)) is given
    assert [record.levelno for record in caplog.records if "biso_dedup" in record.message] == [logging.WARNING]


async def test_objects_of_the_wrong_kind_are_a_failure_too(caplog):
    given = [object(), object()]
    assert await deduplicate_hypotheses(given) is given
    assert "description" in caplog.text


async def test_cancelling_is_not_swallowed():
    class Hanging:
        async def complete(self, task, messages):
            running.cancel()
            await asyncio.Event().wait()

    running = asyncio.create_task(deduplicate_hypotheses(chinese(), router=Hanging()))
    with pytest.raises(asyncio.CancelledError):
        await running


async def test_the_counts_go_to_the_hosts_structlog():
    with structlog.testing.capture_logs() as logs:
        await deduplicate_hypotheses(chinese())
    structlog.reset_defaults()
    counts = {"original_count": 4, "deduplicated_count": 3, "removed_count": 1}
    assert {"event": "biso_dedup_complete", "log_level": "info", **counts} in logs


async def test_groups_are_positions_and_blank_hypotheses_join_none():
    given = [Hypothesis(" ", None), *chinese(), Hypothesis(""), vars(chinese()[3])]
    assert await find_duplicate_groups(given) == {"duplicate_groups": [[1, 3], [4, 6]]}


async def test_asking_for_groups_raises_on_failure():
    with pytest.raises(RunError):
        await find_duplicate_groups(chinese(), Router(lambda _: "no"))


def test_any_result_has_the_common_shape():
    result = deduplicate([DISTINCT[1], DISTINCT[0], DISTINCT[0], DISTINCT[2], DISTINCT[1]], against=[DISTINCT[2]])
    assert duplicate_groups(result) == {"duplicate_groups": [[0, 4], [1, 2]]}


async def test_a_long_list_goes_in_batches_and_then_across_them():
    # One group is larger than a batch, so no single call can settle it.
    given = [Hypothesis(DISTINCT[0 if n < 70 else n % 10], f"measure {n}") for n in range(130)]
    router = Router(by_key(lambda item: item["description"]))
    kept = await deduplicate_hypotheses(given, router=router, batch_size=60)

    assert positions(kept, given) == [0, *range(71, 80)]
    assert max(len(shown(call.messages[-1]["content"])) for call in router.calls) <= 60


@needs_shared
async def test_a_real_pool_with_a_router_that_knows_the_labels():
    folder = SHARED / "lists" / "pool-silo"
    levers = json.loads((folder / "items.json").read_text())
    home = {item: group[0] for group in json.loads((folder / "labels.json").read_text())["groups"] for item in group}
    given = [Hypothesis(lever["name"], lever["consequences"].strip()) for lever in levers]
    homes = [home.get(lever["lever_id"], lever["lever_id"]) for lever in levers]
    home_of = {hypothesis.observable: each for hypothesis, each in zip(given, homes, strict=True)}

    kept = await deduplicate_hypotheses(given, router=Router(by_key(lambda item: home_of[item["observable"]])))
    firsts = {homes.index(each) for each in homes}
    assert firsts <= set(positions(kept, given))
    assert len(given) - len(kept) >= 0.9 * (len(given) - len(firsts))  # similarity decides who meets across batches
