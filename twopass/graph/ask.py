"""The workers, which put one batch to the judge. They run concurrently, and return failures as data."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import TypedDict

from langgraph.config import get_stream_writer
from langgraph.runtime import Runtime
from langgraph.types import Send

from twopass.chat.threads import in_thread
from twopass.checks.answers import sift_conflicts, sift_ranks, sift_verdicts
from twopass.graph.state import Attempt, Phase, State, run_of, spent_in
from twopass.models.content import Content
from twopass.models.job import Job
from twopass.models.questions import FIXED_AN_ITEM, Answer, Ask, Node, Progress, Question, shown_by
from twopass.runtime import Context

_METHODS: dict[Phase, str] = {"overlap": "resolve", "priority": "rank", "conflict": "find_conflicts"}


class Task(TypedDict):
    """A worker's whole input. It is checkpointed, so it carries only the contents that it needs."""

    job: Job
    node: Node
    context: str
    batches: list[list[Ask]]
    contents: list[Content]
    step: int
    batches_in_step: int
    spent: tuple[int, int]


def sends(worker: str, node: Node, state: State, runtime: Runtime[Context]) -> list[Send]:
    batches, contents = state["batches"], state["intake"]["contents"]
    if not batches:
        return []
    whole = Task(
        job=state["job"],
        node=node,
        context=state["intake"]["context"],
        batches=batches,
        contents=contents,
        step=len(state["route"]),
        batches_in_step=len(batches),
        spent=spent_in(state),
    )
    if run_of(state, runtime).capacity(contents).whole_list:
        return [Send(worker, whole)]
    by_id = {content["id"]: content for content in contents}
    slices = [{"batches": [batch], "contents": [by_id[item] for item in shown_by(batch)]} for batch in batches]
    return [Send(worker, {**whole, **part}) for part in slices]


async def ask_judge(task: Task, phase: Phase, context: Context) -> State:
    update = State(verdicts={}, ranks={}, conflicts=[], faults=[], attempts=[], calls=[])
    async for question, answer in _answers(task, phase, context):
        attempt = Attempt(phase=phase, step=task["step"], is_repair=question.node == "repair", halt=answer.halt)
        if answer.too_long and _halves(question):
            attempt["overflow"] = len(question.shown)
        else:
            answered = _add_usable_rows(update, phase, question, answer)
            attempt["answered"] = list(answered)
            attempt["unanswered"] = [ask["id"] for ask in question.asks if ask["id"] not in answered]
            attempt["settled"] = _settled_by(question, answered) if attempt["is_repair"] else []
        update["attempts"].append(attempt)
        update["calls"] += [call.model_dump() for call in answer.calls]
    return update


async def _answers(task: Task, phase: Phase, context: Context) -> AsyncIterator[tuple[Question, Answer]]:
    """Ask each batch, and its halves if it overflows the model's context."""
    # Making a judge reads files, which a server does not allow on its event loop.
    run = await in_thread(lambda: context.run(task["job"], task["spent"]))
    put = getattr(await in_thread(lambda: run.judge(task["contents"])), _METHODS[phase])
    if task["job"].get("is_one_batch"):
        run.limit_to_one_batch()
    contents = {content["id"]: content for content in task["contents"]}
    for batch in task["batches"]:
        waiting = [Question(task["node"], task["context"], batch, contents)]
        while waiting:
            answer = await put(question := waiting.pop())
            waiting += reversed(_halves(question)) if answer.too_long else ()
            yield question, answer
        run.batches_answered[task["step"]] += 1
        done = run.batches_answered[task["step"]]
        get_stream_writer()(Progress(event="progress", node=task["node"], done=done, total=task["batches_in_step"]))


def _add_usable_rows(update: State, phase: Phase, question: Question, answer: Answer) -> dict[str, str | None]:
    """Returns each item that has a usable row, with the item that absorbs it, if any."""
    if phase == "priority":
        update["ranks"] |= (ranks := sift_ranks(answer.ranks, question.asks))
        return dict.fromkeys(ranks)
    if phase == "conflict":
        rows = sift_conflicts(answer.conflicts, set(question.shown))
        update["conflicts"] += [(row.item, rival, row.why) for row in rows for rival in row.rivals]
        return dict.fromkeys(row.item for row in rows)
    verdicts, faults = sift_verdicts(answer.verdicts, question.asks, set(question.shown))
    update["verdicts"] |= verdicts
    update["faults"] += faults
    return {item: verdict["absorbed_into"] for item, verdict in verdicts.items()}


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


def _settled_by(question: Question, answered: dict[str, str | None]) -> list[list[str]]:
    """A pair is settled once each of its sides that was asked has answered."""
    silent = {ask["id"] for ask in question.asks} - answered.keys()
    return [
        [ask["id"], other]
        for ask in question.asks
        if ask["id"] in answered
        for other in (ask["id"], *(o for o in ask["compare_with"] if o not in silent), answered[ask["id"]])
        if other is not None
    ]
