"""Builds the result."""

import json
from collections.abc import Iterator

from twopass.checks.suggestions import rounded_down
from twopass.graph.order import best_first
from twopass.graph.state import State, halts_in, heads_in, run_of, settled_in
from twopass.graph.suggest import suggestions_in
from twopass.graph.survivors import stand_in, stand_ins
from twopass.intake.intake import records_in
from twopass.log import logger
from twopass.models.calibration import Calibration
from twopass.models.calls import Call
from twopass.models.content import length_of
from twopass.models.decisions import Decision
from twopass.models.fields import Fields
from twopass.models.findings import Diagnostic, Finding, Status, diagnostic, key_of
from twopass.models.verdicts import links, survives
from twopass.result import Result
from twopass.review.corrections import corrections_in_force
from twopass.runtime import Context, Run
from twopass.standings import with_standings

_LOCAL_LIMITS = ("short_items", "not_english")
"""A model that judges reads the paraphrases and the language for itself."""


def finalize(state: State, context: Context) -> State:
    run, intake = run_of(state, context), state["intake"]
    items = given["items"] if (given := context.given) else records_in(intake)
    findings, suggestions, scores = _findings(state, run), suggestions_in(state, run), _similarities(state, run)
    models = run.matcher(intake["contents"]).toolkit.names
    run.finish()  # now, so that a long list's decisions take the evidence's place in memory
    decisions = list(_decisions(state, scores))
    survivors = [item for item, decision in zip(items, decisions, strict=True) if decision.survives]
    accepted = json.loads(intake["accepted"])
    settled = settled_in(state)
    looked_again = any(settled.has(*finding["ids"]) for finding in state["second_look"] or ())
    result = Result(
        status=_status(state, findings),
        decisions=decisions,
        survivors=survivors,
        calibration=Calibration.of(run.settings.survival_band, len(survivors), len(items), looked_again),
        items=items,
        findings=findings,
        calls=[Call.model_validate(call) for call in state["calls"]],
        accepted={d.absorbed_into: accepted[d.absorbed_into] for d in decisions if d.absorbed_into and d.into_accepted},
        fields=Fields.model_validate(intake["fields"]),
        context=intake["context"],
        preset=run.settings.preset,
        judge=run.setup.judge_name,
        route=[*state["route"], "finalize"],
        suggestions=suggestions,
        effort=state["job"]["effort"],
        models=models,
        ranked_by=run.settings.rank_by if state.get("orders") else None,
    )
    result = with_standings(result, _places(state) if state.get("orders") else None)
    logger().info("run_finished", status=result.status, items=len(items), survivors=len(survivors))
    return State(result=result.model_copy(update={"corrections": corrections_in_force(intake, result)}))


def _similarities(state: State, run: Run) -> dict[str, float]:
    """Each absorbed item's score with its survivor."""
    intake, homes = state["intake"], links(state["outcome"])
    pairs = [(stand_in(into, intake), stand_in(item, intake)) for item, into in homes.items()]
    return dict(zip(homes, run.matcher(intake["contents"]).scores(pairs), strict=True))


def _decisions(state: State, scores: dict[str, float]) -> Iterator[Decision]:
    intake, outcome, heads = state["intake"], state["outcome"], heads_in(state)
    group_names = {
        outcome[i]["absorbed_into"] or i: name for i, name in state.get("group_names", {}).items() if i in outcome
    }
    rank_reasons, profiles = state.get("rank_reasons", {}), state.get("profiles", {})
    for item in intake["ids"]:
        verdict, own = outcome[item], stand_in(item, intake)
        rank = state["ranks"].get(own) if survives(verdict) else None
        why = verdict["justification"] or (rank and rank["justification"])
        is_scored = item in scores and verdict["source"] != "person"
        yield Decision(
            id=item,
            decision=verdict["decision"],
            absorbed_into=heads.get(verdict["absorbed_into"] or "", verdict["absorbed_into"]),
            reason=verdict["reason"],
            priority=rank["priority"] if rank else None,
            justification=why or ("No other item covers it." if survives(verdict) else "No reason was given."),
            source=verdict["source"],
            priority_justification=rank["justification"] if rank else None,
            priority_source=rank["source"] if rank else None,
            similarity=rounded_down(scores[item]) if is_scored else None,
            into_accepted=item in scores and verdict["absorbed_into"] not in outcome,
            rank_justification=rank_reasons.get(own),
            profile=profiles.get(own),
            group_name=group_names.get(item) if survives(verdict) else None,
        )


def _places(state: State) -> dict[str, int]:
    item_of = {own: item for item, own in stand_ins(state).items()}
    return {item_of[own]: place for place, own in enumerate(best_first(state))}


def _findings(state: State, run: Run) -> list[Finding]:
    still_open = [*state["left_open"], *_unresolved_without_finding(state)]
    for halt in halts_in(state)[:1]:
        still_open.insert(0, diagnostic(halt["kind"], [], halt["message"]))
    stuck = {item for item, verdict in state["outcome"].items() if verdict["decision"] == "unresolved"}
    limits = [note for note in state["notes"] if note["kind"] not in _LOCAL_LIMITS or not state["calls"]]
    groups = (
        ("resolved", [*state["faults"], *state["findings"]]),
        ("note", [*state["intake"]["notes"], *limits, *_shortened(state, run), *_unchecked(state, run)]),
        ("open", [*still_open, *(fault for fault in state["faults"] if fault["ids"][0] in stuck)]),
    )
    latest = {key_of(found): (found, status) for status, group in groups for found in group}
    return [Finding.model_validate({**found, "state": status}) for found, status in latest.values()]


def _unresolved_without_finding(state: State) -> Iterator[Diagnostic]:
    named = {finding["ids"][0] for finding in state["left_open"]}
    for item, verdict in state["outcome"].items():
        if verdict["decision"] == "unresolved" and item not in named:
            yield diagnostic("missing", [item], f"{item!r} is left without a verdict.")


def _shortened(state: State, run: Run) -> Iterator[Diagnostic]:
    limit = run.settings.max_item_chars
    for content in state["intake"]["contents"] if state["calls"] else ():
        if length_of(content) > limit:
            message = f"{content['id']!r} has {length_of(content):,} characters; prompts showed {limit:,}."
            yield diagnostic("shortened", [content["id"]], message)


def _unchecked(state: State, run: Run) -> Iterator[Diagnostic]:
    if count := run.matcher(state["intake"]["contents"]).unchecked:
        message = f"The list is too long for the entailment model to read every likely pair; {count:,} were left apart."
        yield diagnostic("unchecked_pairs", [], message)


def _status(state: State, findings: list[Finding]) -> Status:
    was_cut_short = any(halt["kind"] == "budget" for halt in halts_in(state))
    answered = [attempt["answered"] for attempt in state["attempts"] if "answered" in attempt]
    if answered and not any(answered) and not (was_cut_short and not state["calls"]):
        return "failed"
    return "degraded" if any(finding.state == "open" for finding in findings) else "ok"
