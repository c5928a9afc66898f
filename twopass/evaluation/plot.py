"""Quality against cost."""

from io import BytesIO

from matplotlib.figure import Figure

from twopass.evaluation.report import Report, Summary

OUTPUT_WEIGHT = 4
"""Providers charge about this many input tokens for one output token."""

_MARKERS = {"measured": "o", "replayed": "s", "simulated": "x"}


def quality_against_cost(report: Report) -> bytes:
    """A PNG. The cost is in dollars if every system has a price, else in weighted tokens."""
    metric = "f1" if any("f1" in system.scores for system in report.systems) else "precision"
    systems = [system for system in report.systems if metric in system.scores]
    in_dollars = all(system.cost is not None for system in systems) and any(system.cost for system in systems)

    figure = Figure(figsize=(10, 5), layout="constrained")
    axes = figure.subplots()
    for system in systems:
        score = system.scores[metric]
        low, high = (score.value if bound is None else bound for bound in (score.low, score.high))
        axes.errorbar(
            (system.cost or 0) if in_dollars else _weighted_tokens(system),
            score.value,
            yerr=[[max(score.value - low, 0)], [max(high - score.value, 0)]],
            fmt=_MARKERS[system.evidence],
            capsize=3,
            label=f"{system.name} ({system.evidence})".replace("$", r"\$"),
        )
    axes.set_xlabel("Dollars a list" if in_dollars else f"Tokens a list (input + {OUTPUT_WEIGHT} × output)")
    axes.set_ylabel(f"{metric.capitalize()}, with its 95% interval")
    axes.set_ylim(0, 1.03)
    axes.grid(alpha=0.3)
    if systems:
        figure.legend(loc="outside right upper", fontsize="small")
    image = BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()


def _weighted_tokens(system: Summary) -> float:
    return (system.input_tokens or 0) + OUTPUT_WEIGHT * (system.output_tokens or 0)
