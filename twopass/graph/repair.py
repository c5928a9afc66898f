"""The node `repair`, which puts a check's doubts to the judge. The answers return to that check."""

from langgraph.runtime import Runtime

from twopass.checks.repairs import asks_for
from twopass.checks.resolution import Resolution
from twopass.graph.batching import Batcher
from twopass.graph.history import halt_in, refused_in
from twopass.graph.state import State, next_round, run_of
from twopass.models.findings import Diagnostic
from twopass.models.questions import Ask
from twopass.runtime import Context, Run


def repair(state: State, runtime: Runtime[Context]) -> State:
    """Batch the doubted items, and count the round."""
    batcher, asks = Batcher(run_of(state, runtime), state, "repair"), state["doubts"]["asks"]
    return next_round(state, "repair", batcher.again(asks), repair_rounds=state["position"]["repair_rounds"] + 1)


def repair_rounds_left(state: State, run: Run) -> int:
    return 0 if halt_in(state) else run.settings.repair_rounds - state["position"]["repair_rounds"]


def overlap_asks(state: State, run: Run, resolution: Resolution, doubts: list[Diagnostic]) -> list[Ask]:
    """Turn doubts about pass 1 into what the judge is asked. That is nothing if no round of repair is left."""
    if not doubts or repair_rounds_left(state, run) <= 0:
        return []
    asks = asks_for(doubts, resolution, run.matcher(state["intake"]["contents"]), refused_in(state))
    return list(filter(Batcher(run, state, "repair").can_show, asks)) if asks else []
