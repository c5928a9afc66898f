"""The node `validate_survivors`, which checks pass 1 without a model.

To add a check, write a function from a `Resolution` to findings in `checks/`, and call it in `_check_structure` or
`_check_meaning`. Repair then asks the judge about the items that its findings name.
"""

from langgraph.runtime import Runtime

from twopass.checks.calibration import still_open
from twopass.checks.collapse import collapses
from twopass.checks.doubts import (
    WEAK,
    doubtful_merges,
    half_read_merges,
    lone_removals,
    removed_twins,
    reversed_merges,
    weak_merges_on_evidence,
)
from twopass.checks.near_misses import ALIKE, CLOSE, near_misses
from twopass.checks.profiles import unlike_profiles
from twopass.checks.repairs import by_evidence
from twopass.checks.resolution import Resolution
from twopass.checks.structure import nothing_survives
from twopass.checks.support import unsupported_members
from twopass.checks.withholding import refused_elsewhere
from twopass.graph.calibrate import second_look_in, side_of_band
from twopass.graph.closing import close_pass_1
from twopass.graph.halving import halve_failed
from twopass.graph.history import cannot_group, faults_in, profiles_in, refused_in, resolution_of, settled_in
from twopass.graph.repair import overlap_asks, repair_rounds_left
from twopass.graph.state import Doubts, Position, State, run_of
from twopass.models.content import length_of
from twopass.models.findings import Diagnostic, diagnostic, marked
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Context, Run


def validate_survivors(state: State, runtime: Runtime[Context]) -> State:
    """Check the verdicts. Hand what is in doubt to `calibrate` or `repair`, or else close the pass."""
    run = run_of(state, runtime)
    if smaller := halve_failed(state, run):
        return smaller
    matcher, settled = run.matcher(state["intake"]["contents"]), settled_in(state["attempts"])
    rescued = refused_elsewhere(state["verdicts"], settled, matcher) | _rescued(state) | _set_aside(state, run)
    resolution = resolution_of(state | State(verdicts=state["verdicts"] | rescued))

    structural = _check_structure(state, resolution)
    doubts = [*_check_meaning(state, resolution, run), *structural, *still_open(second_look_in(state), resolution)]
    findings = marked("resolved", [*resolution.mended, *doubts])
    update = State(verdicts=rescued, findings=findings, route=["validate_survivors"])

    side = side_of_band(state, resolution, run)
    if side in ("above", "below") and _may_calibrate(state, run, has_gaps=bool(structural)):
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


def _set_aside(state: State, run: Run) -> dict[str, Verdict]:
    """Start from the evidence if the model cannot group. Repair then asks it about the close calls."""
    if not cannot_group(state) or state["position"]["repair_rounds"]:
        return {}
    refused = refused_in(state)
    items = [item for item in state["intake"]["free"] if item not in refused]
    return by_evidence(items, run.matcher(state["intake"]["contents"]))


def _check_structure(state: State, resolution: Resolution) -> list[Diagnostic]:
    """Find the items with no usable verdict, the links that end at no survivor, and a list that would be empty."""
    faults = {fault["ids"][0]: fault for fault in faults_in(state)}
    return [
        *(faults.get(i) or diagnostic("missing", [i], f"{i!r} got no answer.") for i in resolution.undecided),
        *resolution.broken,
        *([] if resolution.fixed else nothing_survives(resolution.verdicts, len(resolution.free))),
    ]


def _check_meaning(state: State, resolution: Resolution, run: Run) -> list[Diagnostic]:
    """Find the verdicts that need a second answer. A chat model is held to more than any other judge."""
    contents, settings = state["intake"]["contents"], run.settings
    doubts = list(unlike_profiles(resolution, profiles_in(state)))
    if run.setup.chat:
        shortened = {content["id"] for content in contents if length_of(content) > settings.max_item_chars}
        doubts += [*half_read_merges(resolution, shortened), *lone_removals(resolution)]
    if not settings.similarity_checks or len(contents) < 2:
        return doubts

    matcher = run.matcher(contents)
    unsupported = unsupported_members(resolution, matcher)
    may_conflict = not settings.withhold_conflicts
    collapsed = collapses(resolution, matcher, unsupported, may_conflict=may_conflict) if run.setup.chat else []
    named = {doubt["ids"][0] for doubt in collapsed}
    merges = doubtful_merges(resolution, matcher, unsupported, weak_below=WEAK if run.setup.chat else 0)
    # The local judge merges only within the evidence's groups, so a question that spans two would change nothing.
    alike_from = None if run.setup.is_local else CLOSE if settings.is_evidence_first else ALIKE
    return [
        *collapsed,
        *(doubt for doubt in merges if doubt["ids"][0] not in named),
        *doubts,
        *weak_merges_on_evidence(resolution, matcher),
        *reversed_merges(resolution, matcher),
        *removed_twins(resolution, matcher),
        *near_misses(resolution, matcher, alike_from),
    ]
