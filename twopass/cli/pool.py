"""`twopass pool check`, `search`, `remove` and `history`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import twopass
from twopass.cli.options import setting_options, settings_from
from twopass.cli.outputs import FILE
from twopass.cli.sources import is_pool
from twopass.cli.summary import item_line
from twopass.errors import InputError
from twopass.models.settings import Settings

if TYPE_CHECKING:
    from twopass.pool import Match, Pool

_pool_argument = click.argument("path", metavar="POOL", type=FILE)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
_where_option = click.option("--where", multiple=True, metavar="FIELD=VALUE", help="Only the items with this value.")
_local_model_options = setting_options(
    Settings.model_fields.keys() - {"effort", "min_score", "models_dir", "onnx_provider", "embedding_model"}
)


@click.group()
def pool() -> None:
    """Ask a pool, or remove items from it. `twopass dedup FILE --pool POOL` adds to one."""


@pool.command()
@_pool_argument
@click.argument("item")
@_json_option
@_local_model_options
def check(path: Path, item: str, as_json: bool, **flags: Any) -> None:
    """Say whether ITEM, a text or a JSON object, is new, known, or conflicts with a held one. Nothing is stored."""
    try:
        record = json.loads(item) if item.lstrip().startswith("{") else item
    except ValueError as error:
        raise InputError(f"ITEM begins with a brace, but is no JSON object: {error}") from None
    with _opened(path, flags) as opened:
        match = opened.check(record)
    _print(vars(match) if as_json else None, _lines(match.status, match) if match.id else ["new"])


@pool.command()
@_pool_argument
@click.argument("text")
@click.option("-k", type=click.IntRange(1), default=5, metavar="N", help="How many to show. [5]")
@_where_option
@_json_option
@_local_model_options
def search(path: Path, text: str, k: int, where: Sequence[str], as_json: bool, **flags: Any) -> None:
    """Show the survivors that are nearest to TEXT, each with the wordings that it absorbed."""
    with _opened(path, flags) as opened:
        matches = opened.search(text, k, where=_values(where))
    lines = [line for match in matches for line in _lines(f"{match.score:.2f}", match)]
    _print(list(map(vars, matches)) if as_json else None, lines)


@pool.command()
@_pool_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@_where_option
@_local_model_options
def remove(path: Path, ids: Sequence[str], where: Sequence[str], **flags: Any) -> None:
    """Erase items from the file for good, by ID or with --where."""
    with _opened(path, flags) as opened:
        click.echo(f"Removed {opened.remove(ids or None, where=_values(where)):,} item(s).")


@pool.command()
@_pool_argument
@click.argument("item", metavar="ID")
@_json_option
def history(path: Path, item: str, as_json: bool) -> None:
    """Show what an item was edited from and what it superseded, the oldest first."""
    with _opened(path, {}) as opened:
        versions = opened.history(item)
    lines = [item_line(version.state, version.id, version.item) for version in versions]
    _print([version._asdict() for version in versions] if as_json else None, lines)


def _opened(path: Path, flags: dict[str, Any]) -> "Pool":
    if not is_pool(path):
        raise InputError(f"{path} is not a pool; make one with twopass dedup FILE --pool {path}")
    return twopass.Pool(path, settings=settings_from(flags))


def _values(conditions: Sequence[str]) -> dict[str, str]:
    values = {name: value for name, sign, value in (each.partition("=") for each in conditions) if sign}
    if len(values) != len(conditions):
        raise InputError("--where takes FIELD=VALUE, and each field once")
    return values


def _lines(label: str, match: "Match") -> list[str]:
    absorbed = (item_line("  absorbed", item, record) for item, record in match.absorbed.items())
    return [item_line(label, match.id or "", match.item), *absorbed]


def _print(data: object, lines: Sequence[str]) -> None:
    """Print the data as JSON if there is any, and else the lines. Either is UTF-8 whatever the locale."""
    for line in lines if data is None else [json.dumps(data, ensure_ascii=False, indent=2)]:
        click.echo(line.encode())
