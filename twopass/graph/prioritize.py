"""The node `prioritize`, which is pass 2. It cannot change who survives."""

from langgraph.runtime import Runtime

from twopass.checks.priorities import missing_priorities, overlooked_categories, reference_items, uniform_priorities
from twopass.graph.batching import Batcher
from twopass.graph.halving import halve_failed
from twopass.graph.history import halt_in, refused_in
from twopass.graph.repair import repair_rounds_left
from twopass.graph.state import Doubts, Position, State, next_round, run_of
from twopass.graph.survivors import categories_in, priorities_in, ranks_in, stand_ins
from twopass.models.findings import marked
from twopass.models.questions import Ask
from twopass.runtime import Context, Run


def prioritize(state: State, runtime: Runtime[Context]) -> State:
    """Have the judge call each survivor primary or secondary. When all have been asked, check the answers."""
    run = run_of(state, runtime)
    if not run.settings.prioritize:
        return State()
    if smaller := halve_failed(state, run):
        return smaller
    entering = State()
    if state["position"]["stage"] != "priority":
        entering = State(position=Position(stage="priority", stage_rounds=0), route=["prioritize"])
        state = state | State(position=state["position"] | entering["position"])
    survivors = list(stand_ins(state).values())
    if (waiting := _not_yet_asked(state, survivors)) and not halt_in(state):
        return _ask(state, run, waiting)
    return entering | _check(state, run, survivors)


def _not_yet_asked(state: State, survivors: list[str]) -> list[str]:
    attempts = [attempt for attempt in state["attempts"] if attempt["phase"] == "priority"]
    closed = {*ranks_in(state), *refused_in(state), *(item for each in attempts for item in each.get("unanswered", ()))}
    return [item for item in survivors if item not in closed]


def _ask(state: State, run: Run, waiting: list[str]) -> State:
    """Send one fair sample of the list first. Some of its answers then show every other batch where the bar is."""
    batcher, rounds = Batcher(run, state, "prioritize"), state["position"]["stage_rounds"]
    batches = batcher.fair_samples(_asks(waiting, state, batcher))
    return next_round(
        state, "prioritize", batches if rounds else batches[:1], stage="priority", stage_rounds=rounds + 1
    )


def _asks(items: list[str], state: State, batcher: Batcher) -> list[Ask]:
    closed = {*items, *refused_in(state)}
    settled = {item: priority for item, priority in priorities_in(state).items() if item not in closed}
    shown = reference_items(settled, batcher.most_items)
    return [Ask(id=item, compare_with=shown) for item in items]


def _check(state: State, run: Run, survivors: list[str]) -> State:
    """Hand missing and uniform priorities to repair, and after those, once, the categories with no primary item."""
    ranks = ranks_in(state)
    repairs = [each for each in state["attempts"] if (each["phase"], each["node"]) == ("priority", "repair")]
    asked_again = {item for each in repairs for item in each.get("answered", ())}
    uniform = [found for found in uniform_priorities(survivors, ranks) if not asked_again.issuperset(found["ids"])]
    faults = [*missing_priorities(survivors, ranks), *uniform]
    overlooked = overlooked_categories(categories_in(state), ranks)

    closed = asked_again | refused_in(state)
    if repair_rounds_left(state, run) > 0:
        if faulty := [item for found in faults for item in found["ids"] if item not in closed]:
            asks = _asks(faulty, state, Batcher(run, state, "prioritize"))
            return State(findings=marked("resolved", faults), doubts=Doubts(asks=asks))
        has_looked = any(finding["kind"] == "overlooked_category" for finding in state["findings"])
        if not has_looked and (doubted := [i for found in overlooked for i in found["ids"] if i not in closed]):
            asks = [ask | {"concern": "overlooked"} for ask in _asks(doubted, state, Batcher(run, state, "prioritize"))]
            return State(findings=marked("resolved", overlooked), doubts=Doubts(asks=asks))
    return State(findings=[*marked("open", faults), *marked("note", overlooked)])
