"""Closes pass 1: turns the judge's verdicts into the final one on every input item."""

from dataclasses import replace
from functools import partial

from twopass.checks.outcome import (
    add_copies,
    add_merges_by_person,
    choose_survivors,
    close,
    keep_earlier_subsets,
    keep_uncovered,
    rejoin_copies,
)
from twopass.checks.overrules import Overruling, warranted_overrules, withhold_broader, withhold_conflicts
from twopass.checks.resolution import Resolution
from twopass.graph.history import halt_in
from twopass.graph.state import State
from twopass.graph.survivors import accepted_wordings, stand_in
from twopass.intake.intake import Intake
from twopass.models.findings import Diagnostic, FindingData, marked
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Run


def close_pass_1(
    state: State, run: Run, resolution: Resolution, doubts: list[Diagnostic]
) -> tuple[dict[str, Verdict], list[FindingData]]:
    """Return the outcome, and the findings that closing leaves.

    Strong evidence overrules the judge first. Then a merge or removal that is still in doubt is undone. Last come a
    person's merges, the exact copies, and the choice of each group's survivor.
    """
    intake, notes = state["intake"], list[Diagnostic]()
    for overrule in _overrules(state, run, resolution):
        overruled = list(overrule(resolution, run.matcher(intake["contents"])))
        if verdicts := {each.item: each.verdict for each in overruled}:
            resolution = replace(resolution, given={**resolution.given, **verdicts})
            doubts = [finding for finding in doubts if finding["ids"][0] not in verdicts]
            notes += [each.finding for each in overruled]
    return _outcome(close(resolution, doubts), intake, run), [*marked("note", notes), *marked("open", doubts)]


def _overrules(state: State, run: Run, resolution: Resolution) -> list[Overruling]:
    """List the ways in which the evidence may overrule this run's judge."""
    contents = state["intake"]["contents"]
    if not run.settings.similarity_checks or len(contents) < 2:
        return []
    was_asked_again = run.settings.repair_rounds and not (halt_in(state) or state["position"]["stage"] == "pairs")
    is_held = run.weighs_evidence and was_asked_again
    is_pool_by_evidence = state["intake"].get("is_pool") and not run.setup.chat  # a model says which is broader
    return [
        *(warranted_overrules(resolution, run.matcher(contents)) if is_held else ()),
        *([withhold_conflicts] if run.settings.withhold_conflicts else ()),
        *([partial(withhold_broader, heads=accepted_wordings(state["intake"]))] if is_pool_by_evidence else ()),
    ]


def _outcome(verdicts: dict[str, Verdict], intake: Intake, run: Run) -> dict[str, Verdict]:
    pinned = {item: keep("Pinned.", "rule") for item in set(intake["fixed"]).intersection(intake["ids"])}
    merged = add_merges_by_person(verdicts | pinned, intake.get("deferred", {}), intake["keep_apart"])
    outcome = add_copies(merged, intake["folded"])
    chosen_by_person = (verdict["absorbed_into"] for verdict in outcome.values() if verdict["source"] == "person")
    unmovable = {*intake["fixed"], *filter(None, chosen_by_person)}
    chosen = outcome
    if run.settings.survivor == "first":
        chosen = keep_earlier_subsets(choose_survivors(chosen, intake["ids"], unmovable), intake["ids"], unmovable)
    if intake["prefer"]:
        chosen = choose_survivors(chosen, intake["prefer"], unmovable)
    if chosen is outcome:
        return outcome
    if run.setup.is_local:  # it confirmed each member against another survivor; any other judge speaks for itself
        matcher = run.matcher(intake["contents"])
        chosen = keep_uncovered(outcome, chosen, lambda a, b: matcher.covers(stand_in(a, intake), stand_in(b, intake)))
    return rejoin_copies(chosen, intake["folded"])
