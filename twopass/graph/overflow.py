"""Asks again, in smaller batches, what did not fit the model's context. Each is a task, so a kill loses no answer."""

from functools import wraps

from twopass.graph.batching import Batcher
from twopass.graph.state import State, Step, halts_in, node_asking, run_of
from twopass.models.questions import shown_by
from twopass.runtime import Context, Run

_MOST_PROBES = 10


def refitting(node: Step) -> Step:
    """A node that workers return to runs only once all that they were asked has fitted."""

    @wraps(node)
    def run(state: State, context: Context) -> State:
        return _refit(state, run_of(state, context)) or node(state, context)

    return run


def _refit(state: State, run: Run) -> State | None:
    refits = state.get("refits", [])
    overflowed = [each["overflowed"] for each in state["attempts"][max(refits, default=0) :] if "overflowed" in each]
    asks = [*state.get("waiting", []), *(ask for batch in overflowed for ask in batch)]
    if not asks:
        return None
    batcher = Batcher(run, state, node_asking(state), asks, may_probe=len(refits) < _MOST_PROBES)
    if overflowed:  # whatever the sizes say, the next try shows fewer items
        shown = max(len(shown_by(batch)) for batch in overflowed)
        batcher.show_at_most(shown * 9 // 10 if batcher.knows_limit else (shown + 1) // 2)
    batches = batcher.again(asks)
    going = 1 if batcher.is_probing and not halts_in(state) else len(batches)
    waiting = [ask for batch in batches[going:] for ask in batch]
    return State(batches=batches[:going], waiting=waiting, refits=[len(state["attempts"])])
