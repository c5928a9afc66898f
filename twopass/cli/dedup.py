"""`twopass dedup`."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import twopass
from twopass.cli.cluster import cluster_at
from twopass.cli.layouts import layout_options, take_layout
from twopass.cli.options import setting_options, settings_from
from twopass.cli.outputs import FILE, Outputs, output_options, refuse_empty
from twopass.cli.progress import progress_bar
from twopass.cli.sections import SectionedCommand
from twopass.cli.sources import is_pool, result_in
from twopass.cli.summary import estimate_summary
from twopass.errors import InputError
from twopass.files import Layout, read_items, read_json
from twopass.files.decoding import decoded, name_of, read_bytes
from twopass.files.items import read_items_or_result
from twopass.files.results import is_result, load_corrections
from twopass.intake.items import as_list
from twopass.models.rows import ItemList
from twopass.models.settings import Settings
from twopass.result import Result
from twopass.rollups import NAME, SUMMARY


@click.command(cls=SectionedCommand)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--context", default="", help="The goal or question that the items serve.")
@click.option("--context-file", type=FILE, help="Read the context from this file.")
@click.option("--context-encoding", metavar="NAME", help="The context file's encoding, if it is not recognised.")
@click.option("--decisions", type=FILE, help="Check and repair these decisions in place of pass 1.")
@click.option(
    "--against", type=FILE, multiple=True, help="An accepted set, or an earlier result, for items to go into."
)
@click.option("--pool", type=FILE, help="Add the items to the growing set in this file, which is made if need be.")
@click.option("--sync", is_flag=True, help="FILE is the whole sheet: remove from the pool the rows that it lacks.")
@click.option("--force", is_flag=True, help="Sync even if that removes most of the pool.")
@click.option("--supersede", is_flag=True, help="A fact retires the older ones in the pool that it contradicts.")
@click.option("--reembed", is_flag=True, help="Encode the pool anew, if it was made with another encoder.")
@click.option("--corrections", type=FILE, help="A person's rulings: a reviewed result, or a corrections file.")
@click.option("--pin", "pinned", multiple=True, metavar="ID", help="An item that must survive.")
@output_options
@click.option("--checkpoint", type=FILE, help="Keep the run in this SQLite file; the same command resumes it.")
@click.option("--scheduler", metavar="ADDRESS", help="Encode and score on this Dask cluster. It is sent the items.")
@click.option("--dry-run", is_flag=True, help="Estimate a model's calls and tokens, and call none.")
@layout_options()
@layout_options("against-")
@setting_options()
def dedup(
    file: Path,
    context: str,
    context_file: Path | None,
    context_encoding: str | None,
    decisions: Path | None,
    against: tuple[Path, ...],
    pool: Path | None,
    corrections: Path | None,
    pinned: tuple[str, ...],
    checkpoint: Path | None,
    scheduler: str | None,
    dry_run: bool,
    **flags: Any,
) -> int:
    """Resolve the overlaps in FILE and rank what survives.

    FILE is JSON, JSON Lines, CSV, TSV, Excel, plain lines, or Markdown such as a chat's answer, perhaps gzipped;
    - is standard input. Each flag on how to read it has a twin for --against, such as --against-sheet.

    Most runs need only the first three groups of options.
    """
    if context and context_file:
        raise InputError("give --context or --context-file, not both")
    layouts = take_layout(flags), take_layout(flags, "against-")
    pool_flags = {name: flags.pop(name) for name in ("reembed", "sync", "force", "supersede")}
    outputs, settings = Outputs.take(flags), settings_from(flags)
    if pool and (against or decisions or checkpoint or dry_run):
        raise InputError("--pool does not go with --against, --decisions, --checkpoint or --dry-run")
    if not pool and (flag := next(filter(pool_flags.get, pool_flags), None)):
        raise InputError(f"--{flag} needs --pool")
    outputs.check(inputs=[file, context_file, decisions, *against, corrections], others=[checkpoint, pool])
    columns = tuple(filter(None, (settings.id_field, *settings.text_fields, *settings.within, *settings.near)))
    layout, against_layout = (replace(each, columns=columns, text_fields=settings.text_fields) for each in layouts)
    items = read_items(file, layout)
    if context_file:
        context, notes = decoded(
            read_bytes(context_file), context_encoding, name_of(context_file), "--context-encoding"
        )
        items.notes += (f"{context_file}: {note}" for note in notes)
    inputs: dict[str, Any] = {
        "settings": settings,
        "items": items,
        "context": context,
        "decisions": _read_decisions(decisions) if decisions else None,
        "against": _accepted_in(against, against_layout),
        "corrections": load_corrections(corrections) if corrections else None,
        "pinned": pinned,
    }
    earlier = result_in(pool) if pool and is_pool(pool) and outputs.survivors else None
    chosen = outputs.roll_up.check(items, earlier.items if earlier else [])  # before any call is paid for
    refuse_empty(chosen, has_themes=bool(settings.themes or (earlier and earlier.themes)), has_pool=bool(pool))
    if {NAME, SUMMARY} & set(chosen.values()):
        inputs["settings"] = Settings.of(settings, name_groups=True)
    if dry_run:
        cost = twopass.estimate(**inputs)
        click.echo(json.dumps({"calls": cost.calls, **vars(cost)}) if outputs.as_json else estimate_summary(cost))
        return 0
    with cluster_at(scheduler) as executor, _checkpointer(checkpoint) as checkpointer, progress_bar("prepare") as show:
        inputs |= {"executor": executor, "on_progress": lambda p: show(p["node"], p["done"], p["total"])}
        if pool:
            result, whole = _add_to_pool(pool, inputs, **pool_flags)
        else:
            result, whole = twopass.deduplicate(**inputs, checkpointer=checkpointer), None
    return outputs.deliver(result, whole)


def _add_to_pool(path: Path, inputs: dict[str, Any], *, reembed: bool, **how: Any) -> tuple[Result, Result]:
    """Add the items to a pool, and return the batch's result and the whole pool's."""
    shared = {name: inputs[name] for name in ("context", "settings", "executor", "on_progress")}
    with twopass.Pool(path, reembed=reembed, **shared) as pool:
        added = pool.add(inputs["items"], corrections=inputs["corrections"], pinned=inputs["pinned"], **how)
        return added, pool.result()


def _accepted_in(paths: Sequence[Path], layout: Layout) -> ItemList:
    accepted = ItemList()
    for path in paths:
        found = result_in(path) if is_pool(path) else read_items_or_result(path, layout)
        accepted += [found] if isinstance(found, Result) else found
        accepted.notes += [] if isinstance(found, Result) else found.notes
    return accepted


def _read_decisions(path: Path) -> list[Any]:
    value = read_json(path)
    return as_list(value.get("decisions") if is_result(value) else value, f"{path}: the decisions")


@contextmanager
def _checkpointer(path: Path | None) -> Iterator[Any]:
    if path is None:
        yield None
        return
    from langgraph.checkpoint.sqlite import SqliteSaver

    try:
        with SqliteSaver.from_conn_string(str(path)) as saver:
            # Copy each commit from the write-ahead log at once, so that the named file alone holds every answer.
            saver.conn.execute("PRAGMA wal_autocheckpoint = 1")
            yield saver
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be used as a checkpoint: {error}") from None
