"""The nodes that put one batch to the judge. They run concurrently, and return failures as data."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, TypedDict

from langgraph.config import get_stream_writer
from langgraph.types import Send

from twopass.chat.budget import Budget
from twopass.chat.threads import in_thread
from twopass.checks.rows import sift_ranks, sift_verdicts
from twopass.graph.runs import Runs
from twopass.graph.state import Job, State, Update
from twopass.judges.protocol import Judge
from twopass.models.cards import Card
from twopass.models.questions import FIXED_AN_ITEM, Answer, Ask, Node, Progress, Question, shown_by
from twopass.models.result import Call


class Task(TypedDict):
    """A worker's whole input. It is checkpointed, so it carries only the cards that it needs."""

    job: Job
    node: Node
    context: str
    batches: list[list[Ask]]
    cards: list[Card]
    step: int
    batches_in_step: int
    spent: tuple[int, int]


def sends(worker: str, node: Node, state: State, runs: Runs) -> list[Send]:
    batches, cards = state["batches"], state["intake"]["cards"]
    if not batches:
        return []
    budget = Budget()
    budget.count(Call.model_validate(call) for call in state["calls"])

    def send(batches_to_send: list[list[Ask]], cards_to_send: list[Card]) -> Send:
        task = Task(
            job=state["job"],
            node=node,
            context=state["intake"]["context"],
            batches=batches_to_send,
            cards=cards_to_send,
            step=len(state["route"]),
            batches_in_step=len(batches),
            spent=(budget.calls, budget.tokens),
        )
        return Send(worker, task)

    if runs.setup.judge_reads_whole_list:
        return [send(batches, cards)]
    card_of = {card["id"]: card for card in cards}
    return [send([batch], [card_of[item] for item in shown_by(batch)]) for batch in batches]


async def judge_overlaps(task: Task, runs: Runs) -> Update:
    update: Update = {"verdicts": {}, "faults": [], "met": [], "unanswered": [], "settled": []}
    async for question, answer in _answers(task, runs, lambda judge: judge.resolve, update):
        verdicts, faults = sift_verdicts(answer.verdicts, question.asks, set(question.shown))
        update["verdicts"] |= verdicts
        update["faults"] += faults
        update["usable"].append(len(verdicts))
        if question.node == "repair":
            update["settled"] += _settled_by(question, {item: v["absorbed_into"] for item, v in verdicts.items()})
        else:
            update["met"] += [list(verdicts)] if verdicts else []
            update["unanswered"] += [ask["id"] for ask in question.asks if ask["id"] not in verdicts]
    return update


async def judge_priorities(task: Task, runs: Runs) -> Update:
    update: Update = {"ranks": {}, "reranked": []}
    async for question, answer in _answers(task, runs, lambda judge: judge.rank, update):
        ranks = sift_ranks(answer.ranks, question.asks)
        update["ranks"] |= ranks
        update["usable"].append(len(ranks))
        update["reranked"] += ranks if question.node == "repair" else []
    return update


async def _answers(
    task: Task, runs: Runs, method: Callable[[Judge], Callable[[Question], Awaitable[Answer]]], update: Update
) -> AsyncIterator[tuple[Question, Answer]]:
    """Ask each batch, in halves if it overflows the model's context. Adds the calls and the like to `update`."""
    run = runs.get(task["job"])
    # Making a judge reads files, which a server does not allow on its event loop.
    put = method(await in_thread(lambda: run.judge(task["job"], task["cards"], task["spent"])))
    cards = {card["id"]: card for card in task["cards"]}
    update |= {"calls": [], "overflows": [], "usable": [], "halts": []}
    for batch in task["batches"]:
        waiting = [Question(task["node"], task["context"], batch, cards)]
        while waiting:
            question = waiting.pop()
            answer = await put(question)
            update["calls"] += [call.model_dump() for call in answer.calls]
            update["halts"] += [answer.halt] if answer.halt else []
            if answer.too_long and (halves := _halves(question)):
                update["overflows"].append(len(question.shown))
                waiting += reversed(halves)
            else:
                yield question, answer
        done = run.count_batch(task["step"])
        get_stream_writer()(Progress(event="progress", node=task["node"], done=done, total=task["batches_in_step"]))


def _halves(question: Question) -> list[Question]:
    asks = question.asks
    if len(question.shown) <= 2:
        return []
    if len(asks) > 1:
        if question.node == "resolve_overlaps":
            asks = [{**ask, "compare_with": ask["compare_with"][:FIXED_AN_ITEM]} for ask in asks]
        return [replace(question, asks=part) for part in (asks[: len(asks) // 2], asks[len(asks) // 2 :])]
    closest = asks[0]["compare_with"][: len(asks[0]["compare_with"]) // 2]
    return [replace(question, asks=[{**asks[0], "compare_with": closest}])]


def _settled_by(question: Question, answered: dict[str, Any]) -> list[list[str]]:
    """A pair is settled once each of its sides that was asked has answered."""
    silent = {ask["id"] for ask in question.asks} - answered.keys()
    return [
        [ask["id"], other]
        for ask in question.asks
        if ask["id"] in answered
        for other in (ask["id"], *(o for o in ask["compare_with"] if o not in silent), answered[ask["id"]])
        if other is not None
    ]
