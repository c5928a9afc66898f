"""Builds the result."""

import json
from collections.abc import Iterator

from twopass.checks.band import side_of
from twopass.checks.ledger import Settled
from twopass.graph.prioritize import stand_in
from twopass.graph.runs import Run, Runs
from twopass.graph.state import State, Update, result_update
from twopass.log import logger
from twopass.models.cards import length_of
from twopass.models.findings import Doubt, doubt, key_of
from twopass.models.result import Calibration, Call, Decision, Fields, Finding, Result, Status
from twopass.models.verdicts import links, survives
from twopass.review.corrections import corrections_in_force


def finalize(state: State, runs: Runs) -> Update:
    run, intake = runs.get(state["job"]), state["intake"]
    items = json.loads(intake["records"]) if run.originals is None else run.originals
    decisions = list(_decisions(state, run))
    survivors = [item for item, decision in zip(items, decisions, strict=True) if decision.survives]
    findings = _findings(state, run)
    accepted = json.loads(intake["accepted"])
    result = Result(
        status=_status(state, findings),
        decisions=decisions,
        survivors=survivors,
        calibration=_calibration(state, run, len(survivors)),
        items=items,
        findings=findings,
        calls=[Call.model_validate(call) for call in state["calls"]],
        accepted={d.absorbed_into: accepted[d.absorbed_into] for d in decisions if d.absorbed_into and d.into_accepted},
        fields=Fields.model_validate(intake["fields"]),
        context=intake["context"],
        preset=run.settings.preset,
        judge=runs.setup.judge_name,
        route=[*state["route"], "finalize"],
    )
    runs.forget(state["job"])
    logger().info("run_finished", status=result.status, items=len(items), survivors=len(survivors))
    return result_update(result.model_copy(update={"corrections": corrections_in_force(intake, result)}))


def _decisions(state: State, run: Run) -> Iterator[Decision]:
    intake, outcome = state["intake"], state["outcome"] or {}
    pairs = {item: (stand_in(item, intake), stand_in(into, intake)) for item, into in links(outcome).items()}
    judged = [pair for pair in pairs.values() if pair[0] != pair[1]]
    scores = dict(zip(judged, run.likeness(intake["cards"]).scores(judged), strict=True)) if judged else {}
    for item in intake["ids"]:
        verdict = outcome[item]
        rank = state["ranks"].get(stand_in(item, intake)) if survives(verdict) else None
        why = verdict["justification"] or (rank and rank["justification"])
        is_scored = item in pairs and verdict["source"] != "person"
        yield Decision(
            id=item,
            decision=verdict["decision"],
            absorbed_into=verdict["absorbed_into"],
            reason=verdict["reason"],
            priority=rank["priority"] if rank else None,
            justification=why or ("No other item covers it." if survives(verdict) else "No reason was given."),
            source=verdict["source"],
            priority_justification=rank["justification"] if rank else None,
            priority_source=rank["source"] if rank else None,
            similarity=_rounded_down(scores.get(pairs[item], 1)) if is_scored else None,
            into_accepted=item in pairs and verdict["absorbed_into"] not in outcome,
        )


def _rounded_down(score: float) -> float:
    """So that 1 means a copy."""
    return int(score * 1000) / 1000


def _findings(state: State, run: Run) -> list[Finding]:
    still_open = [*state["left_open"], *_unresolved_without_finding(state)]
    for halt in state["halts"][:1]:
        still_open.insert(0, doubt(halt["kind"], [], halt["message"]))
    stuck = {item for item, verdict in (state["outcome"] or {}).items() if verdict["decision"] == "unresolved"}
    groups = (
        ("resolved", [*state["faults"], *state["findings"]]),
        ("note", [*state["intake"]["notes"], *_shortened(state, run)]),
        ("open", [*still_open, *(fault for fault in state["faults"] if fault["ids"][0] in stuck)]),
    )
    latest = {key_of(found): (found, status) for status, group in groups for found in group}
    return [Finding.model_validate({**found, "state": status}) for found, status in latest.values()]


def _unresolved_without_finding(state: State) -> Iterator[Doubt]:
    named = {finding["ids"][0] for finding in state["left_open"]}
    for item, verdict in (state["outcome"] or {}).items():
        if verdict["decision"] == "unresolved" and item not in named:
            yield doubt("missing", [item], f"{item!r} is left without a verdict.")


def _shortened(state: State, run: Run) -> Iterator[Doubt]:
    limit = run.settings.max_item_chars
    for card in state["intake"]["cards"] if state["calls"] else ():
        if length_of(card) > limit:
            message = f"{card['id']!r} has {length_of(card):,} characters; prompts showed {limit:,}."
            yield doubt("shortened", [card["id"]], message)


def _status(state: State, findings: list[Finding]) -> Status:
    was_cut_short = any(halt["kind"] == "budget" for halt in state["halts"])
    if state["usable"] and not any(state["usable"]) and not (was_cut_short and not state["calls"]):
        return "failed"
    return "degraded" if any(finding.state == "open" for finding in findings) else "ok"


def _calibration(state: State, run: Run, survivors: int) -> Calibration:
    count, band, settled = len(state["intake"]["ids"]), run.settings.survival_band, Settled(state["settled"])
    return Calibration(
        survival=survivors / count if count else 1.0,
        band=band,
        verdict=side_of(band, survivors, count),
        second_look=any(settled.has(*finding["ids"]) for finding in state["second_look"] or ()),
    )
