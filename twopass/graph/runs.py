"""What a run needs but a checkpoint cannot hold: its judge and its embeddings. Any process can rebuild them."""

import math
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from langchain_core.embeddings import Embeddings
from langsmith import tracing_context
from platformdirs import user_cache_path

from twopass.cache import digest
from twopass.chat.budget import Budget
from twopass.chat.caller import Caller
from twopass.chat.protocol import Chat, name_of
from twopass.chat.replies import ReplyStore
from twopass.errors import InputError
from twopass.graph.state import Job, State
from twopass.judges.llm import LLMJudge
from twopass.judges.local import LocalJudge
from twopass.judges.protocol import Judge
from twopass.models.cards import Card
from twopass.models.result import Call
from twopass.models.settings import DEFAULT_BATCH_SIZE, Options, Settings
from twopass.models.validation import explained
from twopass.similarity.batches import Capacity
from twopass.similarity.embedder import embedder_for
from twopass.similarity.likeness import Likeness
from twopass.similarity.space import Space
from twopass.similarity.weights import Weights

ONE_BATCH_REQUESTS = 30
"""However the endpoint behaves, a list that fits one batch costs no more."""
_RUNS_KEPT, _IDLE_SECONDS = 64, 3_600


@dataclass(frozen=True)
class Setup:
    """What the graph's builder chose. Its callers can change only `Options`."""

    settings: Settings
    chat: Chat | None = None
    judge: Judge | Callable[[Likeness], Judge] | None = None
    embeddings: Embeddings | None = None
    weights: Weights | None = None
    earlier_calls: Sequence[Call] = ()
    stop: threading.Event = field(default_factory=threading.Event)
    """Once it is set, no request goes out."""

    @property
    def judge_name(self) -> str:
        if self.judge:
            return str(getattr(self.judge, "name", "custom"))
        return name_of(self.chat) if self.chat else LocalJudge.name

    @property
    def is_local(self) -> bool:
        return not (self.chat or self.judge)

    @property
    def judge_reads_whole_list(self) -> bool:
        return self.is_local or callable(self.judge)

    @property
    def digest(self) -> str:
        return digest(self.settings.decisive(), self.judge_name, type(self.embeddings).__name__, self.weights)

    def tracing(self) -> AbstractContextManager[None]:
        """LangSmith's variables alone would send the items away, and they are not consent."""
        return nullcontext() if self.settings.trace else tracing_context(enabled=False)

    def settings_with(self, options: Any) -> Settings:
        with explained("option"):
            chosen = Options.model_validate(options or {}).model_dump(exclude_unset=True)
        return self.settings.model_copy(update=chosen)


def cache_file(settings: Settings, name: str) -> Path:
    return (settings.cache_dir or user_cache_path("twopass")) / f"{name}.sqlite"


def caller_for(
    chat: Chat,
    settings: Settings,
    budget: Budget | None = None,
    earlier: Sequence[Call] = (),
    stop: threading.Event | None = None,
) -> Caller:
    path = cache_file(settings, "replies") if settings.cache_replies else None
    return Caller(chat, settings, budget, ReplyStore(earlier, path, getattr(chat, "identity", None)), stop)


def likeness_for(cards: Sequence[Card], settings: Settings, setup: Setup) -> Likeness:
    embed = embedder_for(setup.embeddings, cache_file(settings, "embeddings") if settings.cache_embeddings else None)
    return Likeness(Space(cards, settings.preset, embed, setup.weights))


class Run:
    def __init__(self, setup: Setup, options: Any) -> None:
        self.setup = setup
        self.settings = setup.settings_with(options)
        self.originals: list[Any] | None = None
        """The caller's own objects. A resumed run has only their data."""
        self._likeness: Likeness | None = None
        self._judge: Judge | None = None
        self._answered: Counter[int] = Counter()
        self._lock = threading.RLock()
        self.last_used = time.monotonic()

    def likeness(self, cards: Sequence[Card]) -> Likeness:
        with self._lock:
            self._likeness = self._likeness or likeness_for(cards, self.settings, self.setup)
            return self._likeness

    def judge(self, job: Job, cards: Sequence[Card], spent: tuple[int, int]) -> Judge:
        with self._lock:
            self._judge = self._judge or self._new_judge(job, cards, spent)
            return self._judge

    def count_batch(self, step: int) -> int:
        """How many batches of this step have been answered, counting this one."""
        self._answered[step] += 1
        return self._answered[step]

    def capacity(self, overflows: Sequence[int] = ()) -> Capacity:
        if self.setup.is_local:
            return Capacity(self.settings.batch_size or 2**31, math.inf)
        items = min([self.settings.batch_size or DEFAULT_BATCH_SIZE, *(max(size // 2, 2) for size in overflows)])
        return Capacity(items, self.settings.batch_tokens)

    def _new_judge(self, job: Job, cards: Sequence[Card], spent: tuple[int, int]) -> Judge:
        setup, settings = self.setup, self.settings
        if setup.chat:
            limits = [settings.max_calls, ONE_BATCH_REQUESTS if job["is_one_batch"] else None]
            max_calls = min((limit for limit in limits if limit is not None), default=None)
            budget = Budget(max_calls, settings.max_tokens, *spent)
            return LLMJudge(caller_for(setup.chat, settings, budget, setup.earlier_calls, setup.stop), settings)
        judge = setup.judge or LocalJudge
        return judge(self.likeness(cards)) if callable(judge) else judge


class Runs:
    """The live runs of one compiled graph. One that never finishes is pushed out, once idle, by newer ones."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._runs: OrderedDict[str, Run] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, job: Job, run: Run) -> None:
        with self._lock:
            self._keep(job, run)

    def get(self, job: Job) -> Run:
        with self._lock:
            run = self._runs.get(job["id"])
            if run is None and job["setup"] != self.setup.digest:
                raise InputError("this run was begun with other settings or another judge, so it cannot be resumed")
            return self._keep(job, run or Run(self.setup, job["options"]))

    def likeness(self, state: State) -> Likeness:
        return self.get(state["job"]).likeness(state["intake"]["cards"])

    def forget(self, job: Job) -> None:
        with self._lock:
            self._runs.pop(job["id"], None)

    def _keep(self, job: Job, run: Run) -> Run:
        self._runs[job["id"]] = run
        self._runs.move_to_end(job["id"])
        run.last_used = time.monotonic()
        while (
            len(self._runs) > _RUNS_KEPT and run.last_used - next(iter(self._runs.values())).last_used > _IDLE_SECONDS
        ):
            self._runs.popitem(last=False)
        return run
