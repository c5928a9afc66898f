"""The command line. Commands import the graph late, so that `--help` is quick."""

import atexit
import gc
import io
import sys

import click

from twopass.cli.beliefs import beliefs
from twopass.cli.dedup import dedup
from twopass.cli.evaluate import evaluate
from twopass.cli.log_lines import warnings_as_lines
from twopass.cli.mcp import mcp
from twopass.cli.pool import pool
from twopass.cli.review import apply, corrections, labels, plan, report
from twopass.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="twopass")
def twopass() -> None:
    """Deduplicate and rank over-generated lists, with a checked reason for every item that goes."""


twopass.add_command(dedup)
twopass.add_command(pool)
twopass.add_command(mcp)
twopass.add_command(evaluate)
twopass.add_command(beliefs)
for command in (report, plan, apply, corrections, labels):
    twopass.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    """Exit 0 for ok, 1 for a degraded or failed run, and 2, with one line, for bad input or usage."""
    _collect_garbage_rarely()
    try:
        with warnings_as_lines():
            code = twopass.main(arguments, "twopass", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except (InputError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"twopass: {' '.join(message.splitlines())}", err=True)
        code = 2
    except OSError as error:  # files are refused where they are opened, so this is standard output
        click.echo(f"twopass: cannot write the output: {error.strerror or error}", err=True)
        sys.stdout, code = io.StringIO(), 2  # or Python would try to flush the old one again at exit
    except click.Abort:
        code = 130
    sys.exit(code or 0)


def _collect_garbage_rarely() -> None:
    """Nearly all that a command allocates lives until it ends, so looking for cycles in it is time lost."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
