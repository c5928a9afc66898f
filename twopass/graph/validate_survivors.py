"""The node `validate_survivors`, which checks pass 1 without a model.

To add a check, write a function from a `Resolution` to findings in `checks/`, and call it in `_check_structure` or
`_check_meaning`. Repair then asks the judge about the items that its findings name.
"""

from langgraph.runtime import Runtime

from twopass.checks.agreement import carefully_read
from twopass.checks.calibration import still_open
from twopass.checks.doubts import doubtful_absorptions, doubtful_removals, overlapping_survivors
from twopass.checks.profiles import unlike_profiles
from twopass.checks.resolution import Resolution
from twopass.checks.structure import nothing_survives
from twopass.graph.calibrate import second_look_in, side_of_band
from twopass.graph.closing import close_pass_1
from twopass.graph.history import compared_in, faults_in, profiles_in, resolution_of
from twopass.graph.overflow import split_overflowed
from twopass.graph.repair import overlap_asks, repair_rounds_left
from twopass.graph.state import Doubts, Position, State, run_of
from twopass.models.findings import Diagnostic, diagnostic, marked
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Context, Run


def validate_survivors(state: State, runtime: Runtime[Context]) -> State:
    """Check the verdicts. Hand what is in doubt to `calibrate` or `repair`, or else close the pass."""
    run = run_of(state, runtime)
    if smaller := split_overflowed(state, run):
        return smaller
    rescued = _rescued(state)
    resolution = resolution_of(state | State(verdicts=state["verdicts"] | rescued))

    # After single pairs, the evidence has had its say, and the model has had every question that it can take.
    is_checked = state["position"]["stage"] != "pairs"
    structural = _check_structure(state, resolution) if is_checked else []
    semantic = _check_meaning(state, resolution, run) if is_checked else []
    doubts = [*structural, *semantic, *still_open(second_look_in(state), resolution)]
    findings = marked("resolved", [*resolution.mended, *doubts])
    update = State(verdicts=rescued, findings=findings, route=["validate_survivors"])

    side = side_of_band(state, resolution, run)
    if is_checked and side in ("above", "below") and _may_calibrate(state, run, has_gaps=bool(structural)):
        return update | State(doubts=Doubts(findings=doubts, outside_band=side))
    if asks := overlap_asks(state, run, resolution, doubts):
        return update | State(doubts=Doubts(asks=asks))
    outcome, last_findings = close_pass_1(state, run, resolution, doubts)
    return update | State(outcome=outcome, findings=findings + last_findings, position=Position(repair_rounds=0))


def _may_calibrate(state: State, run: Run, *, has_gaps: bool) -> bool:
    """A run calibrates once. While verdicts have gaps, survival says little, so it waits if a round is left for it."""
    can_wait = has_gaps and repair_rounds_left(state, run) > 1
    return run.settings.repair_rounds > 0 and not state["position"]["is_calibrated"] and not can_wait


def _rescued(state: State) -> dict[str, Verdict]:
    """Keep each item that the judge would remove but a person protected: the person has already answered."""
    removed = {fault["ids"][0] for fault in faults_in(state) if fault["kind"] == "forbidden_removal"}
    protected = removed.intersection(state["intake"]["never_remove"]) - state["verdicts"].keys()
    return {item: keep("The judge would remove it, but a correction keeps it.", "person") for item in protected}


def _check_structure(state: State, resolution: Resolution) -> list[Diagnostic]:
    """Find the items with no usable verdict, the links that end at no survivor, and a list that would be empty."""
    faults = {fault["ids"][0]: fault for fault in faults_in(state)}
    return [
        *(faults.get(i) or diagnostic("missing", [i], f"{i!r} got no answer.") for i in resolution.undecided),
        *resolution.broken,
        *([] if resolution.fixed else nothing_survives(resolution.verdicts, len(resolution.free))),
    ]


def _check_meaning(state: State, resolution: Resolution, run: Run) -> list[Diagnostic]:
    """Find the verdicts that the evidence, or the judge's own profiles of the items, speak against."""
    by_profile = list(unlike_profiles(resolution, profiles_in(state)))
    if not run.settings.similarity_checks or len(state["intake"]["contents"]) < 2:
        return by_profile
    matcher = run.matcher(state["intake"]["contents"])
    losses = [
        *doubtful_absorptions(resolution, matcher, is_cascade=run.settings.cascade),
        *doubtful_removals(resolution, matcher),
    ]
    if run.settings.cascade:  # it pays for a second look only where an item may be lost, as no withheld one is
        is_withheld = run.settings.withhold_conflicts
        return [*(each for each in losses if not (is_withheld and each["kind"] == "conflicting_merge")), *by_profile]
    read_well = carefully_read(resolution, matcher, compared_in(state)) if run.weighs_evidence else []
    # The local judge merges only within a cluster, so a question that spans two would change nothing.
    overlaps = overlapping_survivors(resolution, matcher, read_well, across_clusters=not run.setup.is_local)
    return [*losses, *overlaps, *by_profile]
