"""Levers and decisions in PlanExe's shapes."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from twopass.errors import InputError
from twopass.log import logger
from twopass.models.decisions import Decision
from twopass.models.validation import explained
from twopass.models.verdicts import Priority, Reason

OnFallback = Callable[[dict[str, str]], object]


class InputLever(BaseModel):
    lever_id: str
    name: str
    consequences: str
    options: list[str]
    review: str


class OutputLever(InputLever):
    classification: Priority
    deduplication_justification: str


class LeverDecision(BaseModel):
    lever_id: str
    classification: Literal["primary", "secondary", "remove"]
    justification: str
    absorbed_into: str | None = None
    """The surviving lever that covers this one, if one does."""
    remove_reason: Reason | None = None


def read_levers(raw_levers: Any) -> list[InputLever]:
    with explained("invalid input lever"):
        levers = TypeAdapter(list[InputLever]).validate_python(raw_levers, from_attributes=True)
    if not levers:
        raise InputError("No input levers to deduplicate.")
    return levers


def classify(decision: Decision, on_fallback: OnFallback | None = None) -> LeverDecision:
    if not decision.survives:
        return LeverDecision(
            lever_id=decision.id,
            classification="remove",
            justification=decision.justification,
            absorbed_into=decision.absorbed_into,
            remove_reason=decision.reason,
        )
    if decision.decision == "unresolved":
        return _fall_back(decision, "its overlap with other levers is unresolved", on_fallback)
    if decision.priority is None:
        return _fall_back(decision, "its priority is unresolved", on_fallback)
    why = decision.priority_justification or decision.justification
    return LeverDecision(lever_id=decision.id, classification=decision.priority, justification=why)


def _fall_back(decision: Decision, reason: str, on_fallback: OnFallback | None) -> LeverDecision:
    """Keep an undecided lever as secondary, and say so in its reason and the log. PlanExe has no label for it."""
    details = {"lever_id": decision.id, "classification": "secondary", "reason": reason}
    logger().warning("classification_fallback", **details)
    if on_fallback:
        on_fallback({"event": "classification_fallback", **details})
    why = f"Not classified by the model: {reason}. Kept as secondary by fallback, so that it is not lost."
    return LeverDecision(lever_id=decision.id, classification="secondary", justification=why)
