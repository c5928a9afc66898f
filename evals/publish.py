"""What the measuring scripts share: running trials, and writing a page of results."""

import asyncio
import platform
from collections.abc import Callable, Iterable, Sequence
from os import cpu_count
from pathlib import Path

import click

from twopass.evaluation.cases import Case
from twopass.evaluation.report import Summary, summarise
from twopass.evaluation.runner import PlannedTrial, run_trials
from twopass.evaluation.tables import interval, table
from twopass.evaluation.trials import Trial
from twopass.models.settings import Settings

RESULTS = Path(__file__).parent / "results"
RECORDINGS = Path(__file__).parent / "recordings"


def run(plans: Iterable[PlannedTrial]) -> list[Trial]:
    return asyncio.run(run_trials(list(plans), Settings(), jobs=1))


def summary_of(trials: Sequence[Trial], cases: Sequence[Case]) -> Summary:
    (summary,) = summarise(trials, cases).systems
    if summary.failed:
        raise click.ClickException(f"{summary.name}: {summary.first_error}")
    return summary


def quality_table(title: str, summaries: dict[str, Summary], **more: Callable[[Summary], object]) -> str:
    """`more` adds columns."""
    metrics = ("caught", "lost", "survival")
    rows = [
        [name, s.runs, interval(s.scores["f1"]), *(value(s, m) for m in metrics), *(cell(s) for cell in more.values())]
        for name, s in summaries.items()
    ]
    return table(
        [title, "Runs", "F1 [95%]", *(name.replace("_", " ").capitalize() for name in (*metrics, *more))], rows
    )


def value(summary: Summary, metric: str) -> str:
    return f"{summary.scores[metric].value:.3f}" if metric in summary.scores else "-"


def hardware() -> str:
    return f"{cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}"


def publish(name: str, method: str | None, sections: Callable[[Path], Iterable[str]]) -> None:
    """The command line of a script. Its docstring, which states the method, heads the page."""

    @click.command(help=method)
    @click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
    def command(data: Path) -> None:
        title, _, body = (method or "").strip().partition("\n\n")
        parts = [f"# {title.rstrip('.')}", f"Written by `python -m evals.{name} DATA`.", body]
        for section in sections(data):
            click.echo(section + "\n")
            parts.append(section)
        (RESULTS / f"{name}.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")

    command()
