"""Where a command's result goes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import click

from twopass.cli.options import Command, all_of
from twopass.cli.summary import add_summary, summary
from twopass.errors import InputError
from twopass.files import check_outputs, save_result, write_survivors
from twopass.files.survivors import check_columns
from twopass.result import Result
from twopass.rollups import CHANGE, THEME, RollUp

FILE = click.Path(dir_okay=False, path_type=Path)


def output_options(command: Command) -> Command:
    return all_of(
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else."),
        click.option("-o", "--output", type=FILE, help="Save the result as JSON."),
        click.option("--survivors", type=FILE, help="Save the survivors, in the format of this file's extension."),
        click.option("--top", type=click.IntRange(1), metavar="N", help="Print and save only the best N, best first."),
        click.option(
            "--columns",
            default="",
            metavar="A,B,C",
            help="In --survivors, only these: your fields, or rank, name, summary, theme, support, change.",
        ),
        click.option("--sum", "sums", multiple=True, metavar="FIELD", help="In --survivors, add this up by group."),
        click.option("--collect", "collects", multiple=True, metavar="FIELD", help="Likewise, list a group's values."),
    )(command)


@dataclass(frozen=True)
class Outputs:
    result: Path | None
    survivors: Path | None
    as_json: bool
    roll_up: RollUp = field(default_factory=RollUp)

    @classmethod
    def take(cls, flags: dict[str, Any]) -> Self:
        """Build the outputs from their flags, and remove those from `flags`."""
        columns = [name for each in flags.pop("columns").split(",") if (name := each.strip())]
        roll_up = RollUp(flags.pop("top"), flags.pop("sums"), flags.pop("collects"), columns)
        return cls(flags.pop("output"), flags.pop("survivors"), flags.pop("as_json"), roll_up)

    def check(self, inputs: Sequence[Path | None], others: Sequence[Path | None] = ()) -> None:
        if self.survivors:
            check_columns(self.survivors, self.roll_up)
        elif self.roll_up.sums or self.roll_up.collects or self.roll_up.columns:
            raise InputError("--columns, --sum and --collect need --survivors FILE")
        check_outputs([self.result, self.survivors, *others], inputs)

    def deliver(self, result: Result, pool: Result | None = None) -> int:
        """Save and print the result, and return the exit code. With a `pool`, all its survivors are exported."""
        is_saved = False
        try:
            if self.result:
                save_result(result, self.result)
                is_saved = True
            if self.survivors:
                write_survivors(pool or result, self.survivors, **vars(self.roll_up))
        except InputError as error:
            # The run may have been paid for, and a summary cannot be loaded back.
            if pool and not self.as_json:
                click.echo(add_summary(result, pool).encode())
                raise InputError(f"{error}; the items are in the pool") from None
            if self.as_json or not is_saved:
                click.echo(_json(result))
            raise InputError(
                f"{error}; the result is {f'in {self.result}' if is_saved else 'on standard output'}"
            ) from None
        top = self.roll_up.top
        click.echo(
            _json(result)
            if self.as_json
            else (add_summary(result, pool, top) if pool else summary(result, top)).encode()
        )
        troubled = next((each for each in (result, pool) if each and each.status != "ok"), None)
        if troubled:
            click.echo(f"twopass: {troubled.status}: {troubled.problem}", err=True)
        return int(troubled is not None)


def refuse_empty(columns: Mapping[str, str], *, has_themes: bool, has_pool: bool) -> None:
    """Refuse a chosen column that nothing would fill."""
    if THEME in columns.values() and not has_themes:
        raise InputError("the column theme needs --themes or --theme on twopass dedup")
    if CHANGE in columns.values() and not has_pool:
        raise InputError("the column change needs --pool on twopass dedup")


def _json(result: Result) -> bytes:
    return result.model_dump_json(indent=2).encode()  # JSON is UTF-8 whatever the locale
