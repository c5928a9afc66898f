"""The `judge_…` workers, which put batches to the judge. They run concurrently, and return failures as data."""

from functools import partial
from typing import TypedDict

from langchain_core.runnables import RunnableLambda
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Send

from twopass.chat.protocol import Abort
from twopass.chat.threads import in_thread, wait_in
from twopass.checks.answers import (
    Sifted,
    broader_than_fixed,
    contradicts_itself,
    is_careless,
    sift_conflicts,
    sift_ranks,
    sift_verdicts,
)
from twopass.checks.ordering import sift_order
from twopass.graph.halving import is_halving_fruitful
from twopass.graph.state import Attempt, Phase, State, open_run, phase_of, run_of, spent_in
from twopass.graph.survivors import as_ranked
from twopass.judges.protocol import Judge
from twopass.models.content import Content
from twopass.models.findings import diagnostic, marked
from twopass.models.job import Job
from twopass.models.questions import Answer, Ask, Node, Progress, Question, shown_by
from twopass.models.verdicts import Verdict, Verdicts, survives
from twopass.runtime import Context, Run

_METHODS: dict[Phase, str] = {"overlap": "resolve", "priority": "rank", "order": "order", "conflict": "find_conflicts"}
_SHORT_LIST = 30
"""A model that cannot group so few would do no better with half of them."""


class Assignment(TypedDict):
    """A worker's whole input. It is checkpointed, so it carries only the contents that it needs."""

    job: Job
    phase: Phase
    node: Node
    round: int
    splits: int
    may_halve: bool
    context: str
    batches: list[list[Ask]]
    contents: list[Content]
    batches_in_round: int
    spent: tuple[int, int]


def send_batches(worker: str, state: State, runtime: Runtime[Context]) -> list[Send]:
    """Make a `Send` for each batch of the state's questions, or one for all if the judge needs the whole list."""
    if "questions" not in state:
        return []
    phase, batches = phase_of(state), state["questions"]["batches"]
    contents = as_ranked(state) if phase in ("priority", "order") else state["intake"]["contents"]
    whole = Assignment(
        job=state["job"],
        phase=phase,
        node=state["questions"]["node"],
        round=state["position"]["round"],
        splits=state["position"]["splits"],
        may_halve=is_halving_fruitful(state),
        context=state["intake"]["context"],
        batches=batches,
        contents=contents,
        batches_in_round=len(batches),
        spent=spent_in(state),
    )
    if run_of(state, runtime).capacity(contents).whole_list:
        return [Send(worker, whole)]
    by_id = {content["id"]: content for content in contents}
    return [
        Send(worker, whole | {"batches": [batch], "contents": [by_id[item] for item in shown_by(batch)]})
        for batch in batches
    ]


class _Worker:
    """Asks one task's questions, and gathers the answers in `update`."""

    def __init__(self, task: Assignment) -> None:
        self._task, self._contents = task, {content["id"]: content for content in task["contents"]}
        self._run: Run = open_run(get_runtime(Context), task["job"], task["spent"])
        self._judge: Judge = self._run.judge(task["contents"])
        if task["job"].get("is_one_batch"):
            self._run.limit_to_one_batch()
        self.update = State(attempts=[], calls=[], verdicts={}, findings=[])

    async def ask(self, batch: list[Ask]) -> None:
        if self._run.setup.stop.is_set():
            raise Abort("the run was interrupted")
        task = self._task
        question = Question(task["node"], task["context"], batch, self._contents)
        answer: Answer = await getattr(self._judge, _METHODS[task["phase"]])(question)
        attempt = Attempt(phase=task["phase"], node=task["node"], round=task["round"], splits=task["splits"])
        self._record(attempt, question, answer)
        self.update["attempts"].append(attempt)
        self.update["calls"] += [call.model_dump() for call in answer.calls]

    def report(self) -> None:
        task = self._task
        done = self._run.count_answered(task["round"], task["splits"])
        self._run.report(Progress(event="progress", node=task["node"], done=done, total=task["batches_in_round"]))

    def _record(self, attempt: Attempt, question: Question, answer: Answer) -> None:
        asked, is_pass_1 = [ask["id"] for ask in question.asks], attempt["phase"] == "overlap"
        sifted = sift_verdicts(answer.verdicts, question.asks, set(question.shown)) if is_pass_1 else ({}, [])
        if answer.halt:
            attempt["halt"] = answer.halt
        if self._needs_halving(question, answer, sifted):
            attempt["to_halve"] = question.asks
        elif answer.refusal:
            attempt["refusal"], attempt["answered"], attempt["unanswered"] = answer.refusal, [], asked
            if is_pass_1:
                attempt["faults"] = [diagnostic("refused", [item], f"{item!r}: {answer.refusal}") for item in asked]
        else:
            answered = dict.fromkeys(self._keep_usable_rows(attempt, question, answer, sifted))
            attempt["answered"], attempt["unanswered"] = list(answered), [i for i in asked if i not in answered]

    def _needs_halving(self, question: Question, answer: Answer, sifted: Sifted) -> bool:
        """Say whether the question overflowed, hides which item was refused, or got a model's cut or careless reply."""
        phase, asks = self._task["phase"], question.asks
        if answer.too_long:
            return len(question.shown) > 2
        if not self._task["may_halve"] or answer.halt:
            return False
        if answer.refusal:
            return len(asks) > (2 if phase == "order" else 1)
        if phase != "overlap" or not answer.calls or len(asks) <= (1 if question.is_of_pairs else _SHORT_LIST):
            return False
        has_replied = bool(answer.verdicts) or answer.calls[-1].was_cut
        return has_replied and is_careless(answer, *sifted, asks)

    def _keep_usable_rows(self, attempt: Attempt, question: Question, answer: Answer, sifted: Sifted) -> list[str]:
        """Store the rows that can be used, and return the items that have one."""
        match attempt["phase"]:
            case "overlap":
                verdicts, attempt["faults"] = sifted
                if answer.calls and not question.is_of_pairs:
                    attempt["is_muddled"] = contradicts_itself(answer, attempt["faults"], question.asks)
                attempt["profiles"] = {i: each for i, each in answer.profiles.items() if i in self._contents}
                attempt["group_names"] = {i: name for i, name in answer.group_names.items() if i in self._contents}
                attempt["settled"] = _settled_by(question, verdicts)
                attempt["is_alone"] = len(question.asks) == 1 or not self._run.setup.chat
                self.update["verdicts"] |= _followers(question, verdicts) | verdicts
                self.update["findings"] += marked("note", broader_than_fixed(answer.verdicts, self._contents))
                return list(verdicts)
            case "priority":
                attempt["ranks"] = sift_ranks(answer.ranks, question.asks)
                return list(attempt["ranks"])
            case "order":
                wanted = {ask["id"] for ask in question.asks if ask.get("concern") == "explain"}
                attempt["order"] = sift_order(answer.order, question.shown)
                attempt["reasons"] = {item: why for item, why in answer.reasons.items() if why and item in wanted}
                return [item for item in attempt["order"] if item in attempt["reasons"] or item not in wanted]
            case "conflict":
                rows = sift_conflicts(answer.conflicts, set(question.shown))
                attempt["conflicts"] = [(row.item, rival, row.why) for row in rows for rival in row.rivals]
                return [row.item for row in rows]


def _settled_by(question: Question, verdicts: Verdicts) -> list[list[str]]:
    """List the pairs and the removals that an answer of repair settles."""
    answered = [ask for ask in question.asks if "concern" in ask and ask["id"] in verdicts]
    named = [[ask["id"], into] for ask in answered if (into := verdicts[ask["id"]]["absorbed_into"])]
    return [*(shown_by([ask]) for ask in answered), *named]


def _followers(question: Question, verdicts: Verdicts) -> dict[str, Verdict]:
    """Gather the verdicts of the items that go with those which this answer keeps."""
    kept = (ask for ask in question.asks if ask["id"] in verdicts and survives(verdicts[ask["id"]]))
    return {item: verdict for ask in kept for item, verdict in ask.get("followers", {}).items()}


async def _work(task: Assignment) -> State:
    worker = await in_thread(lambda: _Worker(task))  # making a judge reads files, which a server bars from its loop
    for batch in task["batches"]:
        await worker.ask(batch)
        worker.report()
    return worker.update


def _work_blocking(task: Assignment) -> State:
    worker, portal = _Worker(task), get_runtime(Context).context.portal
    assert portal, "`Graph.stream` opens one"
    for batch in task["batches"]:
        wait_in(portal, partial(worker.ask, batch))
        worker.report()
    return worker.update


ask_judge = RunnableLambda(_work_blocking, afunc=_work, name="ask_judge")
"""The worker node, for `invoke` and for `ainvoke`."""
