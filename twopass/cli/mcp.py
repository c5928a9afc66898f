"""`twopass mcp`."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import twopass
from twopass.cli.options import setting_options, settings_from
from twopass.cli.outputs import FILE
from twopass.cli.sections import SectionedCommand
from twopass.errors import InputError


@click.command(cls=SectionedCommand)
@click.option("--pool", "path", type=FILE, help="Also serve check, add, search and remove on this pool, new or not.")
@setting_options()
def mcp(path: Path | None, **flags: Any) -> None:
    """Serve an agent's tools by the Model Context Protocol, over standard input and output."""
    settings = settings_from(flags)
    try:
        from twopass.mcp import build_server
    except ImportError as error:
        raise InputError(f"the MCP server needs an extra: install twopass[mcp] ({error})") from None
    with twopass.Pool(path, settings=settings) if path else nullcontext() as pool:
        server = build_server(settings, pool)
        logging.getLogger("twopass").propagate = False  # or the SDK's handler would repeat each warning
        server.run("stdio")
