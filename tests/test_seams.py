"""Where a user's judge, embeddings, parent graph or stored files meet the graph."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, TypedDict

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding, Embeddings
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from tests.fixtures.release import Cacheable, HashEmbeddings
from tests.support.data import DISTINCT
from tests.support.lists import invented
from tests.support.scripted import Scripted
from twopass import InputError, build_graph, deduplicate, estimate, find_contradictions
from twopass.models.questions import Answer, Capacity, Conflict
from twopass.models.verdicts import keep

THREAD = {"configurable": {"thread_id": "twopass"}}


class Keeper:
    name = "keeper"

    def __init__(self):
        self.sizes = []

    async def resolve(self, question):
        self.sizes += [len(question.shown)] if question.node == "resolve_overlaps" else []
        return Answer(verdicts=[(ask["id"], keep()) for ask in question.asks])

    async def rank(self, question):
        return Answer()


class Salted(Embeddings):
    """It names no model, so only its vectors tell one from another."""

    def __init__(self, salt):
        self._salt = salt

    def embed_documents(self, texts):
        return DeterministicFakeEmbedding(size=32).embed_documents([self._salt + text for text in texts])

    def embed_query(self, text):
        raise NotImplementedError


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_resume_refuses_other_embeddings_of_the_same_class(is_finished):
    saver = InMemorySaver()
    graph = build_graph(embeddings=Salted("a"), checkpointer=saver)
    graph.invoke({"items": DISTINCT}, THREAD, interrupt_before=[] if is_finished else ["prioritize"])
    with pytest.raises(InputError, match="different embeddings"):
        deduplicate(DISTINCT, embeddings=Salted("b"), checkpointer=saver)
    assert deduplicate(DISTINCT, embeddings=Salted("a"), checkpointer=saver).status == "ok"


def test_a_resume_refuses_prompts_whose_files_changed(tmp_path):
    (tmp_path / "preset_ideas.txt").write_text("Be strict.")
    run = {"model": Scripted(), "prompts_dir": tmp_path, "checkpointer": InMemorySaver()}
    build_graph(**run).invoke({"items": DISTINCT}, THREAD, interrupt_before=["prioritize"])
    (tmp_path / "preset_ideas.txt").write_text("Be lenient.")
    with pytest.raises(InputError, match="different prompts"):
        deduplicate(DISTINCT, **run)
    with pytest.raises(InputError, match="different prompts"):
        build_graph(**run).invoke(None, THREAD)


def test_a_judge_that_is_callable_is_no_factory():
    class Callable(Keeper):
        def __call__(self):
            raise AssertionError

    assert deduplicate(DISTINCT, judge=Callable(), prioritize=False).survivors == DISTINCT


def test_a_judge_declares_its_capacity():
    judge = Keeper()
    judge.capacity = Capacity(items=5)
    deduplicate(DISTINCT, judge=judge, prioritize=False, cross_rounds=0)
    assert (max(judge.sizes), sum(judge.sizes)) == (5, len(DISTINCT))


def test_an_estimate_takes_a_model_object_and_does_not_call_it():
    model = Scripted()
    assert estimate(DISTINCT, model=model) == estimate(DISTINCT)
    assert model.prompts == []


def test_contradictions_are_put_to_a_users_judge():
    class Quarreller(Keeper):
        async def find_conflicts(self, question):
            return Answer(conflicts=[Conflict(item, question.shown, "So.") for item in question.shown])

    items = ["Uploads are scanned for viruses.", DISTINCT[0], "Every upload goes through a virus scanner."]
    found = find_contradictions(items, judge=Quarreller())
    assert ([pair.ids for pair in found.pairs], found.judge) == ([("0", "2")], "keeper")
    with pytest.raises(InputError, match="Keeper cannot look for contradictions"):
        find_contradictions(items, judge=Keeper())


def test_exact_copies_share_their_contradictions():
    found = find_contradictions(["The cache is safe.", "The cache is not safe.", "The cache is safe.", DISTINCT[0]])
    assert ([pair.ids for pair in found.pairs], found.skipped) == ([("0", "1"), ("1", "2")], ["3"])


class Parent(TypedDict):
    items: list
    result: Any


@pytest.mark.parametrize("method", ["invoke", "ainvoke"])
async def test_a_parents_recursion_limit_and_context_do_not_reach_the_subgraph(method):
    parent = StateGraph(Parent).add_node("twopass", build_graph(model=Scripted(), batch_size=8))
    run = getattr(parent.add_edge(START, "twopass").compile(), method)
    state = run({"items": invented(20).inputs["items"]}, {"recursion_limit": 3}, context={"setup": "the parent's"})
    result = (await state if method == "ainvoke" else state)["result"]
    assert result.status == "ok"
    assert len(result.route) > 3


@pytest.mark.parametrize("stop", ["prepare", "finalize"])
def test_an_id_over_64_bits_is_checkpointed(stop):
    items, saver = [{"id": 2**70 + n, "text": text} for n, text in enumerate(DISTINCT)], InMemorySaver()
    graph = build_graph(checkpointer=saver)
    graph.invoke({"items": items, "pinned": [2**70]}, THREAD, interrupt_before=[stop])
    assert graph.invoke(None, THREAD)["result"].survivors == items
    assert graph.get_state(THREAD).values["result"].items == items
    assert deduplicate(items, checkpointer=InMemorySaver()).decisions[0].id == str(2**70)


def damage(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(statement).rowcount


@pytest.mark.parametrize("value", ["x'00ff13'", "substr(value, 1, 16)", "'text'", "7"])
def test_a_damaged_cache_row_is_a_miss(tmp_path, value):
    run = {"model": Cacheable(), "embeddings": HashEmbeddings(), "cache_replies": True, "cache_dir": tmp_path}
    first = deduplicate(DISTINCT, **run)
    for name in ("replies", "embeddings"):
        damage(tmp_path / f"{name}.sqlite", f"UPDATE entries SET value = {value}")
    again = deduplicate(DISTINCT, **run)
    assert (again.decisions, any(call.cached for call in again.calls)) == (first.decisions, False)
    assert all(call.cached for call in deduplicate(DISTINCT, **run).calls)


@pytest.mark.parametrize(
    "change",
    [
        "checkpoint = x'c1'",
        "checkpoint = substr(checkpoint, 1, 90)",
        "checkpoint = x'07'",
        "type = '?'",
        "metadata = '{'",
    ],
)
def test_a_damaged_checkpoint_row_is_bad_input(cli, tmp_path, change):
    (tmp_path / "items.json").write_text(json.dumps(DISTINCT))
    command = "dedup", tmp_path / "items.json", "--checkpoint", tmp_path / "run.sqlite"
    cli(*command)
    damage(tmp_path / "run.sqlite", f"UPDATE checkpoints SET {change}")
    code, out, err = cli(*command)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "checkpoint" in err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_a_full_standard_output_is_one_line_and_exit_2():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "twopass", "plan", Path(__file__).parent / "fixtures" / "result-format-1.json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "twopass: cannot write the output: No space left on device\n")
