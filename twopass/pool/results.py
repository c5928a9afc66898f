"""A pool, or one batch of it, as a `Result`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from twopass.intake.items import ACCEPTED_PREFIX
from twopass.models.calibration import Calibration
from twopass.models.decisions import Decision, Suggestion
from twopass.models.findings import Diagnostic, Finding, diagnostic, status_of
from twopass.pool.arrivals import Batch
from twopass.pool.entries import Entries, Header, Held
from twopass.pool.settling import Settlement
from twopass.pool.updating import Conflicts
from twopass.result import Result, survivors_among, with_findings, with_items
from twopass.review.suggestions import still_open
from twopass.standings import with_fresh_heuristic, with_standings


def whole_result(held: Held) -> Result:
    header, entries, suggestions, waiting, _ = held
    items = [entry.record for entry in entries.values()]
    decisions = [entry.decision for entry in entries.values()]
    places = {decision.id: decision.rank for decision in decisions if decision.rank}
    findings = [Finding(**found, state="open") for found in _undecided(decisions, header)]
    for item in waiting:
        message = f"The new text of {item!r} has no verdict yet; it can be retried."
        findings.append(Finding(kind="changed", ids=[item], message=message, state="open"))
    if header.ranked_by and (unplaced := sum(d.survives and not d.rank for d in decisions)):
        message = f"{unplaced} survivor(s) have no place in the order by {header.ranked_by!r}, so it is not used."
        findings.append(Finding(kind="missing_place", ids=[], message=message, state="note"))
        places, decisions = {}, [decision.model_copy(update={"rank_justification": None}) for decision in decisions]
    result = _result(header, decisions, items, findings).model_copy(
        update={
            "corrections": header.corrections,
            "suggestions": _open_suggestions(suggestions, entries, header),
            "ranked_by": header.ranked_by if places else None,
        }
    )
    return with_standings(with_fresh_heuristic(result), places)


def batch_result(
    header: Header, batch: Batch, settled: Settlement, run: Result | None, suggestions: Iterable[Suggestion]
) -> Result:
    """Build the result of one add. Its survivors are the new ideas, and the pool's own are its accepted set."""
    entries, sent = settled.entries, {each.id for each in batch.arrivals}
    judged = {each.id for each in batch.arrivals if each.kind in ("new", "undecided")} | settled.moved

    def name_of(survivor: str) -> str:
        return ACCEPTED_PREFIX + survivor if survivor in sent and survivor not in judged else survivor

    def decision_on(item: str) -> Decision:
        decision, home = entries[item].decision, entries[item].decision.home
        if item in settled.waiting:
            why = "Its new text got no verdict, so the pool keeps the old one. It can be retried."
            return Decision(id=item, decision="unresolved", justification=why, source="rule")
        if home == item and item not in judged:
            why = "The pool holds this row already."
            decision = Decision(id=item, decision="absorb", reason="duplicate", justification=why, source="rule")
        if decision.decision != "absorb" or home is None:
            return decision
        return decision.model_copy(update={"absorbed_into": name_of(home), "into_accepted": home not in judged})

    decisions = [decision_on(each.id) for each in batch.arrivals]
    standing = _open_suggestions(suggestions, entries, header)
    named = [*(entries[item].decision.home for item in sent - settled.waiting), *(i for s in standing for i in s.ids)]
    heads = set(named) - judged
    findings = [*(run.findings if run else ()), *(Finding(**note, state="note") for note in _notes(batch, settled))]
    result = _result(header, decisions, [each.record for each in batch.arrivals], findings).model_copy(
        update={
            "accepted": {name_of(item): entry.record for item, entry in entries.items() if item in heads},
            "suggestions": [each.about(map(name_of, each.ids)) for each in standing],
            **({"status": run.status, "calls": run.calls, "route": run.route} if run else {}),
        }
    )
    return with_items(with_standings(result), batch.items)


def with_conflicts(result: Result, conflicts: Conflicts, successors: Mapping[str, str], entries: Entries) -> Result:
    """Add to a batch's result the facts that it retired, and the conflicts that stay in the pool."""
    retired = [
        diagnostic("superseded", [new, old], f"{new!r} supersedes {old!r}, which is now in its history.")
        for old, new in successors.items()
    ]
    standing = [
        diagnostic("conflict", [new, old], f"{new!r} contradicts {old!r}. Both are kept.")
        for new, old in conflicts.pairs
        if old not in successors and new not in successors
    ]
    notes = [Finding(**note, state="note") for note in retired + standing]
    result = with_findings(result, [*conflicts.findings, *notes], conflicts.calls)
    if not successors:
        return result

    def retired_if_so(decision: Decision) -> Decision:
        if decision.id not in successors:
            lost_its_home = decision.absorbed_into in successors and not decision.into_accepted
            return entries[decision.id].decision if lost_its_home else decision
        why = f"Superseded by {successors[decision.id]!r}."
        return Decision(id=decision.id, decision="remove", reason="irrelevant", justification=why, source="rule")

    decisions = list(map(retired_if_so, result.decisions))
    suggestions = [each for each in result.suggestions if successors.keys().isdisjoint(each.ids)]
    survivors = survivors_among(result.items, decisions)
    calibration = Calibration.of(None, len(survivors), len(decisions))
    changes = {"decisions": decisions, "suggestions": suggestions, "survivors": survivors, "calibration": calibration}
    return with_standings(result.model_copy(update=changes))


def _result(header: Header, decisions: list[Decision], items: list[Any], findings: list[Finding]) -> Result:
    survivors = survivors_among(items, decisions)
    return Result(
        status=status_of(findings),
        decisions=decisions,
        survivors=survivors,
        calibration=Calibration.of(None, len(survivors), len(items)),
        items=items,
        findings=findings,
        fields=header.fields,
        context=header.context,
        preset=header.preset,
        judge=header.judge,
        effort=header.encoding.effort,
        models=header.models,
    )


def _undecided(decisions: Iterable[Decision], header: Header) -> Iterator[Diagnostic]:
    for decision in decisions:
        if decision.decision == "unresolved":
            yield diagnostic("missing", [decision.id], f"{decision.id!r} has no verdict yet; it can be retried.")
        elif header.left_open(decision):
            yield diagnostic("missing_priority", [decision.id], f"{decision.id!r} has no priority; it can be retried.")


def _open_suggestions(suggestions: Iterable[Suggestion], entries: Entries, header: Header) -> list[Suggestion]:
    homes = {item: entry.decision.home for item, entry in entries.items()}
    return still_open(suggestions, homes, header.corrections.keep_apart)


def _notes(batch: Batch, settled: Settlement) -> Iterator[Diagnostic]:
    yield from batch.notes
    if known := [each.id for each in batch.arrivals if each.kind == "known"]:
        yield diagnostic("known_ids", known, f"{len(known):,} item(s) were held already, and count once.")
    for item in (each.id for each in batch.arrivals if each.kind == "changed" and each.id not in settled.waiting):
        fate = "left its old place" if item in settled.moved else "stays where it was"
        yield diagnostic("changed", [item], f"The text of {item!r} changed. It was judged again, and {fate}.")
