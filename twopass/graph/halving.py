"""Asks again, in smaller batches, what overflowed the model's context, was refused, or got a careless reply."""

from twopass.graph.batching import Batcher
from twopass.graph.history import cannot_group, latest_round
from twopass.graph.state import Position, Questions, State
from twopass.models.questions import shown_by
from twopass.runtime import Run

_FRUITLESS_SPLITS = 3


def halve_failed(state: State, run: Run) -> State | None:
    """Return the update that sends the batches which just failed out again at half the size, if there are any.

    Every node that workers return to begins with this. The halves are new tasks, so that a kill loses no answer.
    """
    splits = state["position"]["splits"]
    attempts = [each for each in latest_round(state) if each["splits"] == splits and "to_halve" in each]
    if not attempts:
        return None
    node, largest = attempts[0]["node"], max(len(shown_by(attempt["to_halve"])) for attempt in attempts)
    batcher = Batcher(run, state, node)
    batcher.show_at_most((largest + 1) // 2)
    batches = batcher.again([ask for attempt in attempts for ask in attempt["to_halve"]])
    return State(questions=Questions(node=node, batches=batches), position=Position(splits=splits + 1))


def is_halving_fruitful(state: State) -> bool:
    """Say whether smaller batches may still help. A model that refuses everything must not be asked item by item."""
    if cannot_group(state) and not state["position"]["repair_rounds"]:
        return False
    return state["position"]["splits"] < _FRUITLESS_SPLITS or any(each.get("answered") for each in latest_round(state))
