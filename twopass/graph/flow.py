"""The nodes and the edges between them, as plain data. `wiring` makes a LangGraph of them, and `direct` walks them."""

from collections.abc import Callable
from typing import NamedTuple

from twopass.graph.ask import Errand
from twopass.graph.check_conflicts import after_checking, check_conflicts
from twopass.graph.finalize import finalize
from twopass.graph.order import after_ordering, order
from twopass.graph.overflow import refitting
from twopass.graph.prioritize import after_prioritizing, prioritize
from twopass.graph.repair import after_repairing, repair
from twopass.graph.resolve_overlaps import after_resolving, resolve_overlaps
from twopass.graph.state import Phase, State, Step
from twopass.graph.validate_survivors import after_validating, validate_survivors
from twopass.runtime import Context


class Node(NamedTuple):
    step: Step
    router: Callable[[State, Context], list[Errand] | str] | None = None
    """The last node has none."""
    targets: tuple[str, ...] = ()


class Worker(NamedTuple):
    phase: Phase
    then: str


Flow = dict[str, Node]
"""`prepare` leads to the first."""

DEDUPLICATION: Flow = {
    "resolve_overlaps": Node(refitting(resolve_overlaps), after_resolving, ("judge_overlaps", "validate_survivors")),
    "validate_survivors": Node(
        refitting(validate_survivors), after_validating, ("judge_repairs", "repair", "prioritize")
    ),
    "prioritize": Node(refitting(prioritize), after_prioritizing, ("judge_priorities", "repair", "order", "finalize")),
    "order": Node(refitting(order), after_ordering, ("judge_orders", "repair", "finalize")),
    "repair": Node(repair, after_repairing, ("judge_repairs", "judge_priorities", "judge_orders")),
    "finalize": Node(finalize),
}
CONTRADICTIONS: Flow = {
    "check_conflicts": Node(refitting(check_conflicts), after_checking, ("judge_conflicts", "__end__")),
}
WORKERS = {
    "judge_overlaps": Worker("overlap", then="resolve_overlaps"),
    "judge_repairs": Worker("overlap", then="validate_survivors"),
    "judge_priorities": Worker("priority", then="prioritize"),
    "judge_orders": Worker("order", then="order"),
    "judge_conflicts": Worker("conflict", then="check_conflicts"),
}
