import subprocess
import sys
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from pydantic import BaseModel

from tests.support.data import DISTINCT, lettered
from tests.support.promises import fates, kinds
from tests.support.scripted import Scripted, says
from twopass import InputError, Result, Settings, adeduplicate, build_graph, deduplicate

TEXTS = ["Hire a night nurse", "Repair the harbour wall", "hire a night nurse!"]


@dataclass
class Lever:
    lever_id: int
    name: str


class Idea(BaseModel):
    id: str
    title: str


@pytest.mark.parametrize(
    ("items", "ids"),
    [
        (TEXTS, "012"),
        (lettered(TEXTS), "abc"),
        ([Lever(7 + n, text) for n, text in enumerate(TEXTS)], "789"),
        ([Idea(id=name, title=text) for name, text in zip("xyz", TEXTS, strict=True)], "xyz"),
        ([{"plan_id": "p", "user_id": n, "text": text, "votes": str(n)} for n, text in enumerate(TEXTS)], "012"),
    ],
)
def test_survivors_are_the_callers_own_objects(items, ids):
    for result in (deduplicate(iter(items)), build_graph().invoke({"items": items})["result"]):
        assert list(fates(result).items()) == [(ids[0], "keep"), (ids[1], "keep"), (ids[2], ids[0])]
        assert [id(item) for item in result.survivors] == [id(item) for item in items[:2]]
        assert Result.model_validate_json(result.model_dump_json()).decisions == result.decisions


def nested(depth):
    return {"text": nested(depth - 1) if depth else "deep"}


@pytest.mark.parametrize(
    ("items", "arguments", "message"),
    [
        ("one string", {}, "must be a list, not str"),
        ({"a": "b"}, {}, "must be a list, not dict"),
        (["a", None], {}, "position 1 is null"),
        (["a", " \n"], {}, "position 1 .* has no text"),
        ([{"id": 1, "text": "a"}, {"id": "1", "text": "b"}], {}, "position 1 repeats the ID '1'"),
        ([{"id": 1, "text": "a"}, {"text": "b"}], {}, "position 1 has no 'id'"),
        (lettered(TEXTS), {"id_field": "key"}, "no item has the ID field 'key'"),
        (lettered(TEXTS), {"text_fields": ["body"]}, "no item has the text field 'body'"),
        (["a", "\ud800"], {}, "position 1"),
        (["a", "x" * 1_000_001], {}, "position 1 is longer than the limit"),
        ([nested(40)], {}, "nested deeper"),
        ([nested(500)], {}, "nested deeper"),
        (["a"] * 1_000_001, {}, "the limit is 1,000,000"),
        (TEXTS, {"context": 3}, "context must be a string"),
        (TEXTS, {"decisions": [{"lever": 1}]}, "no row of the decisions has an 'id'"),
        (TEXTS, {"pinned": ["9"]}, "pinned names '9'"),
        (lettered(TEXTS), {"against": lettered(TEXTS)}, "'a' is both in the items and in the accepted set"),
        (TEXTS, {"corrections": {"must_merge": [(0, 1)], "keep_apart": [(1, 0)]}}, "must merge"),
        (TEXTS, {"band": (0.9, 0.1)}, "setting band"),
        (TEXTS, {"batchsize": 9}, "setting batchsize"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_before_any_call(items, arguments, message):
    chat = Scripted()
    with pytest.raises(InputError, match=message) as raised:
        deduplicate(items, model=chat, **arguments)
    assert ("\n" in str(raised.value), chat.prompts) == (False, [])


@pytest.mark.parametrize("items", [[], ["Alone"], ["Twice", "Twice"]])
def test_nothing_to_compare_needs_no_call(items):
    result = deduplicate(items, model=Scripted())
    assert (result.status, result.survivors, result.calls) == ("ok", items[:1], [])


def test_settings_come_from_the_environment_and_yield_to_arguments(monkeypatch):
    monkeypatch.setenv("TWOPASS_BAND", "0.1,0.2")
    monkeypatch.setenv("TWOPASS_TEXT_FIELDS", "a,b")
    settings = Settings.of(Settings(batch_size=9), text_fields=["c"])
    assert (settings.band, settings.batch_size, settings.text_fields, Settings().text_fields) == (
        (0.1, 0.2),
        9,
        ("c",),
        ("a", "b"),
    )


def test_a_setting_that_only_a_model_heeds_is_not_silently_ignored():
    with pytest.raises(InputError, match="base_url needs a model"):
        deduplicate(TEXTS, base_url="http://127.0.0.1:9/v1")


async def test_every_way_to_run_agrees():
    graph, expected = build_graph(), deduplicate(TEXTS).decisions  # blocking, inside a running loop
    assert (await adeduplicate(TEXTS)).decisions == expected
    assert (await graph.ainvoke({"items": TEXTS}))["result"].decisions == expected
    updates = list(graph.stream({"items": TEXTS}))
    assert updates[-1]["finalize"]["result"].decisions == expected
    assert {"prepare", "resolve_overlaps", "validate_survivors", "prioritize"} <= {n for u in updates for n in u}


def test_as_a_subgraph():
    class Pipeline(TypedDict):
        items: list
        context: str
        result: Result

    parent = StateGraph(Pipeline).add_sequence(
        [("brainstorm", lambda _: {"items": DISTINCT}), ("dedup", build_graph(model=Scripted()))]
    )
    state = parent.set_entry_point("brainstorm").compile().invoke({"context": "A plan"})
    assert (state["result"].status, state["result"].context, state["items"]) == ("ok", "A plan", DISTINCT)


def test_a_thread_can_be_used_again_for_another_list(caplog):
    graph, config = build_graph(model=Scripted(), checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke({"items": DISTINCT, "context": "Old", "decisions": [{"id": "0", "decision": "remove"}]}, config)
    result = graph.invoke({"items": DISTINCT[:2]}, config)["result"]
    assert (result.survivors, result.context, len(result.calls), result.findings) == (DISTINCT[:2], "", 2, [])
    assert graph.get_state(config).values["result"] == result
    assert not caplog.records


def test_the_first_of_a_group_can_be_made_to_survive():
    chat = Scripted(says({"Repair": ("duplicate", "Train")}))
    result = deduplicate(DISTINCT[:2], model=chat, survivor="first", similarity_checks=False)
    assert (fates(result), result.findings, result.decisions[0].priority) == ({"0": "keep", "1": "0"}, [], "primary")


def test_a_narrow_first_item_does_not_replace_the_broad_one():
    chat = Scripted(says({"Repair": ("subset", "Train"), "Digitise": ("subset", "Train")}))
    result = deduplicate([*DISTINCT[:3], DISTINCT[0]], model=chat, survivor="first", similarity_checks=False)
    assert fates(result) == {"0": "keep", "1": "keep", "2": "1", "3": "0"}


def test_nor_does_it_with_the_local_judge(standard):
    narrow, broad = "Plant oak trees along the high street", "Plant trees along the street"
    assert deduplicate([narrow, broad], survivor="first").survivors == [narrow, broad]
    assert deduplicate([broad, narrow], survivor="first").survivors == [broad]


def test_nor_does_it_where_the_later_item_joins_something_on(effort):
    items = ["Offer free bus travel to students", "Offer free bus travel to students and pensioners"]
    assert deduplicate(items, survivor="first").survivors == items


@pytest.mark.parametrize(("reason", "survivor"), [("duplicate", "1"), ("subset", "0")])
def test_a_preferred_item_survives_only_among_equals(reason, survivor):
    chat = Scripted(says({"Train": (reason, "Repair")}))
    assert list(deduplicate(DISTINCT[:2], model=chat, prefer=["1"], similarity_checks=False).groups()) == [survivor]


def test_a_pinned_item_survives_and_references_follow():
    result = deduplicate(TEXTS, pinned=["2"])
    assert (result.redirects(), result.rewrite(["0", "2", "elsewhere"])) == ({"0": "2"}, ["2", "elsewhere"])


def test_corrections_by_position_follow_their_text():
    corrections = {"keep_apart": [("7", "8"), ("8", "9")], "texts": {"7": TEXTS[0], "8": TEXTS[2], "9": "Gone"}}
    result = deduplicate(TEXTS, corrections=corrections)
    assert (result.survivors, result.status, kinds(result, "note")) == (
        TEXTS,
        "ok",
        {"stale_correction"},
    )


def test_importing_and_running_is_silent_and_leaves_logging_alone():
    code = (
        "import logging, structlog, twopass; twopass.deduplicate(['a b', 'c d']);"
        "assert not logging.root.handlers and not structlog.is_configured()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_langsmith_variables_alone_do_not_trace():
    from langsmith import tracing_context
    from langsmith.utils import tracing_is_enabled

    seen = []
    chat = Scripted(then=lambda _: seen.append(tracing_is_enabled()) or "")
    with tracing_context(enabled=True):
        deduplicate(TEXTS, model=chat)
    assert set(seen) == {False}


@pytest.mark.parametrize("value", ["5E-01", "2026-03-01T09:30:00Z", "3/1/2026 9:30 AM", "n/a", "TRUE", "12"])
def test_a_column_of_numbers_or_dates_is_not_compared(value):
    items = [{"idea": DISTINCT[0], "extra": value}, {"idea": DISTINCT[1], "extra": "7"}]
    assert deduplicate(items).fields.text == ["idea"]


def test_a_number_is_compared_when_its_field_is_named():
    doses = [{"drug": "Aspirin", "mg": 50}, {"drug": "Aspirin", "mg": 500}, {"drug": "Aspirin", "mg": 50.0}]
    assert deduplicate(doses, text_fields=["drug", "mg"]).redirects() == {"2": "0"}


def test_the_same_text_in_another_field_is_no_exact_copy():
    assert not deduplicate([{"allow": "dogs"}, {"forbid": "dogs"}], model=Scripted()).redirects()


@pytest.mark.parametrize("priority", ["primary", "secondary"])
def test_a_priority_set_on_a_copy_goes_to_its_survivor(priority):
    result = deduplicate([*TEXTS[:2], TEXTS[0]], corrections={"priorities": {"2": priority}})
    assert (result.decisions[0].priority, result.decisions[0].priority_source) == (priority, "person")


async def test_many_runs_at_once_each_return_their_own_objects():
    graph = build_graph(model=Scripted(), prioritize=False, similarity_checks=False)
    levers = [[Lever(1, TEXTS[0]), Lever(2, TEXTS[1])] for _ in range(70)]
    outputs = await graph.abatch([{"items": items} for items in levers])
    assert all(output["result"].survivors[0] is items[0] for output, items in zip(outputs, levers, strict=True))
