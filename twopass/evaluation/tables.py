"""A report as Markdown tables, which also read well on a terminal."""

from collections.abc import Callable, Sequence

from twopass.evaluation.metrics import Figure
from twopass.evaluation.report import Comparison, Report, Summary

_NONE = "-"
Columns = dict[str, Callable[[Summary], str]]


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[" ".join(str(cell).replace("|", "\\|").split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def interval(figure: Figure | None, form: str = ".3f") -> str:
    if figure is None:
        return _NONE
    return f"{figure.value:{form}}" + ("" if figure.low is None else f" [{figure.low:{form}}, {figure.high:{form}}]")


def markdown(report: Report) -> str:
    categories = sorted({name for system in report.systems for name in system.priority_by_category})
    quality: Columns = {
        "Evidence": lambda s: s.evidence,
        "Lists": _field("lists"),
        "Scored runs": lambda s: f"{s.runs - s.failed} of {s.runs}" if s.failed else str(s.runs),
        "F1 [95%]": lambda s: interval(s.scores.get("f1")),
        **{name.capitalize(): _score(name) for name in ("caught", "lost", "precision", "survival", "stability")},
    }
    faults: Columns = {
        **{name.capitalize(): _field(name) for name in ("failed", "degraded")},
        **{name.replace("_", " ").capitalize(): _field(name) for name in ("broken_runs", "broken_links")},
        "Direction errors": _score("direction_errors"),
        "Across sides": _score("across_sides"),
        "Irrelevant removed": _score("irrelevant_removed"),
    }
    priorities: Columns = {
        "Priority accuracy": _score("priority_accuracy"),
        "Always primary": _score("always_primary"),
        **{f"In {name}": _score(name, "priority_by_category") for name in categories},
    }
    spending: Columns = {
        "Calls a run": _field("calls", ".1f"),
        "Input tokens": _field("input_tokens"),
        "Output tokens": _field("output_tokens"),
        "Dollars": _field("cost", ".4f"),
        "Seconds": _field("seconds", ".2f"),
    }
    parts = [_by_system(report.systems, columns) for columns in (quality, faults, priorities, spending)]
    parts += [_comparison(report.comparison)] if report.comparison else []
    parts += [f"{s.name}: failed runs are in no score. The first: {s.first_error}" for s in report.systems if s.failed]
    parts += report.notes
    if any(system.evidence == "simulated" for system in report.systems):
        parts.append("A simulated judge answers from the labels. Its rows show the machinery, not any model's quality.")
    return "\n\n".join(filter(None, parts))


def _by_system(systems: Sequence[Summary], columns: Columns) -> str:
    filled = {title: cell for title, cell in columns.items() if any(cell(system) != _NONE for system in systems)}
    rows = [[system.name, *(cell(system) for cell in filled.values())] for system in systems]
    return table(["System / model", *filled], rows) if filled else ""


def _comparison(comparison: Comparison) -> str:
    if not comparison.lists:
        return f"{comparison.first} and {comparison.second} finished no list in common, so they cannot be compared."
    rows = [
        [name, interval(value, "+.3f")] for name, value in comparison.differences.items() if name != "always_primary"
    ]
    title = f"{comparison.first} minus {comparison.second}, paired on {comparison.lists} list(s):"
    advice = "" if comparison.lists == 1 else "\n\nAn interval that holds 0 does not show a difference."
    return f"{title}\n\n{table(['Metric', 'Difference [95%]'], rows)}{advice}"


def _score(name: str, group: str = "scores") -> Callable[[Summary], str]:
    return lambda system: f"{found.value:.3f}" if (found := getattr(system, group).get(name)) else _NONE


def _field(name: str, form: str = ",.0f") -> Callable[[Summary], str]:
    return lambda system: _NONE if (value := getattr(system, name)) is None else format(value, form)
