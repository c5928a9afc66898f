"""Reads what the judge has answered so far out of the state's attempts."""

from collections.abc import Iterable

from twopass.checks.resolution import Resolution, Settled
from twopass.graph.state import Attempt, State
from twopass.models.findings import Diagnostic
from twopass.models.questions import Halt
from twopass.models.verdicts import Profile


def resolution_of(state: State) -> Resolution:
    """Gather pass 1 so far, in the form that the checks take."""
    intake = state["intake"]
    bounds = {content["id"]: content for content in intake["contents"] if "scope" in content or "reach" in content}
    fixed = dict.fromkeys(intake["fixed"])
    settled, alone = settled_in(state["attempts"]), settled_in(a for a in state["attempts"] if a.get("is_alone"))
    return Resolution(intake["free"], fixed, state["verdicts"], settled, intake["keep_apart"], bounds, alone)


def latest_round(state: State) -> list[Attempt]:
    return [attempt for attempt in state["attempts"] if attempt["round"] == state["position"]["round"]]


def halt_in(state: State) -> Halt | None:
    """Return why the judge will answer nothing more, if that is so."""
    return next((attempt["halt"] for attempt in state["attempts"] if "halt" in attempt), None)


def refused_in(state: State) -> set[str]:
    return {item for attempt in state["attempts"] if "refusal" in attempt for item in attempt["unanswered"]}


def cannot_group(state: State) -> bool:
    """Say whether the model contradicted itself even on a short list, so that none of its groups can be used."""
    return any(attempt.get("is_muddled") for attempt in state["attempts"])


def faults_in(state: State) -> list[Diagnostic]:
    return [fault for attempt in state["attempts"] for fault in attempt.get("faults", ())]


def compared_in(state: State) -> list[list[str]]:
    """List the items that were answered together, batch by batch, outside repair."""
    batches = (attempt for attempt in state["attempts"] if attempt["node"] != "repair")
    return [attempt["answered"] for attempt in batches if attempt.get("answered")]


def settled_in(attempts: Iterable[Attempt]) -> Settled:
    return Settled(frozenset(pair) for attempt in attempts for pair in attempt.get("settled", ()))


def profiles_in(state: State) -> dict[str, Profile]:
    return {item: profile for attempt in state["attempts"] for item, profile in attempt.get("profiles", {}).items()}


def group_names_in(state: State) -> dict[str, str]:
    return {item: name for attempt in state["attempts"] for item, name in attempt.get("group_names", {}).items()}


def orders_in(state: State) -> list[list[str]]:
    return [attempt["order"] for attempt in state["attempts"] if attempt.get("order")]


def rank_reasons_in(state: State) -> dict[str, str]:
    return {item: why for attempt in state["attempts"] for item, why in attempt.get("reasons", {}).items()}
