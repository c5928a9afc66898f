"""`twopass eval`."""

import asyncio
import math
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from twopass.cli.options import setting_options, settings_from
from twopass.cli.outputs import FILE
from twopass.cli.progress import progress_bar
from twopass.errors import InputError, refusing
from twopass.files import check_outputs, read_json, write_atomically
from twopass.models.settings import Settings
from twopass.models.validation import explained

if TYPE_CHECKING:
    from twopass.evaluation.report import Price, Report
    from twopass.evaluation.runner import PlannedTrial
    from twopass.evaluation.trials import Trial

SHARE = click.FloatRange(0, 1)
_SYSTEMS = (
    "twopass, twopass-clusters, twopass-mechanism, twopass-pairs, twopass-cascade, single-call, groups, per-item, "
    "semhash[:THRESHOLD] or minilm[:THRESHOLD]. Repeatable. [twopass, and with a model single-call too]"
)
_MODELS = "A model's name, 'local' or 'simulated'. Repeatable. [local]"
_REPORT_FILES = ("report.json", "report.md", "report.png")
_STARTER_NOTE = "These lists are the starter suite, which is small, model-written and model-labelled."


@click.command("eval")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="*", metavar="GLOB", help="Use only the lists whose names match.")
@click.option("--system", "systems", multiple=True, metavar="NAME", help=_SYSTEMS)
@click.option("--model", "models", multiple=True, metavar="NAME", help=_MODELS)
@click.option("--repeats", default=2, type=click.IntRange(1), help="Runs on each list, in different orders. [2]")
@click.option("--jobs", default=4, type=click.IntRange(1), help="Runs at once. [4]")
@click.option("--price", "prices", multiple=True, metavar="MODEL=IN,OUT", help="Dollars for a million tokens.")
@click.option("--compare", nargs=2, metavar="A B", help="The two systems or models to pair; else the first two.")
@click.option("--record", type=FILE, help="Save every call to this new file.")
@click.option("--replay", type=FILE, help="Run a recording again, offline.")
@click.option("--recorded", type=FILE, help="Score another program's runs, given as JSON Lines.")
@click.option("--by-model", is_flag=True, help="Do not pool the models of --recorded.")
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), help="A folder for table, JSON, plot."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--baseline", type=FILE, help="An earlier report.json; exit 1 if a score got worse.")
@click.option("--tolerance", default=0.02, type=SHARE, help="How much worse than the baseline a score may be. [0.02]")
@click.option("--min-f1", type=SHARE, help="Exit 1 if any system is below this F1.")
@click.option("--max-lost", type=SHARE, help="Exit 1 if any system loses more than this share.")
@setting_options(leave_out={"model", "id_field", "text_fields", "within", "near", "preset", "strategy"})
def evaluate(
    folders: tuple[Path, ...],
    only: str,
    systems: tuple[str, ...],
    models: tuple[str, ...],
    repeats: int,
    jobs: int,
    prices: tuple[str, ...],
    compare: tuple[str, str] | None,
    record: Path | None,
    replay: Path | None,
    recorded: Path | None,
    by_model: bool,
    output: Path | None,
    as_json: bool,
    baseline: Path | None,
    tolerance: float,
    min_f1: float | None,
    max_lost: float | None,
    **flags: Any,
) -> int:
    """Score deduplicators on the labelled lists in FOLDERS, or on a small model-written suite."""
    from twopass.evaluation.experiment import Experiment
    from twopass.evaluation.gate import check_comparable, objections
    from twopass.evaluation.report import Report, pick, summarise
    from twopass.evaluation.suites import load_cases
    from twopass.evaluation.tables import markdown

    settings, cases, price_of = settings_from(flags), load_cases(folders, only), dict(map(_price, prices))
    experiment = Experiment(cases, notes=[] if folders else [_STARTER_NOTE])
    if replay:
        experiment.add_replay(replay)
    if systems or models or not (replay or recorded):
        experiment.add_grid(systems, models, repeats, settings)
    if recorded:
        experiment.add_recorded(recorded, by_model=by_model)

    # Whatever can be refused is refused now, before any call is paid for.
    for wanted in compare or ():
        pick(wanted, experiment.names)
    if unknown := sorted(price_of.keys() - set(experiment.models)):
        raise InputError(f"--price names {unknown[0]!r}; the models are {', '.join(experiment.models)}")
    with explained(f"the baseline {baseline} is not a report.json of twopass eval;"):
        earlier = Report.model_validate(read_json(baseline)) if baseline else None
    if earlier:
        check_comparable(earlier, experiment.lists, experiment.names)
    _prepare_outputs(output, record, inputs=[replay, recorded, baseline])

    report = summarise([*_run(experiment.plans, settings, jobs, record), *experiment.trials], cases, price_of, compare)
    report.notes += experiment.notes
    click.echo(report.model_dump_json(indent=2) if as_json else markdown(report))
    if output:
        write_atomically(output / "report.json", report.model_dump_json(indent=2) + "\n")
        write_atomically(output / "report.md", markdown(report) + "\n")
        _plot(report, output / "report.png")
    problems = list(objections(report, earlier, tolerance, min_f1, max_lost))
    for problem in problems:
        click.echo(f"twopass: {problem}", err=True)
    return int(bool(problems))


def _run(plans: Sequence["PlannedTrial"], settings: Settings, jobs: int, record: Path | None) -> list["Trial"]:
    from twopass.evaluation.runner import run_trials

    finished = count(1)
    # A CI job's log has no progress bar, and a model may take an hour.
    logs_progress = any(plan.is_live for plan in plans) and not sys.stderr.isatty()
    with progress_bar("eval") as show, record.open("x", encoding="utf-8") if record else nullcontext() as recording:

        def on_trial(trial: "Trial") -> None:
            show("eval", done := next(finished), len(plans))
            if logs_progress:
                click.echo(f"[{done}/{len(plans)}] {trial.name} on {trial.case}: {trial.output.status}", err=True)
            if recording:  # line by line, so that an interrupted evaluation keeps what it paid for
                print(trial.model_dump_json(), file=recording, flush=True)

        return asyncio.run(run_trials(plans, settings, jobs, on_trial))


def _plot(report: "Report", path: Path) -> None:
    if find_spec("matplotlib"):
        from twopass.evaluation.plot import quality_against_cost

        write_atomically(path, quality_against_cost(report))
    else:
        click.echo(f"twopass: {path} was not drawn, since that needs twopass's 'plot' extra", err=True)


def _prepare_outputs(folder: Path | None, record: Path | None, inputs: list[Path | None]) -> None:
    if record and record.exists():
        raise InputError(f"{record} exists, and a recording is never overwritten")
    if folder:
        with refusing(f"make the folder {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
    check_outputs([record, *(folder / name for name in _REPORT_FILES if folder)], inputs)


def _price(text: str) -> tuple[str, "Price"]:
    model, _, amounts = text.rpartition("=")
    try:
        read, written = map(float, amounts.split(","))
    except ValueError:
        model = ""
    if not (model and 0 <= read < math.inf and 0 <= written < math.inf):
        raise InputError(f"--price takes MODEL=IN,OUT, such as gpt-5-mini=0.25,2, not {text!r}")
    return model, (read, written)
