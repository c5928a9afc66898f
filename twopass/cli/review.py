"""`twopass report`, `plan`, `apply`, `corrections` and `labels`: the commands on a saved result or a pool."""

import json
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from twopass.cli.outputs import FILE, Outputs, output_options, refuse_empty
from twopass.cli.sources import is_pool, result_in
from twopass.errors import InputError, refusing
from twopass.files import check_outputs, read_text, write_atomically
from twopass.files.decoding import STDIN, name_of
from twopass.files.writing import back_up
from twopass.models.decisions import Decision
from twopass.report import report_of
from twopass.result import Result
from twopass.review import apply_plan, labels_of, plan_of
from twopass.review.groups import Order
from twopass.review.plan import is_as_written

_DOWNLOAD = re.compile(r"(plan-[0-9a-f]{6})-\d{8}-\d{6}\.txt")
"""A report names its downloads after itself and the time."""

_result_argument = click.argument("source", metavar="RESULT", type=FILE)
_output_option = click.option("-o", "--output", type=FILE, help="The file to write; standard output if not given.")
_new_only_option = click.option("--new-only", is_flag=True, help="Show only what nobody has ruled on or approved.")


@click.command()
@_result_argument
@_output_option
@_new_only_option
def report(source: Path, output: Path | None, new_only: bool) -> None:
    """Write RESULT, or a pool, as one HTML page, on which it can be checked and overruled."""
    name = "RESULT" if str(source) == STDIN else source.name  # a page may be mailed, so it names no folder
    _convert(source, output, partial(report_of, source=name, new_only=new_only))


@click.command()
@_result_argument
@_output_option
@_new_only_option
@click.option("--sort", type=click.Choice(get_args(Order)), default="doubt", help="The order of the groups. [doubt]")
def plan(source: Path, output: Path | None, new_only: bool, sort: Order) -> None:
    """Write RESULT, or a pool, as a text plan, to edit and give to `twopass apply`.

    An edited plan that is in the way is kept as a backup.
    """

    def render(result: Result) -> str:
        text = plan_of(result, new_only=new_only, order=sort)
        if output and (backup := back_up(output, unless=is_as_written)):
            click.echo(f"twopass: {output} had been edited, and is kept as {backup}", err=True)
        return text

    _convert(source, output, render)


@click.command()
@_result_argument
@_output_option
def corrections(source: Path, output: Path | None) -> None:
    """Write a person's rulings in RESULT as JSON, for `twopass dedup --corrections`."""
    _convert(source, output, lambda result: result.corrections.model_dump_json(indent=2) + "\n")


@click.command()
@_result_argument
@click.argument("edited", metavar="PLAN", type=FILE)
@click.option("--encoding", default="utf-8", metavar="NAME", help="The plan's encoding. [utf-8]")
@click.option("--approve-all", is_flag=True, help="Record the rest of the plan as approved, so --new-only hides it.")
@output_options
def apply(source: Path, edited: Path, encoding: str, approve_all: bool, **flags: Any) -> int:
    """Check an edited PLAN, and write a new result in which its edits are a person's.

    A pool is changed in place. Else, with neither -o nor --json, the new result goes beside RESULT, as
    NAME.reviewed.json.
    """
    outputs, in_place = Outputs.take(flags), is_pool(source)
    if not (outputs.result or outputs.as_json or in_place):
        beside = Path("result.reviewed.json") if str(source) == STDIN else source.with_suffix(".reviewed.json")
        outputs = replace(outputs, result=beside)
    outputs.check(inputs=[source, edited])
    _refuse_if_superseded(edited)
    before, text = result_in(source), read_text(edited, encoding, flag="--encoding")
    refuse_empty(outputs.roll_up.check(before.items), has_themes=bool(before.themes), has_pool=in_place)
    if in_place:
        from twopass.pool.store import Store
        from twopass.pool.whole import apply_to

        with closing(Store(source)) as store:
            after = apply_to(store, text, name_of(edited), approve_all=approve_all)
    else:
        after = apply_plan(before, text, name_of(edited), approve_all=approve_all)
    code = outputs.deliver(after)
    if not outputs.as_json:
        click.echo(f"{_changes(before, after)}; the new result is in {source if in_place else outputs.result}.")
    return code


@click.command()
@_result_argument
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.",
)
@click.option("--person-only", is_flag=True, help="Do not score the merges and priorities that a person merely left.")
def labels(source: Path, folder: Path, person_only: bool) -> None:
    """Write a reviewed RESULT as a labelled list for `twopass eval`."""
    result = result_in(source)
    files = {
        folder / "items.json": _json(result.items),
        folder / "context.txt": result.context,
        folder / "labels.json": _json(labels_of(result, person_only=person_only)),
    }
    # A result does not know which files it came from, and these are likely names for them.
    if not (folder / "labels.json").exists() and (taken := next(filter(Path.exists, files), None)):
        raise InputError(f"{taken} exists and is not part of a labelled list; choose a new folder")
    with refusing(f"make the folder {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    check_outputs(files, [source])
    for path, content in files.items():
        write_atomically(path, content)


def _changes(before: Result, after: Result) -> str:
    """Count what a person changed. Members that came along with a group do not count, nor ranks that moved."""
    olds = {decision.id: decision for decision in before.decisions}
    pairs = [(olds[new.id], new) for new in after.decisions if new.id in olds]
    changed = sum(_by_person(new) not in (_by_person(old), (None, None)) for old, new in pairs)
    parted = set(map(frozenset, after.corrections.keep_apart)) - set(map(frozenset, before.corrections.keep_apart))
    homes = before.redirects()
    counts = {
        "suggestion(s) refused": sum(len({homes.get(item, item) for item in pair}) == 2 for pair in parted),
        "approved": sum(new.approved and not old.approved for old, new in pairs),
    }
    return ", ".join(
        [f"{changed} decision(s) changed", *(f"{count} {what}" for what, count in counts.items() if count)]
    )


def _by_person(decision: Decision) -> tuple[str | None, str | None]:
    return (
        decision.justification if decision.source == "person" else None,
        decision.priority if decision.priority_source == "person" else None,
    )


def _refuse_if_superseded(plan: Path) -> None:
    """Refuse a report's download if a later one from the same page lies beside it."""
    if match := _DOWNLOAD.fullmatch(plan.name):
        downloads = (path for path in plan.parent.glob(f"{match[1]}-*") if _DOWNLOAD.fullmatch(path.name))
        if (latest := max(downloads, default=plan)).name > plan.name:
            raise InputError(f"{latest} is a later download from the same page; apply that, or delete it first")


def _convert(source: Path, output: Path | None, render: Callable[[Result], str]) -> None:
    check_outputs([output], [source])
    text = render(result_in(source))
    if output:
        write_atomically(output, text)
    else:
        click.echo(text.encode(), nl=False)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
