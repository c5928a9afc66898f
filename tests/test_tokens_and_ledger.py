"""The parts of the served graph that need no server."""

import gc

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from graphs.ledger import Ledger
from graphs.metered import metered
from graphs.tokens import VARIABLE, Tokens
from tests.support.data import DISTINCT
from twopass import Settings, build_graph
from twopass.errors import InputError
from twopass.models.calls import Call

ONE, TWO = "first-token-0123456789", "second-token-0123456789"
THREAD = {"configurable": {"thread_id": "old"}}


def test_each_token_has_its_own_owner(monkeypatch):
    monkeypatch.setenv(VARIABLE, f"{ONE}, {TWO}\n")
    tokens = Tokens.from_environment()
    headers = [f"Bearer {ONE}", f"bearer {TWO}", f"Basic {ONE}", f"Bearer {ONE[:-1]}", f"Bearer {tokens.owners[0]}", ""]
    assert [tokens.owner_of(header.encode()) for header in headers] == [*tokens.owners, None, None, None, None]
    assert len(set(tokens.owners)) == 2


@pytest.mark.parametrize("value", ["", " , ", "short", f"{ONE},{TWO}é"])
def test_unusable_tokens_are_refused_and_not_shown(monkeypatch, value):
    monkeypatch.setenv(VARIABLE, value)
    with pytest.raises(InputError, match=VARIABLE) as error:
        Tokens.from_environment()
    assert TWO not in str(error.value)


def test_a_host_with_its_own_check_is_not_left_open(monkeypatch):
    assert Tokens.from_environment() is None
    monkeypatch.setenv("LANGGRAPH_AUTH_TYPE", "langsmith")
    with pytest.raises(InputError, match=VARIABLE):
        Tokens.from_environment()


def test_an_account_outlives_a_restart_and_a_cancelled_call_stays_charged():
    store, ledger = InMemoryStore(), Ledger(Settings.of(max_calls=1))
    account = ledger.open(store)
    assert account.reserve(100) is None
    account.settle(100, Call(node="resolve_overlaps", model="served", messages=[]))
    ledger.flush()
    again = Ledger(ledger.settings).find(account.name, store)
    assert (again.calls, again.tokens) == (1, 100)
    assert "used up" in again.reserve(1)
    assert [ledger.find(name, store) for name in (account.name, "made-up", None, [])] == [account, None, None, None]


def test_an_account_that_cannot_be_saved_is_kept_in_memory():
    class Failing(InMemoryStore):
        def put(self, *_, **__):
            raise OSError("full")

    store, ledger = Failing(), Ledger(Settings.of())
    account = ledger.open(store)
    account.reserve(100)
    name = account.name
    del account
    ledger.flush()
    gc.collect()
    assert ledger.find(name, store).calls == 1


@pytest.fixture
def upgraded(endpoint):
    """Pauses a run on a graph with no ledger, and returns a metered graph that has its thread."""

    def upgrade(pause_after, **budget):
        settings = Settings.of(model="served", base_url=endpoint.url, **budget)
        old = build_graph(settings, review=True).copy({"checkpointer": InMemorySaver()})
        old.invoke({"items": DISTINCT[:3]}, THREAD, interrupt_after=pause_after)
        endpoint.requests.clear()
        return metered(old, Ledger(settings)).copy({"store": InMemoryStore()})

    return upgrade


def test_a_run_with_no_account_goes_on_if_there_is_no_budget(upgraded, endpoint):
    assert upgraded(["prepare"]).invoke(None, THREAD)["result"].status == "ok"
    assert endpoint.requests


@pytest.mark.parametrize("budget", ["max_calls", "max_tokens"])
def test_under_a_budget_it_is_refused_with_the_remedy(upgraded, endpoint, budget):
    with pytest.raises(InputError, match=f"without.*TWOPASS_{budget.upper()}"):
        upgraded(["prepare"], **{budget: 100_000}).invoke(None, THREAD)
    assert endpoint.requests == []


def test_a_review_needs_no_account(upgraded):
    assert upgraded([], max_calls=10).invoke(Command(resume=True), THREAD)["result"].route[-1] == "review"
