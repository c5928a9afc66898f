"""The flags that say how to read a list."""

from collections.abc import Callable
from typing import Any, get_args

import click

from twopass.cli.options import Command, all_of
from twopass.files.layout import Format, Layout, Unit

_FLAGS: dict[str, dict[str, Any]] = {
    "format": {"type": click.Choice(get_args(Format)), "help": "FILE's format, if its name does not tell."},
    "encoding": {"metavar": "NAME", "help": "FILE's encoding, such as cp1250, if it is not recognised."},
    "delimiter": {"metavar": "CHAR", "help": "What separates the cells of a CSV file: a character, or tab."},
    "header_row": {"type": click.IntRange(0), "metavar": "N", "help": "The row of column names; 0 for none."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "list_key": {"metavar": "KEY", "help": "Where a JSON object holds the list, such as data.ideas; * for all."},
    "unit": {"type": click.Choice(get_args(Unit)), "help": "Which parts of a Markdown text are the items."},
}


def layout_options(prefix: str = "") -> Callable[[Command], Command]:
    """Add the flags on how to read a file. With a prefix they are for a second file, and hidden from the help."""
    flags = {f"--{prefix}{name.replace('_', '-')}": details for name, details in _FLAGS.items()}
    return all_of(*(click.option(flag, hidden=bool(prefix), **details) for flag, details in flags.items()))


def take_layout(flags: dict[str, Any], prefix: str = "") -> Layout:
    """Build a layout from its flags, and remove them from `flags`."""
    return Layout(**{name: flags.pop(prefix.replace("-", "_") + name) for name in _FLAGS}, flag_prefix=f"--{prefix}")
