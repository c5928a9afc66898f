"""Checks pass 1 without a model. Sends what is open to repair, or closes the pass."""

from typing import Literal

from twopass.checks.band import second_look, side_of, still_open
from twopass.checks.ledger import Ledger
from twopass.checks.links import broken_links, nothing_survives
from twopass.checks.meaning import doubtful_absorptions, doubtful_removals, overlapping_survivors
from twopass.checks.outcome import close, elect, unfold
from twopass.checks.repairs import asks_for
from twopass.graph.batching import removable
from twopass.graph.runs import Run, Runs
from twopass.graph.state import State, Update, ledger_of
from twopass.intake.intake import Intake
from twopass.models.findings import Doubt
from twopass.models.verdicts import Verdict, keep


def validate_survivors(state: State, runs: Runs) -> Update:
    rescued = _rescued(state)
    state = {**state, "verdicts": state["verdicts"] | rescued}
    run, intake, ledger = runs.get(state["job"]), state["intake"], ledger_of(state)
    rounds_left = 0 if state["halts"] else run.settings.repair_rounds - state["repair_rounds"]

    doubts = _structural(state, ledger)
    look = state["second_look"]
    if len(intake["cards"]) > 1:
        # While items are undecided, survival says little. The band waits for them if a round is left for it.
        if look is None and run.settings.repair_rounds and not (doubts and rounds_left > 1):
            look = _calibrate(state, ledger, run) or None
        doubts += _semantic(state, ledger, run) + still_open(look or [], ledger)

    findings = [*ledger.mended, *doubts]
    update = {"verdicts": rescued, "findings": findings, "second_look": look, "route": ["validate_survivors"]}
    if doubts and rounds_left > 0 and (asks := asks_for(doubts, ledger, runs.likeness(state), removable(run, intake))):
        return {**update, "asks": asks}
    outcome = _outcome(close(ledger, doubts), intake, run)
    return {**update, "asks": [], "batches": [], "left_open": doubts, "outcome": outcome, "repair_rounds": 0}


def after_validating(state: State) -> Literal["repair", "prioritize"]:
    return "repair" if state["asks"] else "prioritize"


def _rescued(state: State) -> dict[str, Verdict]:
    """Where the judge removes what a person protected, the person has already answered."""
    removed = {fault["ids"][0] for fault in state["faults"] if fault["kind"] == "forbidden_removal"}
    protected = removed.intersection(state["intake"]["never_remove"]) - state["verdicts"].keys()
    return {item: keep("The judge would remove it, but a correction keeps it.", "person") for item in protected}


def _structural(state: State, ledger: Ledger) -> list[Doubt]:
    latest_fault = {fault["ids"][0]: fault for fault in state["faults"]}
    return [
        *(latest_fault[item] for item in ledger.undecided),
        *broken_links(ledger.verdicts),
        *([] if ledger.fixed else nothing_survives(ledger.verdicts, len(ledger.free))),
    ]


def _semantic(state: State, ledger: Ledger, run: Run) -> list[Doubt]:
    if not run.settings.similarity_checks:
        return []
    likeness = run.likeness(state["intake"]["cards"])
    checks = (doubtful_absorptions, doubtful_removals, overlapping_survivors)
    return [finding for check in checks for finding in check(ledger, likeness)]


def _calibrate(state: State, ledger: Ledger, run: Run) -> list[Doubt]:
    intake = state["intake"]
    pinned = len(intake["ids"]) - len(intake["free"]) - len(intake["folded"])
    side = side_of(run.settings.survival_band, len(ledger.standing) + pinned, len(intake["ids"]))
    return second_look(side, ledger, run.likeness(intake["cards"]))


def _outcome(verdicts: dict[str, Verdict], intake: Intake, run: Run) -> dict[str, Verdict]:
    pinned = {item: keep("Pinned.", "rule") for item in set(intake["fixed"]).intersection(intake["ids"])}
    outcome = unfold(verdicts | pinned, intake["folded"])
    chosen_by_person = (verdict["absorbed_into"] for verdict in outcome.values() if verdict["source"] == "person")
    unmovable = {*intake["fixed"], *filter(None, chosen_by_person)}
    if run.settings.survivor == "first":
        outcome = elect(outcome, intake["ids"], unmovable, among_equals=False)
    return elect(outcome, intake["prefer"], unmovable, among_equals=True) if intake["prefer"] else outcome
