"""The graph's state. All that is checkpointed is plain data, and none of it names a host, a file or a key."""

import operator
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, cast, get_origin, get_type_hints

from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.chat.budget import Budget
from twopass.checks.resolution import Resolution, Settled
from twopass.intake.intake import Intake
from twopass.models.calls import Call
from twopass.models.findings import Diagnostic
from twopass.models.job import Job
from twopass.models.questions import Ask, Halt, Node
from twopass.models.verdicts import Pair, Profile, Rank, Verdict
from twopass.result import Result
from twopass.runtime import Context, Run

Phase = Literal["overlap", "priority", "order", "conflict"]


class Anew(NamedTuple):
    """In an update, it replaces a gathered value."""

    value: Any


class Attempt(TypedDict, total=False):
    """What became of one question to the judge."""

    phase: Phase
    step: int
    is_repair: bool
    answered: list[str]
    unanswered: list[str]
    settled: list[list[str]]
    """The pairs that repair need not ask about again."""
    overflowed: list[Ask]
    """Set in place of the three lists if the question did not fit the model's context."""
    tokens: int
    """The estimated size of its context and items."""
    pair: list[str]
    """The two items, if it was the narrow question."""
    is_same: bool
    refusal: str
    halt: Halt | None


class Gathered(TypedDict, total=False):
    """What an update adds to, where it would replace any other key."""

    verdicts: Annotated[dict[str, Verdict], operator.or_]
    ranks: Annotated[dict[str, Rank], operator.or_]
    profiles: Annotated[dict[str, Profile], operator.or_]
    group_names: Annotated[dict[str, str], operator.or_]
    orders: Annotated[list[list[str]], operator.add]
    """Small sets of survivors, each with the best first."""
    rank_reasons: Annotated[dict[str, str], operator.or_]
    conflicts: Annotated[list[tuple[str, str, str]], operator.add]
    """Two items, and why they cannot both hold."""
    faults: Annotated[list[Diagnostic], operator.add]
    """Rows that could not be used."""
    attempts: Annotated[list[Attempt], operator.add]
    calls: Annotated[list[dict[str, Any]], operator.add]
    notes: Annotated[list[Diagnostic], operator.add]
    """What a reader should know of how the run went."""
    findings: Annotated[list[Diagnostic], operator.add]
    left_open: Annotated[list[Diagnostic], operator.add]
    route: Annotated[list[str], operator.add]
    refits: Annotated[list[int], operator.add]
    """How many attempts there had been, each time that overflows were asked again."""


class State(Gathered, total=False):
    """A node gets all of it, and returns the keys that it changes."""

    result: Result | None
    job: Job
    intake: Intake
    phase: Phase
    batches: list[list[Ask]]
    """The questions that go out next."""
    asks: list[Ask]
    """What a check wants repair to ask."""
    waiting: list[Ask]
    """What overflowed, and waits until the model's limit is known."""
    repair_rounds: int
    second_look: list[Diagnostic] | None
    outcome: dict[str, Verdict]
    """The final verdict on every input item, once pass 1 is closed."""


_GATHERED = get_type_hints(Gathered)
_REDUCERS = {key: hint.__metadata__[0] for key, hint in get_type_hints(Gathered, include_extras=True).items()}
Step = Callable[[State, Context], State]


def nothing_gathered() -> State:
    return cast(State, {name: {} if get_origin(kind) is dict else [] for name, kind in _GATHERED.items()})


def updated(state: State, update: State) -> State:
    """What LangGraph's channels make of an update."""

    def value_of(key: str, new: Any) -> Any:
        if isinstance(new, Anew):
            return new.value
        return _REDUCERS[key](state.get(key), new) if key in _REDUCERS else new

    return state | cast(State, {key: value_of(key, new) for key, new in update.items()})


def run_of(state: State, context: Context) -> Run:
    return context.run(state["job"], spent_in(state))


def spent_in(state: State) -> tuple[int, int]:
    budget = Budget.after(map(Call.model_validate, state["calls"]))
    return budget.calls, budget.tokens


def halts_in(state: State) -> list[Halt]:
    return [halt for attempt in state["attempts"] if (halt := attempt.get("halt"))]


def refused_in(state: State) -> set[str]:
    return {item for attempt in state["attempts"] if "refusal" in attempt for item in attempt["unanswered"]}


def node_asking(state: State) -> Node:
    latest = state["route"][-1]
    return "contradictions" if latest == "check_conflicts" else cast(Node, latest)


def compared_in(state: State) -> list[list[str]]:
    """The items that were answered together, batch by batch, outside repair."""
    batches = (each for each in state["attempts"] if not (each["is_repair"] or "pair" in each))
    return [each["answered"] for each in batches if each.get("answered")]


def pairs_asked_in(state: State) -> Counter[Pair]:
    return Counter((each["pair"][0], each["pair"][1]) for each in state["attempts"] if "pair" in each)


def pair_answers_in(state: State) -> dict[Pair, bool]:
    return {(each["pair"][0], each["pair"][1]): each["is_same"] for each in state["attempts"] if "is_same" in each}


def settled_in(state: State) -> Settled:
    return Settled(
        frozenset(pair) for each in state["attempts"] if each["phase"] == "overlap" for pair in each.get("settled", ())
    )


def heads_in(state: State) -> dict[str, str]:
    """Each other wording of an accepted item, with that item."""
    return {content["id"]: content["wording_of"] for content in state["intake"]["contents"] if "wording_of" in content}


def resolution_of(state: State) -> Resolution:
    intake = state["intake"]
    scopes = {content["id"]: content["scope"] for content in intake["contents"] if "scope" in content}
    fixed = dict.fromkeys(intake["fixed"])
    return Resolution(intake["free"], fixed, state["verdicts"], settled_in(state), intake["keep_apart"], scopes)
