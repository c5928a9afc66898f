"""Checks pass 1 without a model. Sends what is open to repair, or closes the pass."""

from typing import Literal

from langgraph.runtime import Runtime

from twopass.checks.band import second_look, still_open
from twopass.checks.links import broken_links, nothing_survives
from twopass.checks.meaning import doubtful_absorptions, doubtful_removals, overlapping_survivors
from twopass.checks.outcome import close, elect, unfold
from twopass.checks.repairs import asks_for
from twopass.checks.resolution import Resolution
from twopass.graph.batching import removable
from twopass.graph.state import State, halts_in, resolution_of, run_of
from twopass.intake.intake import Intake
from twopass.models.findings import Diagnostic
from twopass.models.result import Calibration
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Context, Run


def validate_survivors(state: State, runtime: Runtime[Context]) -> State:
    rescued = _rescued(state)
    run, intake = run_of(state, runtime), state["intake"]
    resolution = resolution_of(state | State(verdicts=state["verdicts"] | rescued))
    rounds_left = 0 if halts_in(state) else run.settings.repair_rounds - state["repair_rounds"]

    diagnostics = _structural(state, resolution)
    look = state["second_look"]
    if len(intake["contents"]) > 1:
        # While items are undecided, survival says little. The band waits for them if a round is left for it.
        if look is None and run.settings.repair_rounds and not (diagnostics and rounds_left > 1):
            look = _calibrate(state, resolution, run) or None
        diagnostics += _semantic(state, resolution, run) + still_open(look or [], resolution)

    findings = [*resolution.mended, *diagnostics]
    update = State(verdicts=rescued, findings=findings, second_look=look, route=["validate_survivors"])
    if (
        diagnostics
        and rounds_left > 0
        and (asks := asks_for(diagnostics, resolution, run.matcher(intake["contents"]), removable(run, intake)))
    ):
        return update | State(asks=asks)
    outcome = _outcome(close(resolution, diagnostics), intake, run)
    return update | State(asks=[], batches=[], left_open=diagnostics, outcome=outcome, repair_rounds=0)


def after_validating(state: State) -> Literal["repair", "prioritize"]:
    return "repair" if state["asks"] else "prioritize"


def _rescued(state: State) -> dict[str, Verdict]:
    """Where the judge removes what a person protected, the person has already answered."""
    removed = {fault["ids"][0] for fault in state["faults"] if fault["kind"] == "forbidden_removal"}
    protected = removed.intersection(state["intake"]["never_remove"]) - state["verdicts"].keys()
    return {item: keep("The judge would remove it, but a correction keeps it.", "person") for item in protected}


def _structural(state: State, resolution: Resolution) -> list[Diagnostic]:
    latest_fault = {fault["ids"][0]: fault for fault in state["faults"]}
    return [
        *(latest_fault[item] for item in resolution.undecided),
        *broken_links(resolution.verdicts),
        *([] if resolution.fixed else nothing_survives(resolution.verdicts, len(resolution.free))),
    ]


def _semantic(state: State, resolution: Resolution, run: Run) -> list[Diagnostic]:
    if not run.settings.similarity_checks:
        return []
    matcher = run.matcher(state["intake"]["contents"])
    checks = (doubtful_absorptions, doubtful_removals, overlapping_survivors)
    return [finding for check in checks for finding in check(resolution, matcher)]


def _calibrate(state: State, resolution: Resolution, run: Run) -> list[Diagnostic]:
    intake = state["intake"]
    pinned = len(intake["ids"]) - len(intake["free"]) - len(intake["folded"])
    side = Calibration.of(run.settings.survival_band, len(resolution.standing) + pinned, len(intake["ids"])).verdict
    return second_look(side, resolution, run.matcher(intake["contents"]))


def _outcome(verdicts: dict[str, Verdict], intake: Intake, run: Run) -> dict[str, Verdict]:
    pinned = {item: keep("Pinned.", "rule") for item in set(intake["fixed"]).intersection(intake["ids"])}
    outcome = unfold(verdicts | pinned, intake["folded"])
    chosen_by_person = (verdict["absorbed_into"] for verdict in outcome.values() if verdict["source"] == "person")
    unmovable = {*intake["fixed"], *filter(None, chosen_by_person)}
    if run.settings.survivor == "first":
        outcome = elect(outcome, intake["ids"], unmovable, among_equals=False)
    return elect(outcome, intake["prefer"], unmovable, among_equals=True) if intake["prefer"] else outcome
