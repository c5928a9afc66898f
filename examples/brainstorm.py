"""A LangGraph loop that brainstorms until a pool holds enough distinct ideas, or new ones have become rare.

python examples/brainstorm.py "Ways to cut waiting times at a clinic" ideas.db    # needs OPENAI_API_KEY
"""

import sys
from typing import Any, Literal, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from twopass import Pool

MOST_ROUNDS, RARE = 10, 0.1


class Brainstorm(TypedDict, total=False):
    question: str
    wanted: int
    rounds: int
    fresh: list[str]
    best: list[str]


def brainstorm_graph(writer: BaseChatModel, pool: Pool) -> CompiledStateGraph[Any, Any, Any, Any]:
    def propose(state: Brainstorm) -> Brainstorm:
        held = "\n".join(pool.survivors)
        reply = writer.invoke(f"{state['question']}\nGive ten ideas, one a line, and nothing else. We have:\n{held}")
        return {"fresh": [line for line in reply.text.splitlines() if line.strip()]}

    def collect(state: Brainstorm) -> Brainstorm:
        pool.add(state["fresh"]).raise_for_status()
        return {"rounds": state.get("rounds", 0) + 1}

    def go_on(state: Brainstorm) -> Literal["propose", "choose"]:
        is_done = len(pool) >= state["wanted"] or pool.novelty < RARE or state["rounds"] >= MOST_ROUNDS
        return "choose" if is_done else "propose"

    def choose(state: Brainstorm) -> Brainstorm:
        return {"best": pool.result().top(10)}

    graph = StateGraph(Brainstorm).add_sequence([propose, collect]).add_node(choose)
    return graph.add_edge(START, "propose").add_conditional_edges("collect", go_on).compile()


if __name__ == "__main__":
    question, path = sys.argv[1:]
    with Pool(path, question, model="gpt-5-mini", rank_by="impact for effort") as ideas:
        loop = brainstorm_graph(ChatOpenAI(model="gpt-5-mini"), ideas)
        print(*loop.invoke({"question": question, "wanted": 50})["best"], sep="\n")
