"""Code and commands that were written for release 0.1.0 still run. Later releases may add to what it offered."""

import json
import pkgutil
import tomllib

import pytest

from tests.fixtures.release import RELEASE, read
from tests.support.data import DISTINCT, ROOT, lettered
from tests.support.promises import fates, kinds
from tests.support.scripted import agreeable, is_pass_2, says
from tests.support.surface import describe, describe_commands, losses, new_demands
from twopass import Settings, adeduplicate, build_graph, cli, deduplicate
from twopass.chat import Abort, ChatError, Reply
from twopass.judges.local import LocalJudge
from twopass.models.cards import Card, heading_of, text_of
from twopass.models.questions import Answer, Question
from twopass.models.verdicts import Rank, absorb, keep
from twopass.similarity.likeness import Likeness

API = read(RELEASE / "api.json")
WIDENED = ("encoding/default was 'utf-8' and is None", "/--against/multiple was False")
"""With no encoding named, UTF-8 is read as before, and so are others. A second --against adds to the first."""


def breaks(old, new):
    return [each for each in losses(old, new) + new_demands(old, new) if not any(map(each.__contains__, WIDENED))]


@pytest.mark.parametrize("name", API["names"])
def test_a_public_name_imports_and_is_called_as_before(name):
    assert breaks(API["names"][name], describe(pkgutil.resolve_name(name))) == []


@pytest.mark.parametrize("command", API["commands"])
def test_a_command_keeps_its_arguments_and_flags(command):
    assert breaks(API["commands"][command], describe_commands(cli.twopass)[command]) == []


def test_the_comparison_allows_additions_and_nothing_else():
    old = describe(lambda a, b=1: None)
    assert breaks(old, describe(lambda a, b=1, c=2, *, d=3: None)) == []
    assert breaks(old, describe(lambda a: None)) == ["/parameters/b is gone"]
    assert breaks(old, describe(lambda a, b=2: None)) == ["/parameters/b/default was 1 and is 2"]
    assert breaks(old, describe(lambda a, c=2, b=1: None)) == ["/parameters/b/position was 1 and is 2"]
    assert breaks(old, describe(lambda a, b=1, *, c: None)) == ["/parameters/c is new and required"]


VARIABLES = {
    "text_fields": ("title,text", ["title", "text"]),
    "band": ("0.2,0.9", [0.2, 0.9]),
    **dict.fromkeys(("id_field", "criteria", "model", "reasoning_effort", "embedding_model"), ("word", "word")),
    **dict.fromkeys(("prompts_dir", "cache_dir"), (".", ".")),
    "preset": ("claims", "claims"),
    "strategy": ("clusters", "clusters"),
    "survivor": ("first", "first"),
    "base_url": ("http://127.0.0.1/v1", "http://127.0.0.1/v1"),
    "api_key": ("word", "**********"),
    "repair_rounds": ("5", 5),
    "cross_rounds": ("5", 5),
}
"""A variable's text and its value, for the settings that are neither switches nor take 123."""


@pytest.mark.parametrize(("name", "field"), API["names"]["twopass.Settings"]["fields"].items())
def test_a_setting_keeps_its_default_and_its_variable(name, field, monkeypatch):
    default, variable = field["default"], f"TWOPASS_{name.upper()}"
    usual = (json.dumps(not default), not default) if isinstance(default, bool) else ("123", 123)
    text, value = VARIABLES.get(name, usual)
    monkeypatch.delenv(variable, raising=False)
    assert Settings().model_dump(mode="json")[name] == default
    monkeypatch.setenv(variable, text)
    assert Settings().model_dump(mode="json")[name] == value


def test_the_graph_keeps_its_node_names():
    assert set(API["nodes"]) - set(build_graph(review=True).nodes) == set()
    assert set(API["nodes"]) - set(build_graph().nodes) == {"review"}


def test_the_prompts_keep_their_file_names():
    assert [name for name in API["prompts"] if not (ROOT / "prompts" / name).is_file()] == []


def test_the_package_keeps_its_extras_and_its_script():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert set(API["extras"]) - set(project["optional-dependencies"]) == set()
    assert losses(API["scripts"], project["scripts"]) == []


IDEAS = [
    {"id": "bus", "title": "Night bus", "text": "Run a bus at night."},
    {"id": "wall", "title": "Harbour wall", "text": "Repair the harbour wall."},
    {"id": "late", "title": "Night bus", "text": "Run a bus at night for shift workers."},
    {"id": "midwives", "title": "Midwives", "text": "Train more midwives."},
]
COPIES = lettered([*DISTINCT[:4], DISTINCT[0].upper() + "!"])
"""The last is the first again. It is no exact copy, so it reaches the judge."""


class ByHeading:
    """A judge with all that the release asked of one, and no more."""

    name = "by-heading"

    def __init__(self, silent_on=()):
        self.silent_on = set(silent_on)
        self.questions = []

    async def resolve(self, question: Question) -> Answer:
        self.questions.append(question)
        verdicts = []
        for ask in question.asks:
            card: Card = question.cards[ask["id"]]
            alike = [item for item in question.shown if heading_of(question.cards[item]) == heading_of(card)]
            shortest = min(alike, key=lambda item: len(text_of(question.cards[item])))
            verdict = keep("Its own heading.") if shortest == card["id"] else absorb(shortest, "subset", "One heading.")
            if question.node == "repair" or card["id"] not in self.silent_on:
                verdicts.append((card["id"], verdict))
        return Answer(verdicts=verdicts)

    async def rank(self, question: Question) -> Answer:
        self.questions.append(question)

        def rank(item):
            is_named = heading_of(question.cards[item]).lower() in question.context
            return Rank(priority="primary" if is_named else "secondary", justification="By context.", source="judge")

        return Answer(ranks=[(ask["id"], rank(ask["id"])) for ask in question.asks])


def assert_by_heading(result):
    assert (result.status, result.judge, result.calls) == ("ok", "by-heading", [])
    assert [(d.id, d.absorbed_into, d.reason, d.priority, d.justification) for d in result.decisions] == [
        ("bus", None, None, "secondary", "Its own heading."),
        ("wall", None, None, "primary", "Its own heading."),
        ("late", "bus", "subset", None, "One heading."),
        ("midwives", None, None, "secondary", "Its own heading."),
    ]
    assert (result.decisions[1].priority_justification, result.decisions[1].priority_source) == ("By context.", "judge")


def test_an_own_judge_reads_its_questions_and_decides():
    judge = ByHeading()
    assert_by_heading(deduplicate(IDEAS, "Save the harbour wall", judge=judge))
    first, last = judge.questions[0], judge.questions[-1]
    assert isinstance(first, Question)
    assert (first.node, first.context) == ("resolve_overlaps", "Save the harbour wall")
    assert sorted(first.shown) == sorted(ask["id"] for ask in first.asks) == ["bus", "late", "midwives", "wall"]
    assert {other for ask in first.asks for other in ask["compare_with"]} <= set(first.shown)
    assert (last.node, sorted(last.shown)) == ("prioritize", ["bus", "midwives", "wall"])
    card = first.cards["wall"]
    assert card["fields"] == {"title": "Harbour wall", "text": "Repair the harbour wall."}
    assert (heading_of(card), text_of(card)) == ("Harbour wall", "Harbour wall\nRepair the harbour wall.")


async def test_an_own_judge_works_in_the_coroutine_and_in_the_graph():
    given = {"items": IDEAS, "context": "Save the harbour wall"}
    assert_by_heading(await adeduplicate(**given, judge=ByHeading()))
    assert_by_heading((await build_graph(judge=ByHeading()).ainvoke(given))["result"])


def test_an_own_judge_is_asked_again_about_what_it_left_out():
    judge = ByHeading(silent_on=["wall"])
    result = deduplicate(IDEAS, "Save the harbour wall", judge=judge)
    assert_by_heading(result)
    assert "missing" in kinds(result, "resolved")
    assert "wall" in [ask["id"] for question in judge.questions if question.node == "repair" for ask in question.asks]


def test_an_own_judge_can_be_tested_on_a_question_made_by_hand():
    cards = {
        "a": Card(id="a", fields={"title": "Bus", "text": "Run it."}, heading="title"),
        "b": Card(id="b", fields={}),
    }
    question = Question("repair", "A town", [{"id": "a", "compare_with": ["b"]}], cards)
    assert (question.shown, text_of(question.cards["a"]), heading_of(question.cards["b"])) == (
        ["a", "b"],
        "Bus\nRun it.",
        "",
    )


class ByLikeness(ByHeading):
    def __init__(self, likeness: Likeness):
        super().__init__()
        self.likeness = likeness

    async def resolve(self, question):
        def verdict(item):
            alike = [other for other in question.shown if self.likeness.together(item, other)]
            fittest = min(alike, key=lambda other: self.likeness.places[other])
            return keep("The fittest.") if fittest == item else absorb(fittest, why="In one cluster.")

        return Answer(verdicts=[(ask["id"], verdict(ask["id"])) for ask in question.asks])


def assert_only_the_copy_merged(result):
    assert result.status == "ok"
    assert result.redirects() in ({"e": "a"}, {"a": "e"})


def test_a_judge_factory_gets_the_likeness_of_the_list():
    given = []
    result = deduplicate(COPIES, judge=lambda likeness: given.append(likeness) or ByLikeness(likeness))
    assert_only_the_copy_merged(result)
    likeness = given[0]
    assert isinstance(likeness, Likeness)

    copy, unrelated = likeness.scores([("a", "e"), ("a", "b")])
    assert 0 <= unrelated < copy == 1
    closest = likeness.closest(["a"], ["b", "c", "e"], 2)
    (best, score), *others = closest["a"]
    assert (list(closest), best) == (["a"], "e")
    assert len(others) <= 1
    assert all(0 <= other_score < score <= 1 for _, other_score in others)

    assert (likeness.together("a", "e"), likeness.together("a", "b")) == (True, False)
    cluster = likeness.cluster_of("a")
    assert likeness.cluster_of("e") == cluster != likeness.cluster_of("b")
    assert sorted(likeness.places) == list("abcde")
    assert {likeness.places["a"], likeness.places["e"]} == {(cluster, 0), (cluster, 1)}


def test_the_local_judge_can_be_named():
    result = deduplicate(COPIES, judge=LocalJudge)
    assert_only_the_copy_merged(result)
    assert (result.judge, {d.priority_source for d in result.decisions if d.survives}) == ("local", {"heuristic"})


def test_the_local_judge_can_be_extended():
    class OwnRanks(LocalJudge):
        name = "own-ranks"

        def __init__(self, likeness):
            super().__init__(likeness)

        async def rank(self, question):
            ranks = (await super().rank(question)).ranks
            return Answer(ranks=[(item, Rank(**rank | {"justification": "Mine."})) for item, rank in ranks])

    result = deduplicate(COPIES, judge=OwnRanks)
    assert_only_the_copy_merged(result)
    assert (result.judge, {d.priority_justification for d in result.decisions if d.survives}) == (
        "own-ranks",
        {"Mine."},
    )


class Gateway:
    name = "gateway"

    def __init__(self, *errors):
        self.errors = list(errors)
        self.requests = []

    async def complete(self, request):
        self.requests.append(request)
        if self.errors:
            raise self.errors.pop(0)
        prompt = request.messages[-1].content
        reply = agreeable if is_pass_2(prompt) else says({"Run a night bus to": ("subset", "Run a night bus.")})
        return Reply(reply(prompt), "stop", 120, 30)


BUSES = lettered(["Run a night bus.", "Repair the harbour wall.", "Run a night bus to the hospital."])


def test_an_own_chat_carries_the_prompts():
    chat = Gateway()
    result = deduplicate(BUSES, "A town plan", model=chat)
    assert (result.status, result.judge, fates(result)) == ("ok", "gateway", {"a": "keep", "b": "keep", "c": "a"})
    request, call = chat.requests[0], result.calls[0]
    assert [message.role for message in request.messages] == ["system", "user"]
    assert "A town plan" in "".join(message.content for message in request.messages)
    assert request.schema["type"] == "object"
    assert [each.messages for each in result.calls] == [each.messages for each in chat.requests]
    assert (call.model, call.finish_reason, call.input_tokens, call.output_tokens) == ("gateway", "stop", 120, 30)


def test_an_own_chat_is_retried_after_a_transient_error():
    error = ChatError("transient", "busy", retry_after=0)
    result = deduplicate(BUSES, model=Gateway(error))
    assert (result.status, [call.failure for call in result.calls[:2]]) == ("ok", ["transient", None])
    assert (error.kind, error.retry_after) == ("transient", 0)


def test_an_own_chat_can_fail_the_run_or_stop_it():
    result = deduplicate(BUSES, model=Gateway(ChatError("fatal", "not connected yet")))
    assert (result.status, result.problem, result.survivors) == ("failed", "gateway: not connected yet", BUSES)
    with pytest.raises(Abort):
        deduplicate(BUSES, model=Gateway(Abort()))
