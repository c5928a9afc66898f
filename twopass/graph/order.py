"""With `rank_by`, has the judge order the survivors: small shuffled sets, in rounds that close in on the top."""

from typing import Literal

from twopass.checks.ordering import EXPLAINED, on_one_scale, rounds_for
from twopass.graph.ask import Errand, errands
from twopass.graph.batching import Batcher
from twopass.graph.state import State, halts_in, refused_in, run_of
from twopass.graph.survivors import stand_ins
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.questions import Ask
from twopass.runtime import Context, Run

_BEARINGS = 4
"""How many placed items repair shows with one that has no place."""


def order(state: State, context: Context) -> State:
    run = run_of(state, context)
    if state["phase"] != "order":
        return _next_round(state | State(phase="order"), run)
    latest = [attempt for attempt in state["attempts"] if attempt["step"] == len(state["route"])]
    unplaced = list(dict.fromkeys(item for attempt in latest for item in attempt.get("unanswered", ())))
    findings, refused = [_unplaced(item) for item in unplaced], refused_in(state)
    worth_asking = [item for item in unplaced if item not in refused]
    if worth_asking and not halts_in(state) and state["repair_rounds"] < run.settings.repair_rounds:
        return State(findings=findings, asks=_asks_again(worth_asking, state, run), batches=[])
    return _next_round(state, run) | State(findings=findings)


def after_ordering(state: State, context: Context) -> list[Errand] | Literal["repair", "finalize"]:
    return errands("judge_orders", state, context) or ("repair" if state["asks"] else "finalize")


def best_first(state: State) -> list[str]:
    """Those that were explained stay on top, whatever the call that explained them added."""
    return sorted(on_one_scale(state["orders"]), key=lambda item: item not in state["rank_reasons"])


def _next_round(state: State, run: Run) -> State:
    survivors, refused = list(stand_ins(state).values()), refused_in(state)
    batcher, done = Batcher(run, state, "order"), state["route"].count("order")
    rounds = rounds_for(len(survivors), batcher.most_items)
    update = State(phase="order", asks=[], batches=[], repair_rounds=0)
    if len(survivors) < 2:
        return update
    if done <= len(rounds) and not halts_in(state):
        contenders = [item for item in (best_first(state) if done else survivors) if item not in refused]
        size, times = rounds[done] if done < len(rounds) else (EXPLAINED, 1)
        asks = [_ask(item, [], is_explained=done == len(rounds)) for item in contenders[:size]]
        if len(asks) > 1:
            batches = [batch for time in range(times) for batch in batcher.shuffled_sets(asks, time)]
            return update | State(batches=batches, route=["order"])
    placed = best_first(state)
    unexplained = set(placed[:EXPLAINED]) - state["rank_reasons"].keys()
    lacking = unexplained | (set(survivors) - set(placed))
    return update | State(left_open=[_unplaced(item) for item in survivors if item in lacking])


def _asks_again(items: list[str], state: State, run: Run) -> list[Ask]:
    """Each is shown with others of its round, from the best to the worst."""
    survivors, closed = list(stand_ins(state).values()), {*items, *refused_in(state)}
    rounds = rounds_for(len(survivors), Batcher(run, state, "order").most_items)
    is_explained = (done := state["route"].count("order")) > len(rounds)
    rivals = best_first(state)[: EXPLAINED if is_explained else rounds[done - 1].contenders]
    others = [item for item in rivals if item not in closed]
    bearings = others[:: len(others) // _BEARINGS + 1]
    return [_ask(item, bearings, is_explained=is_explained) for item in items]


def _ask(item: str, others: list[str], *, is_explained: bool) -> Ask:
    return Ask(id=item, compare_with=others, concern="explain") if is_explained else Ask(id=item, compare_with=others)


def _unplaced(item: str) -> Diagnostic:
    return diagnostic("missing_place", [item], f"{item!r} did not get one place in an order, or a reason for it.")
