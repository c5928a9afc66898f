"""`twopass dedup`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from twopass.cli.options import setting_options, settings_from
from twopass.cli.progress import progress_bar
from twopass.cli.summary import estimate_summary, summary
from twopass.errors import InputError

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE)
@click.option("--context", default="", help="The plan or question that the items serve.")
@click.option("--context-file", type=FILE, help="Read the context from this file.")
@click.option("--decisions", type=FILE, help="Check and repair these decisions in place of pass 1.")
@click.option("--against", type=FILE, help="An accepted set, or an earlier result, that new items may go into.")
@click.option("--pin", "pinned", multiple=True, metavar="ID", help="An item that must survive.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("-o", "--output", type=FILE, help="Save the result as JSON.")
@click.option("--checkpoint", type=FILE, help="Keep the run in this SQLite file; the same command resumes it.")
@click.option("--dry-run", is_flag=True, help="Estimate a model's calls and tokens, and call none.")
@setting_options()
def dedup(
    file: Path,
    context: str,
    context_file: Path | None,
    decisions: Path | None,
    against: Path | None,
    pinned: tuple[str, ...],
    as_json: bool,
    output: Path | None,
    checkpoint: Path | None,
    dry_run: bool,
    **flags: Any,
) -> int:
    """Resolve the overlaps in FILE and rank what survives."""
    if context and context_file:
        raise InputError("give --context or --context-file, not both")
    inputs: dict[str, Any] = {
        "settings": settings_from(flags),
        "items": json.loads(file.read_text()),
        "context": context_file.read_text() if context_file else context,
        "decisions": json.loads(decisions.read_text()) if decisions else None,
        "against": json.loads(against.read_text()) if against else None,
        "pinned": pinned,
    }
    from twopass import deduplicate, estimate

    if dry_run:
        cost = estimate(**inputs)
        click.echo(json.dumps({"calls": cost.calls, **vars(cost)}) if as_json else estimate_summary(cost))
        return 0
    with _checkpointer(checkpoint) as checkpointer, progress_bar("prepare") as show:
        result = deduplicate(
            **inputs, checkpointer=checkpointer, on_progress=lambda p: show(p["node"], p["done"], p["total"])
        )
    if output:
        output.write_text(result.model_dump_json(indent=2))
    click.echo(result.model_dump_json(indent=2) if as_json else summary(result))
    if result.status != "ok":
        click.echo(f"twopass: {result.status}: {result.problem}", err=True)
    return int(result.status != "ok")


@contextmanager
def _checkpointer(path: Path | None) -> Iterator[Any]:
    if path is None:
        yield None
        return
    import sqlite3

    from langgraph.checkpoint.sqlite import SqliteSaver

    try:
        with SqliteSaver.from_conn_string(str(path)) as saver:
            yield saver
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be used as a checkpoint: {error}") from None
