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
from twopass.errors import TwopassError
from twopass.graph.compiled import Graph
from twopass.models.job import Job
from twopass.runtime import Context, Run, Setup

_ACCOUNT = "account"


def metered(graph: Graph, ledger: Ledger) -> Graph:
    """With no model, there is nothing to spend."""
    if not graph.setup.chat:
        return graph
    return _Graph(**vars(graph) | {"setup": _Setup(**vars(graph.setup)), "ledger": ledger})


class _Setup(Setup):
    def job(self, options: Any) -> Job:
        if not isinstance(options, Mapping):
            return super().job(options)
        chosen = {name: value for name, value in options.items() if name != _ACCOUNT}
        return cast(Job, {**super().job(chosen), _ACCOUNT: options.get(_ACCOUNT)})


class _Run(Run):
    def __init__(self, setup: Setup, job: Job, ledger: Ledger, store: BaseStore) -> None:
        super().__init__(setup, job, (0, 0))
        self._budget = self._account = ledger.find(job.get(_ACCOUNT), store)

    def limit_to_one_batch(self) -> None:
        self._account.limit_to_one_batch()


@dataclass(kw_only=True)
class _Context(Context):
    ledger: Ledger
    store: BaseStore
    opened: Account | None
    """Held, so that it stays in memory until `prepare` asks for it."""

    def run(self, job: Job, spent: tuple[int, int] = (0, 0)) -> Run:
        with self._lock:
            self._run = self._run or _Run(self.setup, job, self.ledger, self.store)
        run = super().run(job)
        if job.get("is_one_batch"):  # now, and not in the worker: a caller can pause before that and edit the job
            run.limit_to_one_batch()
        return run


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
        given = invocation["context"].given
        return invocation | {"context": _Context(self.setup, given, ledger=self.ledger, store=self.store, opened=opened)}
