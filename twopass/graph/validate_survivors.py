"""Checks pass 1 without a model. Sends what is open to repair, or closes the pass."""

from dataclasses import replace
from functools import partial
from typing import Literal

from twopass.checks.agreement import carefully_read
from twopass.checks.band import second_look, still_open
from twopass.checks.links import nothing_survives
from twopass.checks.meaning import doubtful_absorptions, doubtful_removals, overlapping_survivors
from twopass.checks.outcome import close, elect, first_and_broader, join, unfold
from twopass.checks.overrules import Overruling, warranted_overrules, withhold_broader, withhold_conflicts
from twopass.checks.profiles import unlike_profiles
from twopass.checks.repairs import asks_for
from twopass.checks.resolution import Resolution
from twopass.graph.ask import Errand, errands
from twopass.graph.batching import removable
from twopass.graph.state import State, compared_in, halts_in, heads_in, refused_in, resolution_of, run_of
from twopass.graph.survivors import stand_in
from twopass.intake.intake import Intake
from twopass.models.calibration import Calibration
from twopass.models.findings import Diagnostic
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Context, Run


def validate_survivors(state: State, context: Context) -> State:
    run, intake = run_of(state, context), state["intake"]
    rescued = _rescued(state)
    resolution = resolution_of(state | State(verdicts=state["verdicts"] | rescued))
    if state["job"].get("is_narrow"):  # the evidence has had its say, and the model has had every question it can take
        update = State(findings=resolution.mended, batches=[], route=["validate_survivors"])
        return update | _closed(state, run, resolution, [])
    rounds_left = 0 if halts_in(state) else run.settings.repair_rounds - state["repair_rounds"]

    structural, semantic = _structural(state, resolution), _semantic(state, resolution, run)
    semantic += unlike_profiles(resolution, state.get("profiles", {}))
    look = state["second_look"]
    # While items are undecided, survival says little. The band waits for them if a round is left for it.
    if look is None and run.settings.repair_rounds and not (structural and rounds_left > 1):
        look = _calibrate(state, resolution, run, semantic) or None
    diagnostics = [*structural, *semantic, *still_open(look or [], resolution)]

    findings = [*resolution.mended, *diagnostics]
    update = State(verdicts=rescued, findings=findings, second_look=look, batches=[], route=["validate_survivors"])
    if diagnostics and rounds_left > 0:
        matcher = run.matcher(intake["contents"])
        if asks := asks_for(
            diagnostics, resolution, matcher, removable(run, intake), refused_in(state), is_thrifty=run.settings.cascade
        ):
            return update | State(asks=asks)
    return update | _closed(state, run, resolution, diagnostics)


def after_validating(state: State, context: Context) -> list[Errand] | Literal["repair", "prioritize"]:
    return errands("judge_repairs", state, context) or ("repair" if state["asks"] else "prioritize")


def _closed(state: State, run: Run, resolution: Resolution, diagnostics: list[Diagnostic]) -> State:
    intake, notes = state["intake"], list[Diagnostic]()
    for overrule in _overrules(state, run, resolution):
        overruled = list(overrule(resolution, run.matcher(intake["contents"])))
        if verdicts := {each.item: each.verdict for each in overruled}:
            resolution = replace(resolution, given={**resolution.given, **verdicts})
            diagnostics = [finding for finding in diagnostics if finding["ids"][0] not in verdicts]
            notes += [each.finding for each in overruled]
    outcome = _outcome(close(resolution, diagnostics), intake, run)
    return State(asks=[], left_open=diagnostics, notes=notes, outcome=outcome, repair_rounds=0)


def _overrules(state: State, run: Run, resolution: Resolution) -> list[Overruling]:
    contents = state["intake"]["contents"]
    if not run.settings.similarity_checks or len(contents) < 2:
        return []
    was_asked_again = run.settings.repair_rounds and not (halts_in(state) or state["job"].get("is_narrow"))
    is_held = run.weighs_evidence and was_asked_again
    is_pool_by_evidence = state["intake"].get("is_pool") and not run.setup.chat  # a model says which is broader
    return [
        *(warranted_overrules(resolution, run.matcher(contents)) if is_held else ()),
        *([withhold_conflicts] if run.settings.withhold_conflicts else ()),
        *([partial(withhold_broader, heads=heads_in(state))] if is_pool_by_evidence else ()),
    ]


def _rescued(state: State) -> dict[str, Verdict]:
    """Where the judge removes what a person protected, the person has already answered."""
    removed = {fault["ids"][0] for fault in state["faults"] if fault["kind"] == "forbidden_removal"}
    protected = removed.intersection(state["intake"]["never_remove"]) - state["verdicts"].keys()
    return {item: keep("The judge would remove it, but a correction keeps it.", "person") for item in protected}


def _structural(state: State, resolution: Resolution) -> list[Diagnostic]:
    latest_fault = {fault["ids"][0]: fault for fault in state["faults"]}
    return [
        *(latest_fault[item] for item in resolution.undecided),
        *resolution.broken,
        *([] if resolution.fixed else nothing_survives(resolution.verdicts, len(resolution.free))),
    ]


def _semantic(state: State, resolution: Resolution, run: Run) -> list[Diagnostic]:
    if not run.settings.similarity_checks or len(state["intake"]["contents"]) < 2:
        return []
    matcher = run.matcher(state["intake"]["contents"])
    losses = [
        *doubtful_absorptions(resolution, matcher, is_thrifty=run.settings.cascade),
        *doubtful_removals(resolution, matcher),
    ]
    if run.settings.cascade:  # it pays for a second look only where an item may be lost, as no withheld one is
        return [
            each for each in losses if not (each["kind"] == "conflicting_merge" and run.settings.withhold_conflicts)
        ]
    read_well = carefully_read(resolution, matcher, compared_in(state)) if run.weighs_evidence else []
    # The local judge merges only within a cluster, so a question that spans two would change nothing.
    return [*losses, *overlapping_survivors(resolution, matcher, read_well, across_clusters=not run.setup.is_local)]


def _calibrate(state: State, resolution: Resolution, run: Run, asked: list[Diagnostic]) -> list[Diagnostic]:
    if len((intake := state["intake"])["contents"]) < 2:
        return []
    pinned = len(intake["ids"]) - len(intake["free"]) - len(intake["folded"])
    side = Calibration.of(run.settings.survival_band, len(resolution.standing) + pinned, len(intake["ids"])).verdict
    return second_look(side, resolution, run.matcher(intake["contents"]), asked)


def _outcome(verdicts: dict[str, Verdict], intake: Intake, run: Run) -> dict[str, Verdict]:
    pinned = {item: keep("Pinned.", "rule") for item in set(intake["fixed"]).intersection(intake["ids"])}
    outcome = unfold(join(verdicts | pinned, intake.get("deferred", {}), intake["keep_apart"]), intake["folded"])
    chosen_by_person = (verdict["absorbed_into"] for verdict in outcome.values() if verdict["source"] == "person")
    unmovable = {*intake["fixed"], *filter(None, chosen_by_person)}
    if run.settings.survivor == "first":
        matcher = run.matcher(intake["contents"])

        def is_broader(item: str, than: str) -> bool:
            """A model says so itself, by calling the other a subset."""
            return not run.setup.chat and matcher.holds_more(stand_in(item, intake), stand_in(than, intake))

        outcome = first_and_broader(outcome, intake["ids"], unmovable, intake["folded"], is_broader)
    return elect(outcome, intake["prefer"], unmovable) if intake["prefer"] else outcome
