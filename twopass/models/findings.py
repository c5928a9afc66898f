"""What the checks find. Plain data, so any checkpointer can store it."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from pydantic import BaseModel

Status = Literal["ok", "degraded", "failed"]

FindingKind = Literal[
    "missing",
    "unsure",
    "repeated_id",
    "unknown_id",
    "self_link",
    "forbidden_removal",
    "cycle",
    "chain",
    "link_to_removed",
    "nothing_survives",
    "wrong_direction",
    "unlike_absorption",
    "weak_merge",
    "half_read",
    "unconfirmed_removal",
    "careless_reply",
    "collapse",
    "fused_groups",
    "conflicting_merge",
    "other_profile",
    "merge_withheld",
    "merged_on_evidence",
    "broader_item",
    "narrow_question",
    "audit_widened",
    "refused",
    "removed_twin",
    "survivors_overlap",
    "above_band",
    "below_band",
    "kept_apart",
    "stale_correction",
    "unchecked_batch",
    "missing_priority",
    "uniform_priority",
    "overlooked_category",
    "missing_place",
    "undescribed",
    "reading",
    "shortened",
    "other_scope",
    "differing_field",
    "effort_fallback",
    "short_items",
    "not_english",
    "unchecked_pairs",
    "known_ids",
    "changed",
    "repeated_batch",
    "reused_id",
    "lacking_rows",
    "conflict",
    "superseded",
    "unread_fields",
    "budget",
    "judge_unavailable",
]
"""Stored results hold these, so a kind that is no longer found stays here, or is renamed in `migrations.py`."""
FindingState = Literal["open", "resolved", "note"]
HALTS = ("budget", "judge_unavailable")
"""The kinds that say why a judge answered nothing more."""


class Diagnostic(TypedDict):
    """What a check found, before it has a state. The item that it is about comes first in `ids`."""

    kind: FindingKind
    ids: list[str]
    message: str


def diagnostic(kind: FindingKind, ids: list[str], message: str) -> Diagnostic:
    return Diagnostic(kind=kind, ids=ids, message=message)


class FindingData(Diagnostic):
    """A `Finding` as the graph's state holds it. A doubt counts as resolved unless it is recorded again as open."""

    state: FindingState


def marked(state: FindingState, found: Iterable[Diagnostic]) -> list[FindingData]:
    return [FindingData(kind=each["kind"], ids=each["ids"], message=each["message"], state=state) for each in found]


def key_of(finding: Diagnostic) -> tuple[str, ...]:
    return (finding["kind"], *(finding["ids"] or [finding["message"]]))


class Finding(BaseModel):
    """Something that a check saw. An `open` one makes the run degraded."""

    kind: FindingKind
    ids: list[str]
    message: str
    state: FindingState


def status_of(findings: Iterable[Finding], *, has_failed: bool = False) -> Status:
    """Work out a run's status: `failed` if the judge gave nothing usable, else `degraded` if a finding is open."""
    if has_failed:
        return "failed"
    return "degraded" if any(finding.state == "open" for finding in findings) else "ok"
