"""Quality against cost."""

from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from twopass.evaluation.report import Report, Summary

OUTPUT_WEIGHT = 4
"""Providers charge about this many input tokens for one output token."""

_MARKERS = "osD^vPX"  # seven, against ten colours, so that 70 systems differ
_NUDGE_POINTS = 7


def quality_against_cost(report: Report) -> bytes:
    """Return the plot as a PNG."""
    image = BytesIO()
    draw(report).savefig(image, format="png", dpi=110)
    return image.getvalue()


def draw(report: Report) -> Figure:
    """Plot each system's score against its cost: in dollars if all have a price, else in weighted tokens."""
    metric = "f1" if any("f1" in system.scores for system in report.systems) else "precision"
    systems = [system for system in report.systems if metric in system.scores and system.input_tokens is not None]
    in_dollars = all(system.cost is not None for system in systems) and any(system.cost for system in systems)
    costs = [(system.cost or 0) if in_dollars else _weighted_tokens(system) for system in systems]

    figure = Figure(figsize=(11, max(5, 0.2 * len(systems) + 1)), layout="constrained")
    axes = figure.subplots()
    for number, (system, cost) in enumerate(zip(systems, costs, strict=True)):
        score = system.scores[metric]
        low, high = (score.value if bound is None else bound for bound in (score.low, score.high))
        # The free systems stand side by side, where they would hide each other.
        nudge = 0 if cost else _NUDGE_POINTS * (costs[:number].count(0) - (costs.count(0) - 1) / 2)
        axes.errorbar(
            cost,
            score.value,
            yerr=[[max(score.value - low, 0)], [max(high - score.value, 0)]],
            fmt=_MARKERS[number % len(_MARKERS)],
            fillstyle="none" if system.evidence == "simulated" else "full",
            capsize=3,
            label=_label(system),
            transform=offset_copy(axes.transData, figure, x=nudge, units="points"),
        )
    dearest = max(costs, default=0) or 1
    axes.set_xlim(-0.08 * dearest, 1.05 * dearest)
    axes.set_ylim(-0.03, 1.03)
    axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= 1.05 * max(costs, default=0)])
    axes.set_xlabel("Dollars a run" if in_dollars else f"Tokens a run (input + {OUTPUT_WEIGHT} × output)")
    axes.set_ylabel(f"{metric.capitalize()}, with its 95% interval")
    left_out = len(report.systems) - len(systems)
    note = f"; {left_out} system(s) with no score or no token count left out" if left_out else ""
    axes.set_title(f"Quality against cost on {len(report.lists)} list(s){note}", fontsize="medium")
    axes.grid(alpha=0.3)
    if systems:
        figure.legend(loc="outside right upper", fontsize="small")
    return figure


def _label(system: Summary) -> str:
    failed = f", {system.failed} of {system.runs} failed" if system.failed else ""
    return f"{system.name} ({system.evidence}{failed})".replace("$", r"\$")


def _weighted_tokens(system: Summary) -> float:
    return (system.input_tokens or 0) + OUTPUT_WEIGHT * (system.output_tokens or 0)
