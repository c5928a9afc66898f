"""A new result from an edited plan."""

from collections.abc import Mapping
from typing import Any

from twopass.models.result import Calibration, Decision, Finding, Result
from twopass.models.verdicts import Priority
from twopass.review.corrections import corrections_after
from twopass.review.parse import Ruling, read_plan
from twopass.standings import with_standings


def apply_plan(result: Result, plan: str, name: str = "plan") -> Result:
    """What the plan changes is marked as a person's. A mistake is an `InputError` that names `name` and the line."""
    rulings = read_plan(plan, result, name)
    before = {decision.id: decision for decision in result.decisions}
    defaults = default_priorities(result)
    after = {item: _decided(old, rulings[item]) for item, old in before.items()}
    for item, decision in after.items():
        if decision.survives:
            after[item] = decision.model_copy(update=_rank(item, rulings, before, defaults))
        elif decision.absorbed_into in result.accepted:
            after[item] = decision.model_copy(update={"into_accepted": True})
    if after == before:
        return result

    decisions = list(after.values())
    survivors = [item for item, decision in zip(result.items, decisions, strict=True) if decision.survives]
    findings = [_revisited(finding, after) for finding in result.findings]
    is_open = any(f.state == "open" for f in findings) or any(d.decision == "unresolved" for d in decisions)
    absorbing = {decision.absorbed_into for decision in decisions}
    reviewed = result.model_copy(
        update={
            "status": "degraded" if is_open else "ok",
            "decisions": decisions,
            "survivors": survivors,
            "calibration": Calibration.of(
                result.calibration.band, len(survivors), len(decisions), result.calibration.second_look
            ),
            "findings": findings,
            "suggestions": [each for each in result.suggestions if all(after[item].survives for item in each.ids)],
            "accepted": {item: record for item, record in result.accepted.items() if item in absorbing},
            "corrections": corrections_after(result, decisions),
        }
    )
    return with_standings(reviewed, _places(before) if result.ranked_by else None)


def default_priorities(result: Result) -> dict[str, Priority]:
    """What each item that is gone would get if it were kept: its survivor's priority. None if pass 2 was off."""
    ranks = {decision.id: decision.priority for decision in result.decisions}
    if not any(ranks.values()) and not any(finding.kind == "missing_priority" for finding in result.findings):
        return {}
    return {d.id: ranks.get(d.absorbed_into or d.id) or "secondary" for d in result.decisions if not d.survives}


def _places(before: Mapping[str, Decision]) -> dict[str, float]:
    """A judge's order stands. An item that comes back follows the survivor that had stood for it."""
    ranks = {item: decision.rank for item, decision in before.items() if decision.rank}
    return {item: ranks[d.absorbed_into] + 0.5 for item, d in before.items() if d.absorbed_into in ranks} | ranks


def _decided(old: Decision, ruling: Ruling) -> Decision:
    if (ruling.decision, ruling.into) == (old.decision, old.absorbed_into):
        return old
    was = {"keep": "kept", "absorb": f"absorbed into {old.absorbed_into!r}", "remove": "removed"}
    now = {"keep": "Kept", "absorb": "Merged", "remove": "Removed"}[ruling.decision]
    why = f"{now} by a person. It had been {was.get(old.decision, 'unresolved')}."
    new = Decision(id=old.id, decision=ruling.decision, absorbed_into=ruling.into, justification=why, source="person")
    new.profile = old.profile
    if new.survives:
        return new.model_copy(update=old.model_dump(include={"priority", "priority_justification", "priority_source"}))
    return new.model_copy(update={"reason": "duplicate" if new.decision == "absorb" else "irrelevant"})


def _rank(
    item: str, rulings: Mapping[str, Ruling], before: Mapping[str, Decision], defaults: Mapping[str, Priority]
) -> dict[str, Any]:
    """The changes to a survivor's priority."""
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


def _revisited(finding: Finding, decisions: Mapping[str, Decision]) -> Finding:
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
            is_settled = any(d.source == "person" for d in about)
        case _:
            is_settled = about[0].source == "person"
    return finding.model_copy(update={"state": "resolved"}) if is_settled else finding
