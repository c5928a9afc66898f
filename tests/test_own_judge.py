"""A caller's own judge or chat model, written against the documented protocols."""

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.promises import fates, kinds
from tests.support.scripted import agreeable, is_pass_2, says
from twopass import adeduplicate, build_graph, deduplicate
from twopass.chat import Abort, ChatError, Reply
from twopass.judges.local import LocalJudge
from twopass.models.content import Content, heading_of, text_of
from twopass.models.questions import Answer, Question
from twopass.models.verdicts import Rank, absorb, keep

IDEAS = [
    {"id": "bus", "title": "Night bus", "text": "Run a bus at night."},
    {"id": "wall", "title": "Harbour wall", "text": "Repair the harbour wall."},
    {"id": "late", "title": "Night bus", "text": "Run a bus at night for shift workers."},
    {"id": "midwives", "title": "Midwives", "text": "Train more midwives."},
]
COPIES = lettered([*DISTINCT[:4], DISTINCT[0].upper() + "!"])
"""The last is the first again. It is no exact copy, so it reaches the judge."""


class ByHeading:
    """A judge with all that the protocol asks of one, and no more."""

    name = "by-heading"

    def __init__(self, silent_on=()):
        self.silent_on = set(silent_on)
        self.questions = []

    async def resolve(self, question: Question) -> Answer:
        self.questions.append(question)
        verdicts = []
        for ask in question.asks:
            card: Content = question.cards[ask["id"]]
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
        "a": Content(id="a", fields={"title": "Bus", "text": "Run it."}, heading="title"),
        "b": Content(id="b", fields={}),
    }
    question = Question("repair", "A town", [{"id": "a", "compare_with": ["b"]}], cards)
    assert (question.shown, text_of(question.cards["a"]), heading_of(question.cards["b"])) == (
        ["a", "b"],
        "Bus\nRun it.",
        "",
    )


def assert_only_the_copy_merged(result):
    assert result.status == "ok"
    assert result.redirects() in ({"e": "a"}, {"a": "e"})


def test_the_local_judge_can_be_named():
    result = deduplicate(COPIES, judge=LocalJudge)
    assert_only_the_copy_merged(result)
    assert (result.judge, {d.priority_source for d in result.decisions if d.survives}) == ("local", {"heuristic"})


def test_the_local_judge_can_be_extended():
    class OwnRanks(LocalJudge):
        name = "own-ranks"

        def __init__(self, matcher):
            super().__init__(matcher)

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
