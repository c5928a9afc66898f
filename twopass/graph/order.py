"""The node `order`, which runs with `rank_by`: small shuffled sets, in rounds that close in on the top."""

from langgraph.runtime import Runtime

from twopass.checks.ordering import EXPLAINED, on_one_scale, rounds_for
from twopass.graph.batching import Batcher
from twopass.graph.halving import halve_failed
from twopass.graph.history import halt_in, latest_round, orders_in, rank_reasons_in, refused_in
from twopass.graph.repair import repair_rounds_left
from twopass.graph.state import Doubts, Position, State, next_round, run_of
from twopass.graph.survivors import stand_ins
from twopass.models.findings import Diagnostic, diagnostic, marked
from twopass.models.questions import Ask
from twopass.runtime import Context, Run

_PLACED_SHOWN = 4
"""How many placed items repair shows with one that has no place."""


def order(state: State, runtime: Runtime[Context]) -> State:
    """Hand the items that the last round left without a place to repair, or else send the next round."""
    run = run_of(state, runtime)
    if smaller := halve_failed(state, run):
        return smaller
    if state["position"]["stage"] != "order":
        return _ask(state | State(position=state["position"] | Position(stage="order", stage_rounds=0)), run)
    unplaced = list(dict.fromkeys(item for attempt in latest_round(state) for item in attempt.get("unanswered", ())))
    findings, refused = marked("resolved", map(_unplaced, unplaced)), refused_in(state)
    if (worth_asking := [item for item in unplaced if item not in refused]) and repair_rounds_left(state, run) > 0:
        return State(findings=findings, doubts=Doubts(asks=_asks_again(worth_asking, state, run)))
    update = _ask(state, run)
    return update | State(findings=findings + update.get("findings", []))


def best_first(state: State) -> list[str]:
    """Put the judge's orders on one scale. Those that it explained stay on top, whatever that last call added."""
    explained = rank_reasons_in(state)
    return sorted(on_one_scale(orders_in(state)), key=lambda item: item not in explained)


def _ask(state: State, run: Run) -> State:
    """Send the next round, the last of which asks for reasons. After that, report what has no place or reason."""
    survivors, refused = list(stand_ins(state).values()), refused_in(state)
    if len(survivors) < 2:
        return State()
    batcher, done = Batcher(run, state, "order"), state["position"]["stage_rounds"]
    rounds = rounds_for(len(survivors), batcher.most_items)
    if done <= len(rounds) and not halt_in(state):
        contenders = [item for item in (best_first(state) if done else survivors) if item not in refused]
        size, times = rounds[done] if done < len(rounds) else (EXPLAINED, 1)
        asks = [_ask_about(item, [], is_explained=done == len(rounds)) for item in contenders[:size]]
        if len(asks) > 1:
            batches = [batch for time in range(times) for batch in batcher.shuffled_sets(asks, time)]
            return next_round(state, "order", batches, stage="order", stage_rounds=done + 1, repair_rounds=0)
    placed = best_first(state)
    unexplained = set(placed[:EXPLAINED]) - rank_reasons_in(state).keys()
    lacking = unexplained | (set(survivors) - set(placed))
    return State(findings=marked("open", [_unplaced(item) for item in survivors if item in lacking]))


def _asks_again(items: list[str], state: State, run: Run) -> list[Ask]:
    """Show each item with a few others of its round, from the best to the worst."""
    survivors, closed = list(stand_ins(state).values()), {*items, *refused_in(state)}
    rounds = rounds_for(len(survivors), Batcher(run, state, "order").most_items)
    is_explained = (done := state["position"]["stage_rounds"]) > len(rounds)
    rivals = best_first(state)[: EXPLAINED if is_explained else rounds[done - 1].contenders]
    others = [item for item in rivals if item not in closed]
    shown = others[:: len(others) // _PLACED_SHOWN + 1]
    return [_ask_about(item, shown, is_explained=is_explained) for item in items]


def _ask_about(item: str, others: list[str], *, is_explained: bool) -> Ask:
    return Ask(id=item, compare_with=others, concern="explain") if is_explained else Ask(id=item, compare_with=others)


def _unplaced(item: str) -> Diagnostic:
    return diagnostic("missing_place", [item], f"{item!r} did not get one place in an order, or a reason for it.")
