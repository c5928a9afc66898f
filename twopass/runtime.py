"""The one place that builds a run's parts: its encoder, judge, chat and caches. No checkpoint holds them."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

import numpy as np
from platformdirs import user_cache_path

from twopass.cache import Cache, digest
from twopass.chat.budget import Budget
from twopass.chat.protocol import Chat, name_of
from twopass.effort import Models
from twopass.errors import InputError
from twopass.evidence.compute import Compute
from twopass.evidence.documents import documents_of
from twopass.evidence.encoders import LangChainEncoder, sentence_transformer
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.toolkit import Toolkit
from twopass.intake.intake import ReadItems
from twopass.judges.local import LocalJudge
from twopass.judges.protocol import Judge
from twopass.models.calls import Call
from twopass.models.content import Content
from twopass.models.job import Job
from twopass.models.questions import Capacity, ModelWork, Progress
from twopass.models.settings import ROW_BATCH_SIZE, Options, Settings
from twopass.models.validation import explained

if TYPE_CHECKING:  # what only a run with a chat model needs is imported when there is one
    from anyio.from_thread import BlockingPortal
    from langchain_core.embeddings import Embeddings
    from langchain_core.runnables import Runnable

    from twopass.chat.caller import Caller

Model: TypeAlias = Union[str, "Runnable[Any, Any]", Chat]
JudgeFactory = Callable[[Matcher], Judge]

ONE_BATCH_REQUESTS = 30
"""However the endpoint behaves, a list that fits one batch costs no more."""
_WORTH_RESUMING, _WORTH_REPORTING = 1_000, 200


@dataclass(frozen=True)
class Setup:
    """What the graph's builder chose. Its callers can change only `Options`."""

    settings: Settings
    encoder: LangChainEncoder | None
    """The caller's own."""
    digest: str
    """Of the settings and the judge's name."""
    judge_name: str
    judge: Judge | JudgeFactory
    """Unless there is a chat."""
    chat: Chat | None
    prompts: str
    """A digest of the prompt files that the user replaced."""
    executor: Executor | None = None
    earlier_calls: Sequence[Call] = ()
    is_checkpointed: bool = False
    reading: ReadItems | None = None
    """A pool reads its batches itself, and has vectors for what it holds."""
    adapt_toolkit: Callable[[Toolkit], Toolkit] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    """Once it is set, no request goes out."""
    on_progress: Callable[[Progress], None] | None = None
    """Gets the progress in place of the graph's `custom` stream."""

    @property
    def is_local(self) -> bool:
        """Whether the local judge decides."""
        return self.judge is LocalJudge and not self.chat

    @property
    def compute(self) -> Compute:
        return Compute(self.executor, self.settings.onnx_provider)

    def tracing(self) -> AbstractContextManager[None]:
        """Turn tracing off unless `trace` is set. LangSmith's variables are not consent to send the items away."""
        from langsmith import tracing_context

        return nullcontext() if self.settings.trace else tracing_context(enabled=False)

    def job(self, options: Any) -> Job:
        return Job(options=options or {}, setup=self.digest, prompts=self.prompts, encoder=self._signature)

    def difference_from(self, job: Job) -> str | None:
        """Name what rules out going on with this job, if anything. Vectors vary a little between machines."""
        differences = {
            "settings": job["setup"] != self.digest,
            "effort": job.get("effort", self.settings.effort) != (self.settings.effort or job.get("effort")),
            "prompts": job["prompts"] != self.prompts,
            "embeddings": not np.allclose(job["encoder"], self._signature, atol=0.02),
        }
        return next((name for name, differs in differences.items() if differs), None)

    @property
    def _signature(self) -> list[float]:
        return self.encoder.signature if self.encoder else [0.0]


def set_up(
    settings: Settings | None = None,
    model: Model | None = None,
    embeddings: Embeddings | None = None,
    judge: Judge | JudgeFactory | None = None,
    executor: Executor | None = None,
    **changes: Any,
) -> Setup:
    """Turn the arguments of a public call into a `Setup`, or raise `InputError`."""
    settings = Settings.of(settings, **changes | ({"model": model} if isinstance(model, str) else {}))
    if judge and model:
        raise InputError("give a model or a judge, not both")
    if executor is not None and not isinstance(executor, Executor):
        hint = "; for a Dask client, pass client.get_executor()" * hasattr(executor, "get_executor")
        raise InputError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}{hint}")
    chat = None if judge else _chat_for(settings.model if model is None else model, settings)
    if not (chat or judge):
        settings.refuse_without_model("base_url", "strategy", "cascade", "criteria", "prompts_dir", "rank_by")
    if not chat and settings.language.casefold() not in ("english", "en"):  # with no model, wordings are only chosen
        settings.refuse_without_model("language")
    if embeddings is None and settings.embedding_model:
        embeddings = sentence_transformer(settings.embedding_model)
    name = name_of(chat) if chat else str(getattr(judge or LocalJudge, "name", "custom"))
    return Setup(
        settings=settings,
        encoder=_encoder_for(embeddings, settings),
        digest=digest(settings.decisive(), name, type(embeddings).__name__, None),  # checkpoints hold it
        judge_name=name,
        judge=judge or LocalJudge,
        chat=chat,
        prompts=_digest_of_prompts(settings) if chat else "",
        executor=executor,
    )


def caller_for(chat: Chat, settings: Settings, earlier: Sequence[Call] = (), **parts: Any) -> Caller:
    from twopass.chat.caller import Caller
    from twopass.chat.reply_store import ReplyStore

    path = _cache_file(settings, "replies") if settings.cache_replies else None
    return Caller(chat, settings, store=ReplyStore(earlier, path, getattr(chat, "identity", None)), **parts)


class Run:
    """One run's parts, each built when it is first needed. Any process can build them again from the job."""

    def __init__(self, setup: Setup, job: Job, spent: tuple[int, int]) -> None:
        options = _options_of(job)
        if difference := setup.difference_from(job):
            raise InputError(f"this run cannot be resumed: it was begun with different {difference}")
        self.setup, self.settings = setup, setup.settings.model_copy(update=options)
        self.effort = job.get("effort", self.settings.effort)
        """Settled once there is a matcher."""
        self.models = Models(self.settings, setup.encoder)
        self.stream_writer: Callable[[Progress], None] = lambda _: None
        """Each node points it at the graph's `custom` stream."""
        self._batches_answered: Counter[tuple[int, int]] = Counter()
        self._budget = Budget(self.settings.max_calls, self.settings.max_tokens, *spent)
        self._is_factory = not setup.chat and (isinstance(setup.judge, type) or not hasattr(setup.judge, "resolve"))
        self._matcher: Matcher | None = None
        self._judge: Judge | None = None
        self._work: Cache | None = None
        self._lock = threading.RLock()

    @property
    def shows_evidence(self) -> bool:
        """Whether prompts put likely duplicates together. The evidence does not know the user's own rules."""
        settings = self.settings
        is_stock = settings.strategy == "coverage" and not (settings.criteria or settings.prompts_dir)
        return bool(self.setup.chat) and settings.similarity_checks and is_stock

    def report(self, progress: Progress) -> None:
        """Tell the caller how far the run is. Any node may call this, from any thread."""
        (self.setup.on_progress or self.stream_writer)(progress)

    def count_answered(self, round: int, splits: int) -> int:
        """Count one more answered batch of those that were sent together, and return how many there are."""
        with self._lock:
            self._batches_answered[round, splits] += 1
            return self._batches_answered[round, splits]

    def matcher(self, contents: Sequence[Content]) -> Matcher:
        """Return the list's evidence. `prepare` is the first to ask for it, except in a resumed run."""
        with self._lock:
            self._matcher = self._matcher or self.evidence_for(contents)
            return self._matcher

    def judge(self, contents: Sequence[Content]) -> Judge:
        with self._lock:
            self._judge = self._judge or self._build_judge(contents)
            return self._judge

    def capacity(self, contents: Sequence[Content]) -> Capacity:
        """Return how much one question may hold: what the judge declares, else what suits one that writes rows."""
        usual = Capacity(ROW_BATCH_SIZE, self.settings.batch_tokens, whole_list=self._is_factory)
        declared: Capacity = getattr(self.judge(contents), "capacity", None) or usual
        return replace(declared, items=size, grouped_items=size) if (size := self.settings.batch_size) else declared

    def caller(self) -> Caller:
        """Return a way to ask the run's chat model, within the run's budget."""
        assert self.setup.chat
        parts = {"budget": self._budget, "stop": self.setup.stop, "is_checkpointed": self.setup.is_checkpointed}
        return caller_for(self.setup.chat, self.settings, self.setup.earlier_calls, **parts)

    def limit_to_one_batch(self) -> None:
        if self._budget.max_calls is None or self._budget.max_calls > ONE_BATCH_REQUESTS:
            self._budget.max_calls = ONE_BATCH_REQUESTS

    def finish(self) -> None:
        """Let go of the evidence, and of the models' output that was kept in case of a kill."""
        self._matcher = self._judge = None
        if self._work:
            self._work.remove()

    def evidence_for(self, contents: Sequence[Content]) -> Matcher:
        """Choose the local models and build the evidence. No run's evidence is built anywhere else."""
        documents = documents_of(contents)
        if self.settings.cache_embeddings and (self.setup.is_checkpointed or len(documents) >= _WORTH_RESUMING):
            name = f"unfinished/{digest(len(documents), [each.text for each in documents[:_WORTH_RESUMING]])[:32]}"
            self._work = Cache(_cache_file(self.settings, name))
        needs_models = self.effort != "fast" and len(documents) > 1
        effort = self.models.effort() if needs_models else "fast"
        self.effort = effort if needs_models else self.effort or "standard"
        toolkit = self.models.toolkit(effort, self.setup.compute._replace(work=self._work, report=self._report_work))
        toolkit = self.setup.adapt_toolkit(toolkit) if self.setup.adapt_toolkit else toolkit
        rule = MergeRule(self.settings.preset, self.settings.min_score)
        return Matcher([content["id"] for content in contents], documents, toolkit, rule)

    def _report_work(self, stage: ModelWork, done: int, total: int) -> None:
        if total >= _WORTH_REPORTING:
            self.report(Progress(event="progress", node=stage, done=done, total=total))

    def _build_judge(self, contents: Sequence[Content]) -> Judge:
        setup = self.setup
        if setup.chat:
            from twopass.judges.llm.judge import LLMJudge

            return LLMJudge(self.caller(), self.settings)
        return cast(JudgeFactory, setup.judge)(self.matcher(contents)) if self._is_factory else cast(Judge, setup.judge)


@dataclass
class Context:
    """What the nodes find in LangGraph's runtime. Each invocation has its own."""

    setup: Setup
    given: Mapping[str, Any] | None = None
    """The input with the caller's own objects. A resumed run has only their data."""
    portal: BlockingPortal | None = None
    """In a blocking invocation, the way into the event loop that runs the judge."""
    _run: Run | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self, job: Job, spent: tuple[int, int] = (0, 0)) -> Run:
        """Return this invocation's run. `spent` is the calls and tokens of the steps before its first."""
        _options_of(job)  # a remote caller can put a job of its own into any one step
        with self._lock:
            self._run = self._run or Run(self.setup, job, spent)
            return self._run


def _options_of(job: Job) -> dict[str, Any]:
    with explained("option"):
        return Options.model_validate(job["options"]).model_dump(exclude_unset=True)


def _digest_of_prompts(settings: Settings) -> str:
    """Read the prompts, so that a faulty file is refused before any work, and return their digest."""
    from twopass.judges.llm.prompts import Prompts

    return Prompts(settings).digest


def _chat_for(model: object, settings: Settings) -> Chat | None:
    if model is None:
        return None
    from langchain_core.runnables import Runnable

    from twopass.chat.langchain import LangChainChat, chat_models_in
    from twopass.chat.providers import named_chat

    if isinstance(model, str) and model.strip():
        return named_chat(model, settings)
    if isinstance(model, Runnable) and any(chat_models_in(model)):
        return LangChainChat(model, settings)
    if isinstance(model, Chat):
        return model
    raise InputError(f"model must be a name, a LangChain chat model or a twopass Chat, not {type(model).__name__}")


def _encoder_for(embeddings: Embeddings | None, settings: Settings) -> LangChainEncoder | None:
    if embeddings is None:
        return None
    return LangChainEncoder(embeddings, _cache_file(settings, "embeddings") if settings.cache_embeddings else None)


def _cache_file(settings: Settings, name: str) -> Path:
    return (settings.cache_dir or user_cache_path("twopass")) / f"{name}.sqlite"
