"""The node `calibrate`, which a run enters once, and only if the share of items that survive is outside the band."""

from langgraph.runtime import Runtime

from twopass.checks.calibration import second_look
from twopass.checks.resolution import Resolution
from twopass.graph.history import resolution_of
from twopass.graph.repair import overlap_asks
from twopass.graph.state import Doubts, Position, State, run_of
from twopass.models.calibration import Calibration, Side
from twopass.models.findings import Diagnostic, marked
from twopass.runtime import Context, Run


def calibrate(state: State, runtime: Runtime[Context]) -> State:
    """Choose the closest calls for a second look, and hand them to `repair` with the checks' own doubts.

    It changes no verdict, since the band is not a quota. With nothing to ask, the run returns to `validate_survivors`.
    """
    run, resolution, doubts = run_of(state, runtime), resolution_of(state), state["doubts"]
    matcher = run.matcher(state["intake"]["contents"])
    closest_calls = second_look(doubts["outside_band"], resolution, matcher, doubts["findings"])
    return State(
        doubts=Doubts(asks=overlap_asks(state, run, resolution, [*doubts["findings"], *closest_calls])),
        findings=marked("resolved", closest_calls),
        position=Position(is_calibrated=True),
        route=["calibrate"],
    )


def side_of_band(state: State, resolution: Resolution, run: Run) -> Side:
    """Say where survival would lie if the run ended now."""
    if len((intake := state["intake"])["contents"]) < 2:
        return "skipped"
    pinned = len(intake["ids"]) - len(intake["free"]) - len(intake["folded"])
    return Calibration.of(run.settings.survival_band, len(resolution.standing) + pinned, len(intake["ids"])).verdict


def second_look_in(state: State) -> list[Diagnostic]:
    """List what `calibrate` chose, if it has run."""
    return [each for each in state["findings"] if each["kind"] in ("above_band", "below_band")]
