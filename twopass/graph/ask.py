"""The workers, which put one batch to the judge. They run concurrently, and return failures as data."""

import math
from collections.abc import Callable
from typing import NamedTuple, NotRequired, TypedDict, cast

from twopass.chat.threads import in_thread
from twopass.chat.tokens import estimate_tokens
from twopass.checks.answers import outgrown, sift_conflicts, sift_ranks, sift_verdicts
from twopass.checks.ordering import sift_order
from twopass.graph.state import Attempt, Phase, State, node_asking, nothing_gathered, run_of, spent_in
from twopass.graph.survivors import as_ranked
from twopass.judges.lines import context_line, item_tokens
from twopass.models.content import Content
from twopass.models.findings import diagnostic
from twopass.models.job import Job
from twopass.models.questions import Answer, Ask, Node, Progress, Question, shown_by
from twopass.models.verdicts import links
from twopass.runtime import Context, Run

_METHODS: dict[Phase, str] = {"overlap": "resolve", "priority": "rank", "order": "order", "conflict": "find_conflicts"}


class Task(TypedDict):
    """A worker's whole input. It is checkpointed, so it carries only the contents that it needs."""

    job: Job
    node: Node
    context: str
    batches: list[list[Ask]]
    contents: list[Content]
    step: int
    refits: NotRequired[int]
    batches_in_step: int
    spent: tuple[int, int]


class Errand(NamedTuple):
    worker: str
    task: Task


def errands(worker: str, state: State, context: Context) -> list[Errand]:
    batches, contents = state["batches"], state["intake"]["contents"]
    if not batches:
        return []
    if state["phase"] in ("priority", "order"):
        contents = as_ranked(state)
    whole = Task(
        job=state["job"],
        node=node_asking(state),
        context=state["intake"]["context"],
        batches=batches,
        contents=contents,
        step=len(state["route"]),
        refits=len(state.get("refits", [])),
        batches_in_step=len(batches),
        spent=spent_in(state),
    )
    if run_of(state, context).capacity(contents).whole_list:
        return [Errand(worker, whole)]
    by_id = {content["id"]: content for content in contents}
    slices = [{"batches": [batch], "contents": [by_id[item] for item in shown_by(batch)]} for batch in batches]
    return [Errand(worker, cast(Task, whole | part)) for part in slices]


async def ask_judge(task: Task, phase: Phase, context: Context, report: Callable[[Progress], None]) -> State:
    # Making a judge reads files, which a server does not allow on its event loop.
    run = await in_thread(lambda: context.run(task["job"], task["spent"]))
    put = getattr(await in_thread(lambda: run.judge(task["contents"])), _METHODS[phase])
    if task["job"].get("is_one_batch"):
        run.limit_to_one_batch()
    contents = {content["id"]: content for content in task["contents"]}
    update = nothing_gathered()
    for batch in task["batches"]:
        answer = await put(question := Question(task["node"], task["context"], batch, contents))
        attempt = Attempt(phase=phase, step=task["step"], is_repair=question.node == "repair", halt=answer.halt)
        if question.is_pair:
            attempt["pair"] = question.shown
        if answer.too_long or math.isfinite(run.capacity(task["contents"]).tokens):
            attempt["tokens"] = _size_of(question, phase, run)
        update["attempts"].append(attempt | _record(update, phase, question, answer))
        update["calls"] += [call.model_dump() for call in answer.calls]
        report(_progress(task, run))
    return update


def _record(update: State, phase: Phase, question: Question, answer: Answer) -> Attempt:
    if answer.too_long and len(question.shown) > 2:
        return Attempt(overflowed=question.asks)
    if answer.refusal:
        asked = [ask["id"] for ask in question.asks]
        if phase == "overlap":
            update["faults"] += [diagnostic("refused", [item], f"{item!r}: {answer.refusal}") for item in asked]
        return Attempt(answered=[], unanswered=asked, refusal=answer.refusal)
    if question.is_pair:  # a yes or no becomes a verdict only together with the evidence
        said, _ = sift_verdicts(answer.verdicts, question.asks, question.shown)
        return Attempt(answered=list(said), is_same=bool(links(said))) if said else Attempt(answered=[])
    answered = _add_usable_rows(update, phase, question, answer)
    return Attempt(
        answered=list(answered),
        unanswered=[ask["id"] for ask in question.asks if ask["id"] not in answered],
        settled=_settled_by(question, answered) if (phase, question.node) == ("overlap", "repair") else [],
    )


def _size_of(question: Question, phase: Phase, run: Run) -> int:
    chars, is_ranking = run.settings.max_item_chars, phase == "priority"
    items = sum(item_tokens(question.cards[item], chars, is_ranking=is_ranking) for item in question.shown)
    return items + estimate_tokens(context_line(question.context, question.asks))


def _progress(task: Task, run: Run) -> Progress:
    sent_together = task["step"], task.get("refits", 0)
    run.batches_answered[sent_together] += 1
    done = run.batches_answered[sent_together]
    return Progress(event="progress", node=task["node"], done=done, total=task["batches_in_step"])


def _add_usable_rows(update: State, phase: Phase, question: Question, answer: Answer) -> dict[str, str | None]:
    """Returns each item that has a usable row, with the item that absorbs it, if any."""
    if phase == "priority":
        update["ranks"] |= (ranks := sift_ranks(answer.ranks, question.asks))
        return dict.fromkeys(ranks)
    if phase == "order":
        placed = sift_order(answer.order, question.shown)
        wanted = {ask["id"] for ask in question.asks if ask.get("concern") == "explain"}
        update["orders"] += [placed] if placed else []
        update["rank_reasons"] |= (reasons := {i: why for i, why in answer.reasons.items() if why and i in wanted})
        return dict.fromkeys(item for item in placed if item in reasons or item not in wanted)
    if phase == "conflict":
        rows = sift_conflicts(answer.conflicts, set(question.shown))
        update["conflicts"] += [(row.item, rival, row.why) for row in rows for rival in row.rivals]
        return dict.fromkeys(row.item for row in rows)
    verdicts, faults = sift_verdicts(answer.verdicts, question.asks, set(question.shown))
    update["verdicts"] |= verdicts
    update["faults"] += faults
    update["profiles"] |= {item: profile for item, profile in answer.profiles.items() if item in question.cards}
    update["group_names"] |= {item: name for item, name in answer.group_names.items() if item in question.cards}
    update["notes"] += outgrown(answer.verdicts, question.cards)
    return {item: verdict["absorbed_into"] for item, verdict in verdicts.items()}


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
