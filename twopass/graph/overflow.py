"""Asks again, in smaller batches, what did not fit the model's context."""

from twopass.graph.batching import Batcher
from twopass.graph.history import latest_round
from twopass.graph.state import Position, Questions, State
from twopass.models.questions import shown_by
from twopass.runtime import Run


def split_overflowed(state: State, run: Run) -> State | None:
    """Return the update that sends the batches which just overflowed out again at half the size, if there are any.

    Every node that workers return to begins with this. The halves are new tasks, so that a kill loses no answer.
    """
    splits = state["position"]["splits"]
    attempts = [each for each in latest_round(state) if each["splits"] == splits and "overflowed" in each]
    if not attempts:
        return None
    node, largest = attempts[0]["node"], max(len(shown_by(attempt["overflowed"])) for attempt in attempts)
    batcher = Batcher(run, state, node)
    batcher.show_at_most((largest + 1) // 2)
    batches = batcher.regrouped([ask for attempt in attempts for ask in attempt["overflowed"]])
    return State(questions=Questions(node=node, batches=batches), position=Position(splits=splits + 1))
