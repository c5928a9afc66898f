"""Where a command's result goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from twopass.cli.options import Command, all_of
from twopass.cli.summary import summary
from twopass.errors import InputError
from twopass.files import check_outputs, save_result, write_survivors
from twopass.files.survivors import survivors_format
from twopass.models.result import Result

FILE = click.Path(dir_okay=False, path_type=Path)


def output_options(command: Command) -> Command:
    return all_of(
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else."),
        click.option("-o", "--output", type=FILE, help="Save the result as JSON."),
        click.option("--survivors", type=FILE, help="Save the survivors, in the format of this file's extension."),
    )(command)


@dataclass(frozen=True)
class Outputs:
    result: Path | None
    survivors: Path | None
    as_json: bool

    def check(self, inputs: Sequence[Path | None], others: Sequence[Path | None] = ()) -> None:
        if self.survivors:
            survivors_format(self.survivors)
        check_outputs([self.result, self.survivors, *others], inputs)

    def deliver(self, result: Result) -> int:
        """Save and print the result, and return the exit code."""
        is_saved = False
        try:
            if self.result:
                save_result(result, self.result)
                is_saved = True
            if self.survivors:
                write_survivors(result, self.survivors)
        except InputError as error:
            # The run may have been paid for, and a summary cannot be loaded back.
            if self.as_json or not is_saved:
                click.echo(_json(result))
            raise InputError(
                f"{error}; the result is {f'in {self.result}' if is_saved else 'on standard output'}"
            ) from None
        click.echo(_json(result) if self.as_json else summary(result).encode())
        if result.status != "ok":
            click.echo(f"twopass: {result.status}: {result.problem}", err=True)
        return int(result.status != "ok")


def _json(result: Result) -> bytes:
    return result.model_dump_json(indent=2).encode()  # JSON is UTF-8 whatever the locale
