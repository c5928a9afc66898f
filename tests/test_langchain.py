"""The LangChain parts, each inside the thing that it is made for."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

import pytest
from langchain.agents import create_agent
from langchain_classic.retrievers import ContextualCompressionRetriever, MergerRetriever
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from tests.support.scripted import Scripted, says
from twopass import InputError, RunError, Settings
from twopass.langchain import Deduplicator, dedup_node, dedup_tool

IDEAS = ["Reopen the library", "Plant trees", "Run a night bus", "Plant trees"]
KEPT = IDEAS[:3]


@pytest.fixture(params=["sync", "async"])
def call(request):
    """Calls a method by its name, or its async twin."""

    async def call(part, method, *arguments):
        if request.param == "sync":
            return getattr(part, method)(*arguments)
        return await getattr(part, f"a{method}")(*arguments)

    return call


class Letters(Embeddings):
    def embed_query(self, text):
        return [text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def documents(texts=IDEAS):
    return [Document(text, metadata={"source": f"{n}.txt"}) for n, text in enumerate(texts)]


def retriever():
    return InMemoryVectorStore.from_documents(documents(), Letters()).as_retriever()


async def test_a_retriever_loses_its_duplicates_and_keeps_its_order(call):
    plain = retriever()
    compressing = ContextualCompressionRetriever(base_compressor=Deduplicator(), base_retriever=plain)
    found = plain.invoke("planting trees")
    assert [each.page_content for each in found[:2]] == ["Plant trees"] * 2
    assert await call(compressing, "invoke", "planting trees") == [found[0], *found[2:]]


async def test_merged_retrievers_may_repeat_an_id(call):
    twice = MergerRetriever(retrievers=[retriever()] * 2)
    compressing = ContextualCompressionRetriever(base_compressor=Deduplicator(), base_retriever=twice)
    assert sorted(each.page_content for each in await call(compressing, "invoke", "trees")) == sorted(KEPT)


async def test_the_callers_own_documents_come_back_unchanged_with_the_blank_ones(call):
    given = documents([" ", *IDEAS, ""])
    kept = await call(Deduplicator(), "transform_documents", given)
    assert list(map(id, kept)) == [id(given[n]) for n in (0, 1, 2, 3, 5)]
    assert given == documents([" ", *IDEAS, ""])


@pytest.mark.parametrize("given", [[], documents()])
def test_metadata_keeps_documents_apart(given):
    assert Deduplicator(within=["metadata.source"]).transform_documents(given) == given


def test_a_model_sees_the_query_but_removes_nothing_unless_allowed(monkeypatch):
    def kept(**settings):
        model = Scripted(then=says({"Run": "irrelevant"}))
        found = Deduplicator(model=model, similarity_checks=False, **settings).compress_documents(documents(), "Parks?")
        assert "Parks?" in model.prompts[0]
        return [each.page_content for each in found]

    assert kept() == KEPT
    assert kept(allow_removal=True) == kept(settings=Settings(allow_removal=True)) == KEPT[:2]
    monkeypatch.setenv("TWOPASS_ALLOW_REMOVAL", "true")
    assert kept() == KEPT[:2]


class ToolCalling(FakeMessagesListChatModel):
    def bind_tools(self, tools, **_):
        return self


async def tool_messages(call, tool, *tries):
    """Run an agent whose model calls the tool with each of these arguments in turn."""
    turns = [AIMessage("", tool_calls=[{"name": tool.name, "args": a, "id": str(n)}]) for n, a in enumerate(tries)]
    agent = create_agent(ToolCalling(responses=[*turns, AIMessage("Done.")]), [tool], checkpointer=InMemorySaver())
    state = await call(agent, "invoke", {"messages": ["Tidy my list."]}, {"configurable": {"thread_id": "1"}})
    assert state["messages"][-1].content == "Done."
    return [message for message in state["messages"] if isinstance(message, ToolMessage)]


def test_the_tool_has_two_arguments():
    parameters = convert_to_openai_tool(dedup_tool())["function"]["parameters"]
    assert (list(parameters["properties"]), parameters["required"]) == (["items", "context"], ["items"])


async def test_an_agent_is_told_of_its_mistakes_and_then_gets_its_answer(call):
    tries = {"items": ["Plant trees", " "]}, {"items": IDEAS, "model": "other"}, {"items": IDEAS, "context": "A town"}
    blank, extra, good = await tool_messages(call, dedup_tool(), *tries)
    assert (blank.status, extra.status, good.status) == ("error", "error", "success")
    assert "position 1" in blank.content
    assert "model" in extra.content
    answer = json.loads(good.content)
    assert (answer["status"], answer["problem"]) == ("ok", None)
    assert answer["survivors"][0] == {"item": "Plant trees", "id": "1", "priority": "primary", "support": 2}
    assert sorted(each["item"] for each in answer["survivors"]) == sorted(KEPT)
    assert [(each["id"], each["absorbed_into"]) for each in answer["dropped"]] == [("3", "1")]


@pytest.mark.parametrize(("status", "max_calls"), [("failed", None), ("degraded", 0)])
def test_the_tool_says_that_a_run_went_wrong_and_keeps_the_items(status, max_calls):
    answer = dedup_tool(model=Scripted(then="nonsense"), max_calls=max_calls).invoke({"items": KEPT})
    assert (answer["status"], bool(answer["problem"])) == (status, True)
    assert sorted(each["item"] for each in answer["survivors"]) == sorted(KEPT)


class DictState(TypedDict):
    ideas: list
    kept: list


@dataclass
class DataclassState:
    ideas: list
    kept: list = field(default_factory=list)


class ModelState(BaseModel):
    ideas: list
    kept: list = []


@pytest.mark.parametrize("schema", [DictState, DataclassState, ModelState])
async def test_a_node_serves_each_turn_of_a_parent_graph(call, schema):
    builder = StateGraph(schema).add_node("dedup", dedup_node("ideas", "kept")).add_edge(START, "dedup")
    graph, thread = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}, "recursion_limit": 3}
    for ideas, kept in ((IDEAS, KEPT), (["Fix the roof"] * 2, ["Fix the roof"]), ([], [])):
        assert await call(graph, "invoke", {"ideas": ideas}, thread) == {"ideas": ideas, "kept": kept}


def test_a_node_reads_its_context_from_the_state_and_may_replace_its_input():
    model = Scripted()
    node = dedup_node("ideas", "ideas", context_key="goal", model=model)
    assert node.invoke({"ideas": IDEAS, "goal": "A greener town"}) == {"ideas": KEPT}
    assert "A greener town" in model.prompts[0]


@pytest.mark.parametrize("state", [{"ideas": IDEAS}, DataclassState(IDEAS)])
def test_a_node_names_the_key_that_the_state_lacks(state):
    with pytest.raises(InputError, match="no 'idea'"):
        dedup_node("idea", "kept").invoke(state)


@pytest.fixture(params=["compressor", "node"])
def survivors(request, call):
    async def survivors(given, **settings):
        if request.param == "compressor":
            return await call(Deduplicator(**settings), "compress_documents", given, "A town")
        return (await call(dedup_node("ideas", "kept", **settings), "invoke", {"ideas": given}))["kept"]

    return survivors


async def test_a_failed_run_raises(survivors):
    with pytest.raises(RunError, match="failed"):
        await survivors(documents(), model=Scripted(then="nonsense"))


async def test_a_degraded_run_warns_and_keeps_what_is_undecided(survivors, caplog):
    assert await survivors(documents(KEPT), model=Scripted(), max_calls=0) == documents(KEPT)
    assert "degraded_run" in caplog.text
    assert "budget" in caplog.text


@pytest.mark.parametrize("make", [Deduplicator, dedup_tool, partial(dedup_node, "ideas", "kept")])
@pytest.mark.parametrize("settings", [{"min_scor": 0.5}, {"min_score": 7}, {"rank_by": "cost"}, {"model": 3}])
def test_bad_settings_fail_when_the_part_is_made(make, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        make(**settings)


def test_the_compressor_reads_only_the_metadata_that_it_is_told_to():
    given = [Document(text, metadata={"image": b"\xff", "source": n // 4}) for n, text in enumerate([*IDEAS, IDEAS[0]])]
    assert Deduplicator(within=["metadata.source"]).transform_documents(given) == [*given[:3], given[4]]
    titled = [Document("", metadata={"title": text}) for text in IDEAS]
    assert Deduplicator(text_fields=["metadata.Title"]).transform_documents(titled) == titled[:3]
    with pytest.raises(InputError, match="no item has the text field"):
        Deduplicator(text_fields=["metadata.titel"]).transform_documents(titled)


def test_the_compressor_reads_the_fields_of_a_subclass():
    class Chunk(Document):
        source: str

    given = [Chunk(page_content="Plant trees", source=source) for source in "aba"]
    assert Deduplicator(within=["source"]).transform_documents(given) == given[:2]


def test_the_compressor_takes_hits_that_all_lack_a_field_and_warns(caplog):
    given = list(map(Document, IDEAS))
    assert Deduplicator(within=["metadata.source"], near={"metadata.page": 1}).transform_documents(given) == given[:3]
    assert "metadata.page, metadata.source" in caplog.text


async def test_a_retrievers_handlers_see_the_compressors_calls(call):
    class Counting(BaseCallbackHandler):
        calls = 0

        def on_chat_model_start(self, *_, **__):
            self.calls += 1

    compressor = Deduplicator(model=FakeMessagesListChatModel(responses=[AIMessage('{"groups": []}')]))
    await call(compressor, "compress_documents", list(map(Document, KEPT)), "A town", [handler := Counting()])
    assert handler.calls >= 1
