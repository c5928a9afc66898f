"""The baselines, the strategies and the runner."""

import asyncio
import json

import pytest

from tests.support.scripted import Scripted, agreeable, is_pass_2, says
from tests.support.suites import ITEMS, town
from twopass.chat import ChatError
from twopass.evaluation.report import summarise
from twopass.evaluation.runner import PlannedTrial, plan_grid, run_trials
from twopass.evaluation.systems import SYSTEMS, System, system_named
from twopass.evaluation.trials import SystemOutput
from twopass.models.settings import Settings


async def output_of(system, chat, case=None, **settings):
    plan = PlannedTrial(system_named(system), case or town(), "scripted", chat)
    return (await run_trials([plan], Settings(**settings)))[0].output


def classified(**justifications):
    """Removes the items that have a justification."""
    rows = [
        {"id": item, "classification": "remove" if why else "primary", "justification": why}
        for item, why in justifications.items()
    ]
    return json.dumps({"decisions": rows})


async def test_every_system_gets_full_marks_from_a_judge_that_knows_the_labels_in_any_order():
    cases, settings = [town()], Settings(max_item_chars=50)
    plans = list(plan_grid(list(SYSTEMS.values()), ["simulated"], cases, 3, settings))
    report = summarise(await run_trials(plans, settings), cases)
    found = {s.name: (s.evidence, s.failed, s.scores["f1"].value, s.scores["stability"].value) for s in report.systems}
    assert found == {f"{name} / simulated": ("simulated", 0, 1, 1) for name in SYSTEMS}


@pytest.mark.parametrize("system", ["twopass", "single-call", "groups", "per-item"])
@pytest.mark.parametrize("reply", ["I would rather not.", ChatError("fatal", "no key")])
async def test_no_usable_answer_is_a_failed_run(system, reply):
    output = await output_of(system, Scripted(then=reply))
    assert output.status == "failed"
    assert output.error


@pytest.mark.parametrize(
    ("system", "replies", "then", "settings"),
    [
        ("twopass", [], agreeable, {"max_calls": 0}),
        ("twopass", [], lambda prompt: agreeable(prompt) if is_pass_2(prompt) else "No.", {}),
        ("twopass", [says({"Night bus": None})], ChatError("fatal", "no credit"), {}),
        ("per-item", ['{"classification":"primary"}'], ChatError("fatal", "no credit"), {}),
        ("single-call", [classified(x="", y="")], agreeable, {}),
    ],
)
async def test_a_run_that_kept_its_items_for_want_of_an_answer_failed(system, replies, then, settings):
    assert (await output_of(system, Scripted(*replies, then=then), **settings)).status == "failed"


async def test_a_baseline_that_leaves_items_out_is_degraded():
    output = await output_of("single-call", Scripted(classified(a="", b="")))
    assert (output.status, len(output.rows)) == ("degraded", 2)


@pytest.mark.parametrize(
    ("why", "into"),
    [
        ("Covered by id-b's plan, unlike id-a.", "id-b"),
        ("The **night bus service** covers it.", "id-b"),
        ("id-c repeats Night bus.", "id-a"),
        ("与id-b重复", "id-b"),
        ("See id-bb, which is not in the list.", None),
    ],
)
async def test_the_single_call_is_credited_with_the_item_that_it_names(why, into):
    items = [{**item, "id": f"id-{item['id']}"} for item in ITEMS]
    case = town(items=items, groups=[], narrow_into_broad=[], primary=[], secondary=[])
    (row,) = (await output_of("single-call", Scripted(classified(**{"id-c": why})), case)).rows
    assert (row.decision, row.absorbed_into) == ("absorb" if into else "remove", into)


async def test_groups_keep_their_first_member():
    output = await output_of("groups", Scripted('{"duplicate_groups": [["4", 2, 99], []]}'))
    assert {row.id: row.absorbed_into for row in output.rows} == {"a": None, "b": None, "c": None, "d": "b"}


async def test_per_item_shows_the_decisions_so_far():
    chat = Scripted('{"classification":"absorb","absorbed_into":"b"}', then='{"classification":"primary"}')
    assert len((await output_of("per-item", chat)).calls) == 4
    assert chat.prompts[2].endswith('{"a":"absorbed into b","b":"primary"}\n\nClassify: "c"')


async def test_semhash_merges_by_its_threshold():
    pytest.importorskip("semhash")
    strict, loose = [await output_of(name, None) for name in ("semhash:0.99", "semhash:0.6")]
    assert [row for row in strict.rows if row.absorbed_into] == []
    assert [{row.id, row.absorbed_into} for row in loose.rows if row.absorbed_into] == [{"a", "b"}]


async def test_runs_overlap_share_their_orders_and_survive_a_crash():
    orders, together = {}, asyncio.Barrier(3)

    def system(name):
        async def run(case, chat, settings):
            orders.setdefault(name, []).append("".join(case.ids))
            await together.wait()
            return SystemOutput() if name == "sound" else 1 / 0

        return System(name, run, "never")

    plans = list(plan_grid([system("crashes"), system("sound")], ["local"], [town()], 3, Settings()))
    trials = await asyncio.wait_for(run_trials(plans, Settings(), jobs=3), 60)
    assert [trial.output.status for trial in trials] == ["failed"] * 3 + ["ok"] * 3
    assert orders["crashes"] == orders["sound"]
    assert orders["sound"][0] == "abcd" != orders["sound"][1]


async def test_the_rate_limit_holds_between_runs_of_one_call(monkeypatch):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr("twopass.evaluation.runner.asyncio.sleep", note)
    plans = [PlannedTrial(SYSTEMS["groups"], town(), "m", Scripted('{"duplicate_groups":[]}')) for _ in range(5)]
    await run_trials(plans, Settings(requests_per_minute=6), jobs=2)
    assert waits == [20] * 3
