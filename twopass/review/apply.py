"""Applies an edited plan to a result."""

from collections.abc import Mapping
from typing import Any

from twopass.intake.amounts import totals_by_home
from twopass.models.calibration import Calibration
from twopass.models.decisions import Decision
from twopass.models.findings import Finding, status_of
from twopass.models.verdicts import Priority
from twopass.result import Result, survivors_among
from twopass.review.corrections import corrections_after
from twopass.review.parse import Ruling
from twopass.review.rebase import edits_for
from twopass.review.suggestions import said_of, still_open
from twopass.review.touched import touched_in
from twopass.standings import with_standings


def apply_plan(result: Result, plan: str, name: str = "plan", *, approve_all: bool = False) -> Result:
    """Return a new result with the plan's changes marked as a person's, and with `approve_all` the rest as approved.

    A mistake is an `InputError` that names `name` and the line.
    """
    read = edits_for(plan, result, name)
    approved = read.seen if approve_all else read.approved
    rulings, touched, defaults = read.rulings, touched_in(read, result), default_priorities(result)
    before = {decision.id: decision for decision in result.decisions}
    after = {
        item: _decided(old, rulings[item]) if item in touched else _left(old, rulings[item], item in approved)
        for item, old in before.items()
    }
    for item, decision in after.items():
        if decision.survives:
            after[item] = decision.model_copy(update=_rank(item, rulings, before, defaults))
        elif decision.absorbed_into in result.accepted:
            after[item] = decision.model_copy(update={"into_accepted": True})
    seen = [
        each.model_copy(update={"approved": True}) if approve_all and approved.issuperset(each.ids) else each
        for each in result.suggestions
    ]
    if after == before and seen == result.suggestions and not read.apart:
        return result

    regrouped = {
        each.home for item, old in before.items() if old.home != after[item].home for each in (old, after[item])
    }
    decisions = [d.model_copy(update={"summary": None}) if d.id in regrouped else d for d in after.values()]
    if any(old.change is not None for old in before.values()):
        decisions = _with_gains(decisions, before)
    corrections = corrections_after(result, decisions, touched, read.apart)
    homes = {item: item for item in result.accepted} | {decision.id: decision.home for decision in decisions}
    suggestions = still_open(seen, homes, corrections.keep_apart)
    survivors = survivors_among(result.items, decisions)
    findings = [_revisited(finding, after, read.apart) for finding in result.findings]
    has_unresolved = any(decision.decision == "unresolved" for decision in decisions)
    named = {*(home for d in decisions for home in d.supported), *(item for s in suggestions for item in s.ids)}
    reviewed = result.model_copy(
        update={
            "status": "degraded" if has_unresolved else status_of(findings),
            "decisions": decisions,
            "survivors": survivors,
            "calibration": Calibration.of(
                result.calibration.band, len(survivors), len(decisions), result.calibration.second_look
            ),
            "findings": findings,
            "suggestions": suggestions,
            "accepted": {item: record for item, record in result.accepted.items() if item in named},
            "corrections": corrections,
        }
    )
    return with_standings(reviewed, _places(before) if result.ranked_by else None)


def _with_gains(decisions: list[Decision], before: Mapping[str, Decision]) -> list[Decision]:
    """Let each item take its share of a pool's latest gain along. A survivor's is what its members leave."""
    own = {item: old.change or 0 for item, old in before.items()}
    for old in before.values():
        if old.absorbed_into in own:
            own[old.absorbed_into] = round(own[old.absorbed_into] - (old.change or 0), 9)
    totals = totals_by_home([d.home for d in decisions], [own[d.id] for d in decisions])
    return [d.model_copy(update={"change": totals.get(d.id, own[d.id] or None)}) for d in decisions]


def default_priorities(result: Result) -> dict[str, Priority]:
    """Return the priority that each item would get if it were brought back: its survivor's. Empty with no pass 2."""
    ranks = {decision.id: decision.priority for decision in result.decisions}
    if not any(ranks.values()) and not any(finding.kind == "missing_priority" for finding in result.findings):
        return {}
    return {d.id: ranks.get(d.absorbed_into or d.id) or "secondary" for d in result.decisions if not d.survives}


def _places(before: Mapping[str, Decision]) -> dict[str, float]:
    """Return the judge's order, with each absorbed item just after its survivor, in case it comes back."""
    ranks = {item: decision.rank for item, decision in before.items() if decision.rank}
    return {item: ranks[d.absorbed_into] + 0.5 for item, d in before.items() if d.absorbed_into in ranks} | ranks


def _left(old: Decision, ruling: Ruling, is_approved: bool) -> Decision:
    """Update a decision that the person did not touch. If it followed its group, its reason names the old pair."""
    approved = old.approved or (is_approved and not old.is_reviewed and old.decision != "unresolved")
    why = said_of((old.absorbed_into, old.id), old.justification) if ruling.into != old.absorbed_into else None
    changes = {"absorbed_into": ruling.into, "approved": approved, "justification": why or old.justification}
    return old.model_copy(update=changes)


def _decided(old: Decision, ruling: Ruling) -> Decision:
    if (ruling.decision, ruling.into) == (old.decision, old.absorbed_into):
        why = f"Confirmed by a person. {old.justification}".strip()
        return old if old.source == "person" else old.model_copy(update={"source": "person", "justification": why})
    was = {"keep": "kept", "absorb": f"absorbed into {old.absorbed_into!r}", "remove": "removed"}
    now = {"keep": "Kept", "absorb": "Merged", "remove": "Removed"}[ruling.decision]
    why = f"{now} by a person. It had been {was.get(old.decision, 'unresolved')}."
    new = Decision(id=old.id, decision=ruling.decision, absorbed_into=ruling.into, justification=why, source="person")
    new = new.model_copy(update=old.model_dump(include={"profile", "theme", "parts", "also_supports"}))
    if new.survives:
        return new.model_copy(update=old.model_dump(include={"priority", "priority_justification", "priority_source"}))
    return new.model_copy(update={"reason": "duplicate" if new.decision == "absorb" else "irrelevant"})


def _rank(
    item: str, rulings: Mapping[str, Ruling], before: Mapping[str, Decision], defaults: Mapping[str, Priority]
) -> dict[str, Any]:
    """Return the changes to a survivor's priority."""
    stated, former = rulings[item].priority, before[item].absorbed_into
    if stated and stated != before[item].priority:
        return {"priority": stated, "priority_justification": "Set by a person.", "priority_source": "person"}
    if item not in defaults:
        return {}
    if former is None or former not in before or not before[former].priority:
        why, source = "Not ranked, since it was gone when pass 2 ran.", "rule"
    else:
        is_swap = rulings[former].into == item
        why = f"Taken over from {former!r}."
        source = "person" if is_swap and before[former].priority_source == "person" else "rule"
    return {"priority": defaults[item], "priority_justification": why, "priority_source": source}


def _revisited(finding: Finding, decisions: Mapping[str, Decision], apart: list[tuple[str, str]]) -> Finding:
    """Mark an open finding as resolved if the person's edits settle it."""
    about = [decisions[item] for item in finding.ids if item in decisions]
    if finding.state != "open" or not about:
        return finding
    match finding.kind:
        case "missing_priority":
            is_settled = all(d.priority or not d.survives for d in about)
        case "missing_place":
            is_settled = not about[0].survives
        case "uniform_priority":
            is_settled = len({d.priority for d in decisions.values() if d.priority}) > 1
        case "unchecked_batch":
            is_settled = all(d.source == "person" for d in about)
        case "survivors_overlap" | "above_band":
            is_settled = any(d.source == "person" for d in about) or set(finding.ids) in map(set, apart)
        case _:
            is_settled = about[0].source == "person"
    return finding.model_copy(update={"state": "resolved"}) if is_settled else finding
