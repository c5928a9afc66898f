"""The node `finalize`."""

import json
from collections.abc import Iterator

from langgraph.runtime import Runtime

from twopass.checks.suggestions import rounded_down
from twopass.graph.calibrate import second_look_in
from twopass.graph.history import (
    cannot_group,
    faults_in,
    group_names_in,
    halt_in,
    orders_in,
    profiles_in,
    rank_reasons_in,
    settled_in,
)
from twopass.graph.order import best_first
from twopass.graph.state import State, run_of
from twopass.graph.storage import to_write
from twopass.graph.suggest import suggestions_in
from twopass.graph.survivors import accepted_wordings, ranks_in, stand_in, stand_ins
from twopass.grouping import grouped
from twopass.intake.intake import records_in
from twopass.log import logger
from twopass.models.calibration import Calibration
from twopass.models.calls import Call
from twopass.models.content import length_of
from twopass.models.decisions import Decision
from twopass.models.fields import Fields
from twopass.models.findings import Diagnostic, Finding, diagnostic, key_of, status_of
from twopass.models.verdicts import Rank, links, survives
from twopass.result import Result
from twopass.review.corrections import corrections_in_force
from twopass.runtime import Context, Run
from twopass.standings import with_standings


def finalize(state: State, runtime: Runtime[Context]) -> State:
    """Build the result."""
    run, intake = run_of(state, runtime), state["intake"]
    items = given["items"] if (given := runtime.context.given) else records_in(intake)
    findings, suggestions, scores = _findings(state, run), suggestions_in(state, run), _similarities(state, run)
    models = run.matcher(intake["contents"]).toolkit.names
    run.finish()  # now, so that a long list's decisions take the evidence's place in memory
    decisions = list(_decisions(state, scores, ranks_in(state) if run.settings.prioritize else {}))
    survivors = [item for item, decision in zip(items, decisions, strict=True) if decision.survives]
    accepted = json.loads(intake["accepted"])
    settled = settled_in(state["attempts"])
    looked_again = any(settled.has(*finding["ids"]) for finding in second_look_in(state))
    result = Result(
        status=status_of(findings, has_failed=_has_failed(state)),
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
        ranked_by=run.settings.rank_by if orders_in(state) else None,
    )
    result = with_standings(result, _places(state) if orders_in(state) else None)
    logger().info("run_finished", status=result.status, items=len(items), survivors=len(survivors))
    return State(result=to_write(result.model_copy(update={"corrections": corrections_in_force(intake, result)})))


def _similarities(state: State, run: Run) -> dict[str, float]:
    """Score each absorbed item against its survivor."""
    intake, homes = state["intake"], links(state["outcome"])
    pairs = {item: (stand_in(into, intake), stand_in(item, intake)) for item, into in homes.items()}
    scores = run.matcher(intake["contents"]).scores(list(pairs.values()))
    return {item: scores[pair] for item, pair in pairs.items()}


def _decisions(state: State, scores: dict[str, float], ranks: dict[str, Rank]) -> Iterator[Decision]:
    intake, outcome, heads = state["intake"], state["outcome"], accepted_wordings(state["intake"])
    group_names = {outcome[i]["absorbed_into"] or i: name for i, name in group_names_in(state).items() if i in outcome}
    rank_reasons, profiles = rank_reasons_in(state), profiles_in(state)
    for item in intake["ids"]:
        verdict, own = outcome[item], stand_in(item, intake)
        rank = ranks.get(own) if survives(verdict) else None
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
    """List each finding once, in the gravest state that it was recorded in."""
    recorded = grouped((finding["state"], finding) for finding in state["findings"])
    faults, left_open = faults_in(state), recorded.get("open", [])
    halts = [diagnostic(halt["kind"], [], halt["message"])] if (halt := halt_in(state)) else []
    unresolved = [item for item, verdict in state["outcome"].items() if verdict["decision"] == "unresolved"]
    named, stuck = {finding["ids"][0] for finding in left_open}, set(unresolved)
    missing = [diagnostic("missing", [i], f"{i!r} is left without a verdict.") for i in unresolved if i not in named]
    by_state: dict[str, list[Diagnostic]] = {
        "resolved": [*faults, *recorded.get("resolved", [])],
        "note": [*state["intake"]["notes"], *recorded.get("note", []), *run.models.notes, *_notes_on_calls(state, run)],
        "open": [*halts, *left_open, *missing, *(fault for fault in faults if fault["ids"][0] in stuck)],
    }
    gravest = {key_of(each): {**each, "state": name} for name, found in by_state.items() for each in found}
    return [Finding.model_validate(finding) for finding in gravest.values()]


def _notes_on_calls(state: State, run: Run) -> Iterator[Diagnostic]:
    if cannot_group(state):
        message = "The model contradicted itself on a short list, so the evidence formed the groups."
        yield diagnostic("careless_reply", [], message)
    limit = run.settings.max_item_chars
    for content in state["intake"]["contents"] if state["calls"] else ():
        if length_of(content) > limit:
            message = f"{content['id']!r} has {length_of(content):,} characters; lists in prompts showed {limit:,}."
            yield diagnostic("shortened", [content["id"]], message)


def _has_failed(state: State) -> bool:
    """Say whether the judge was asked and gave nothing usable. A budget that allowed no call is not its failure."""
    had_no_budget = not state["calls"] and (halt := halt_in(state)) is not None and halt["kind"] == "budget"
    answered = [attempt["answered"] for attempt in state["attempts"] if "answered" in attempt]
    return bool(answered) and not (any(answered) or cannot_group(state)) and not had_no_budget
