"""A graph that charges its requests to the ledger, and believes nothing that the state says was spent.

An input opens an account, whose name travels in the options to `prepare`, and from there in the job. A caller can
read the name and move it about, but can neither make one up nor lower what it stands for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.store.base import BaseStore

from graphs.ledger import Account, Ledger
from twopass.errors import InputError, TwopassError
from twopass.graph.compiled import Graph
from twopass.models.job import Job
from twopass.runtime import Context, Run, Setup

_ACCOUNT = "account"
_NO_ACCOUNT = (
    "the server has no record of what this run has spent, so it cannot hold it to a budget. Send its items again as"
    " a new run. If it was paused before an upgrade, a server without TWOPASS_MAX_CALLS and TWOPASS_MAX_TOKENS can"
    " finish it"
)


def metered(graph: Graph, ledger: Ledger) -> Graph:
    """With no model, there is nothing to spend."""
    if not graph.setup.chat:
        return graph
    attributes: dict[str, Any] = vars(graph) | {"setup": _Setup(**vars(graph.setup))}
    return _Graph(ledger=ledger, **attributes)


class _Setup(Setup):
    def job(self, options: Any) -> Job:
        if not isinstance(options, Mapping):
            return super().job(options)
        chosen = {name: value for name, value in options.items() if name != _ACCOUNT}
        return cast(Job, {**super().job(chosen), _ACCOUNT: options.get(_ACCOUNT)})


class _Run(Run):
    def __init__(self, setup: Setup, job: Job, spent: tuple[int, int], account: Account | None) -> None:
        super().__init__(setup, job, spent)
        if account:
            self._budget = account
        elif (self.settings.max_calls, self.settings.max_tokens) != (None, None):
            # A job from before the ledger looks just like one whose account a caller has removed.
            raise InputError(_NO_ACCOUNT)


@dataclass(kw_only=True)
class _Context(Context):
    ledger: Ledger
    store: BaseStore
    opened: Account | None
    """Held, so that it stays in memory until `prepare` asks for it."""

    def run(self, job: Job, spent: tuple[int, int] = (0, 0)) -> Run:
        with self._lock:
            self._run = self._run or _Run(self.setup, job, spent, self.ledger.find(job.get(_ACCOUNT), self.store))
        return super().run(job)


class _Graph(Graph):
    def __init__(self, *, ledger: Ledger, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.ledger = ledger

    def _invocation(self, input: Any, config: RunnableConfig | None) -> dict[str, Any]:
        if self.store is None:
            raise TwopassError("a served graph needs a store for its ledger: outside a server, use build_graph")
        opened = None
        if isinstance(input, Mapping) and isinstance(options := input.get("options") or {}, Mapping):
            opened = self.ledger.open(self.store)
            input = {**input, "options": {**options, _ACCOUNT: opened.name}}
        invocation = super()._invocation(input, config)
        context = _Context(self.setup, invocation["context"].given, ledger=self.ledger, store=self.store, opened=opened)
        return invocation | {"context": context}
