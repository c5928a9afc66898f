import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from tests.support.data import lettered
from tests.support.promises import fates
from tests.support.scripted import Scripted
from twopass import build_graph

INPUT = {"items": lettered(["Run a night bus", "Run a night bus", "Mend the wall"])}
THREAD = {"configurable": {"thread_id": "t"}}


def request_in(output):
    return output["__interrupt__"][0].value


def test_a_person_overrules_a_paused_run_from_another_graph_without_a_new_call(tmp_path):
    model, path = Scripted(), str(tmp_path / "runs.sqlite")
    with SqliteSaver.from_conn_string(path) as saver:
        plan = request_in(build_graph(model=model, review=True, checkpointer=saver).invoke(INPUT, THREAD))["plan"]
    calls = len(model.prompts)
    with SqliteSaver.from_conn_string(path) as saver:
        graph = build_graph(model=model, review=True, checkpointer=saver)
        result = graph.invoke(Command(resume=plan.replace("RETRACT  b", "KEEP b")), THREAD)["result"]
    assert (fates(result)["b"], result.decisions[1].source, result.route[-1]) == ("keep", "person", "review")
    assert len(model.prompts) == calls


@pytest.mark.parametrize(("answer", "cause"), [("[group]\nKEEP z", "line 2"), ("", "no line for"), (7, "plan's text")])
async def test_a_faulty_answer_is_asked_for_again(answer, cause):
    graph = build_graph(model=Scripted(), review=True, checkpointer=InMemorySaver())
    await graph.ainvoke(INPUT, THREAD)
    for _ in range(2):
        assert cause in request_in(await graph.ainvoke(Command(resume=answer), THREAD))["error"]
    output = await graph.ainvoke(Command(resume=True), THREAD)
    assert ("__interrupt__" in output, fates(output["result"])["b"]) == (False, "a")


def test_review_is_off_by_default():
    assert "review" not in build_graph(model=Scripted()).nodes
