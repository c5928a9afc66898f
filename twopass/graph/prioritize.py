"""Pass 2. Sorts the settled survivors into primary and secondary, and checks that. It cannot change who survives."""

from collections.abc import Iterable
from typing import Literal

from twopass.checks.priorities import missing_priorities, overlooked_categories, uniform_priorities, yardstick
from twopass.graph.ask import Errand, errands
from twopass.graph.batching import Batcher
from twopass.graph.state import State, halts_in, refused_in, run_of
from twopass.graph.survivors import categories_in, priorities_in, stand_in, stand_ins
from twopass.intake.intake import Intake
from twopass.models.questions import Ask
from twopass.models.verdicts import Rank
from twopass.runtime import Context, Run


def prioritize(state: State, context: Context) -> State:
    run = run_of(state, context)
    if not run.settings.prioritize:
        return State()
    update, survivors = State(), stand_ins(state)
    if state["phase"] != "priority":
        update = State(phase="priority", ranks=_ruled(state["intake"], survivors), route=["prioritize"])
    now = state | update
    if (waiting := _not_yet_asked(now, survivors.values())) and not halts_in(state):
        return update | State(batches=_next_batches(now, run, waiting), route=["prioritize"])
    return update | _check(now, run, list(survivors.values()))


def after_prioritizing(state: State, context: Context) -> list[Errand] | Literal["repair", "order", "finalize"]:
    then: Literal["order", "finalize"] = "order" if run_of(state, context).settings.rank_by else "finalize"
    return errands("judge_priorities", state, context) or ("repair" if state["asks"] else then)


def _ruled(intake: Intake, survivors: dict[str, str]) -> dict[str, Rank]:
    ranks = {}
    if len(intake["contents"]) == 1:
        only = Rank(priority="primary", justification="The only item.", source="rule")
        ranks = dict.fromkeys(survivors.values(), only)
    ranked = set(survivors.values())
    # A ruling on a survivor comes last, and so beats one on its copy.
    for item, priority in sorted(intake["priorities"].items(), key=lambda ruling: ruling[0] in survivors):
        if (content := stand_in(item, intake)) in ranked:
            ranks[content] = Rank(priority=priority, justification="Set by a correction.", source="person")
    return ranks


def _not_yet_asked(state: State, survivors: Iterable[str]) -> list[str]:
    attempts = [attempt for attempt in state["attempts"] if attempt["phase"] == "priority"]
    closed = {*state["ranks"], *refused_in(state), *(item for each in attempts for item in each.get("unanswered", ()))}
    return [item for item in survivors if item not in closed]


def _next_batches(state: State, run: Run, waiting: list[str]) -> list[list[Ask]]:
    """A fair sample of the list goes first. Some of its answers then show every other batch where the bar is."""
    batcher = Batcher(run, state, "prioritize")
    batches = batcher.fair_samples(_asks(waiting, state, batcher))
    return batches if any(attempt["phase"] == "priority" for attempt in state["attempts"]) else batches[:1]


def _asks(items: list[str], state: State, batcher: Batcher) -> list[Ask]:
    closed = {*items, *refused_in(state)}
    settled = {item: priority for item, priority in priorities_in(state).items() if item not in closed}
    shown = yardstick(settled, batcher.most_items)
    return [Ask(id=item, compare_with=shown) for item in items]


def _check(state: State, run: Run, survivors: list[str]) -> State:
    ranks = state["ranks"]
    repairs = [each for each in state["attempts"] if each["phase"] == "priority" and each["is_repair"]]
    asked_again = {item for each in repairs for item in each.get("answered", ())}
    uniform = [found for found in uniform_priorities(survivors, ranks) if not asked_again.issuperset(found["ids"])]
    faults = [*missing_priorities(survivors, ranks), *uniform]
    has_looked = any(finding["kind"] == "overlooked_category" for finding in state["findings"])
    overlooked = overlooked_categories(categories_in(state), ranks)
    closed = asked_again | refused_in(state)
    faulty = [item for found in faults for item in found["ids"] if item not in closed]
    doubted = [] if faulty or has_looked else [i for found in overlooked for i in found["ids"] if i not in closed]
    if (faulty or doubted) and not halts_in(state) and state["repair_rounds"] < run.settings.repair_rounds:
        asks = _asks(faulty or doubted, state, Batcher(run, state, "prioritize"))
        if faulty:
            return State(findings=faults, asks=asks, batches=[])
        return State(findings=overlooked, asks=[ask | {"concern": "overlooked"} for ask in asks], batches=[])
    return State(left_open=faults, notes=overlooked, asks=[], batches=[])
