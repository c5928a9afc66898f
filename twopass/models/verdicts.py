"""What a judge, a rule or a person says about one item. Plain data, so any checkpointer can store it."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from twopass.grouping import grouped

Outcome = Literal["keep", "absorb", "remove", "unresolved"]
Reason = Literal["duplicate", "subset", "irrelevant", "too_narrow"]
Priority = Literal["primary", "secondary"]
Source = Literal["judge", "evidence", "given", "rule", "person"]
PrioritySource = Literal["judge", "heuristic", "rule", "person"]


class Verdict(TypedDict):
    decision: Outcome
    absorbed_into: str | None
    reason: Reason | None
    justification: str
    source: Source


class Rank(TypedDict):
    priority: Priority
    justification: str
    source: PrioritySource


Pair = tuple[str, str]
"""The IDs of two items."""
Verdicts = Mapping[str, Verdict]
Profile = dict[str, str]
"""An item in a few words for each of `TRAITS`."""
TRAITS = ("actor", "mechanism", "effect", "horizon", "domain")


def keep(why: str = "", source: Source = "judge") -> Verdict:
    return Verdict(decision="keep", absorbed_into=None, reason=None, justification=why, source=source)


def absorb(into: str | None, reason: Reason = "duplicate", why: str = "", source: Source = "judge") -> Verdict:
    return Verdict(decision="absorb", absorbed_into=into, reason=reason, justification=why, source=source)


def remove(reason: Reason = "irrelevant", why: str = "", source: Source = "judge") -> Verdict:
    return Verdict(decision="remove", absorbed_into=None, reason=reason, justification=why, source=source)


def unresolved(why: str = "", source: Source = "judge") -> Verdict:
    """From a judge this means "unsure"."""
    return Verdict(decision="unresolved", absorbed_into=None, reason=None, justification=why, source=source)


def survives(verdict: Verdict) -> bool:
    return verdict["decision"] in ("keep", "unresolved")


def links(verdicts: Verdicts) -> dict[str, str]:
    """Each absorbed item with the item that it points at."""
    return {item: into for item, verdict in verdicts.items() if (into := verdict["absorbed_into"]) is not None}


def members_by_target(verdicts: Verdicts) -> dict[str, list[str]]:
    return grouped((into, item) for item, into in links(verdicts).items())
