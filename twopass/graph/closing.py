"""Closes pass 1: turns the judge's verdicts into the final one on every input item."""

from collections.abc import Callable, Iterator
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
from twopass.checks.resolution import Resolution
from twopass.checks.withholding import Withheld, followers_of, withhold_broader, withhold_conflicts
from twopass.evidence.matcher import Matcher
from twopass.graph.state import State
from twopass.graph.survivors import accepted_wordings, stand_in
from twopass.intake.intake import Intake
from twopass.models.findings import Diagnostic, FindingData, marked
from twopass.models.verdicts import Verdict, keep
from twopass.runtime import Run

_SECOND_LOOKS = {"survivors_overlap", "above_band", "below_band", "conflicting_merge"}
"""Doubts that undo nothing if they get no answer."""
_MINOR_SHARE = 0.01
"""If no more of a list is kept for lack of a second answer, the run is still `ok`."""


def close_pass_1(
    state: State, run: Run, resolution: Resolution, doubts: list[Diagnostic]
) -> tuple[dict[str, Verdict], list[FindingData]]:
    """Return the outcome, and the findings that closing leaves.

    Merges that the evidence forbids are withheld first. Then a merge or removal that is still in doubt is undone. Last
    come a person's merges, the exact copies, and the choice of each group's survivor.
    """
    intake, notes = state["intake"], list[Diagnostic]()
    matcher = run.matcher(intake["contents"])
    for withhold in _withholdings(state, run):
        if withheld := {each.item: each for each in withhold(resolution, matcher)}:
            resolution = replace(resolution, given={**resolution.given, **{i: w.verdict for i, w in withheld.items()}})
            doubts = [doubt for doubt in doubts if doubt["ids"][0] not in withheld or doubt["kind"] == "collapse"]
            notes += [each.finding for each in withheld.values()]

    notes += [doubt for doubt in doubts if doubt["kind"] in _SECOND_LOOKS]
    undone = [doubt for doubt in doubts if doubt["kind"] not in _SECOND_LOOKS]
    items = dict.fromkeys(doubt["ids"][0] for doubt in undone if doubt["ids"][0] in resolution.given)
    followers = {i: verdict for item in items for i, verdict in followers_of(item, resolution, matcher).items()}
    is_minor = len(items) <= _MINOR_SHARE * len(resolution.free) and all(d["kind"] != "collapse" for d in undone)
    verdicts = close(replace(resolution, given={**resolution.given, **followers}), undone, is_minor)
    left_open = [doubt for doubt in undone if verdicts[doubt["ids"][0]]["decision"] == "unresolved"]
    return _outcome(verdicts, intake, run), [*marked("note", [*notes, *undone]), *marked("open", left_open)]


def _withholdings(state: State, run: Run) -> list[Callable[[Resolution, Matcher], Iterator[Withheld]]]:
    """List the ways in which the evidence may keep apart what this run's judge has merged."""
    if not run.settings.similarity_checks or len(state["intake"]["contents"]) < 2:
        return []
    is_pool_by_evidence = state["intake"].get("is_pool") and not run.setup.chat  # a model says which is broader
    return [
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
