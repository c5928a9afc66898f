"""Every feature, through every interface.

**Measured**, one run each, in seconds, with no chat model. Python is a call in a process that has its models loaded,
and so are the served graph and MCP, whose servers have answered one request before. The command line is a whole
process. The items are one-liners as on the [speed](speed.md) page, with a made-up file and line. The short list has
standard effort. The long list has fast effort, so that the models, which the speed page times, do not hide the rest.
A dash is a feature that the interface lacks.
"""

import asyncio
import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langgraph_sdk import get_sync_client
from mcp import Client, StdioServerParameters, stdio_client

from evals.publish import hardware, publish
from evals.synthetic import one_liners
from evals.timing import run_for
from tests.support.serving import serve
from twopass import Pool, deduplicate
from twopass.evaluation.tables import table

Settings = dict[str, Any]

_FEATURES: dict[str, tuple[Settings, list[str]]] = {
    "Deduplicate": ({}, []),
    "With `near`": ({"within": ["file"], "near": {"line": 5}}, ["--within=file", "--near=line=5"]),
    "With `name_groups`": ({"name_groups": True}, ["--name-groups"]),
    "With `split`": ({"split": True}, ["--split"]),
    "With `themes`": ({"themes": 12}, ["--themes=12"]),
}
_POOL = ("Add to a pool", "`check`", "`search`", "`remove`")
_QUERY, _TOKEN = "Use it to prop a door open", "only-for-this-benchmark"
_TWOPASS = (sys.executable, "-m", "twopass")


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    for size, effort in ((20, "standard"), (20_000, "fast")):
        chance = random.Random(size)
        items = [
            {"id": str(number), "text": text, "file": f"f{chance.randrange(20)}", "line": chance.randrange(300)}
            for number, text in enumerate(one_liners(data, size))
        ]
        os.environ.update(TWOPASS_EFFORT=effort, TWOPASS_TEXT_FIELDS="text")
        with TemporaryDirectory() as name:
            columns = [timing(items, Path(name)) for timing in (_python, _command_line, _served, _mcp)]
        rows = [[row, *(f"{c[row]:.2f}" if row in c else "-" for c in columns)] for row in (*_FEATURES, *_POOL)]
        yield f"## {size:,} items\n\n" + table(["Feature", "Python", "Command line", "Served graph", "MCP"], rows)


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _python(items: list[Any], folder: Path) -> dict[str, float]:
    deduplicate(items[:20])
    seconds = {name: _seconds(partial(deduplicate, items, **settings)) for name, (settings, _) in _FEATURES.items()}
    with Pool(folder / "python.db") as pool:
        added = _seconds(partial(pool.add, items))
        pool.check(items[1]["text"])
        rest: list[Callable[[], object]] = [
            lambda: pool.check(_QUERY),
            lambda: pool.search(_QUERY),
            lambda: pool.remove(["0"]),
        ]
        return seconds | dict(zip(_POOL, [added, *map(_seconds, rest)], strict=True))


def _command_line(items: list[Any], folder: Path) -> dict[str, float]:
    (file := folder / "items.json").write_text(json.dumps(items))
    pool = str(folder / "command.db")
    commands = {name: ["dedup", str(file), *flags] for name, (_, flags) in _FEATURES.items()}
    asked = (["dedup", str(file), "--pool", pool], ["pool", "check", pool, _QUERY], ["pool", "search", pool, _QUERY])
    commands |= dict(zip(_POOL, [*asked, ["pool", "remove", pool, "0"]], strict=True))
    return {name: run_for(*_TWOPASS, *command)[0] for name, command in commands.items()}


def _served(items: list[Any], folder: Path) -> dict[str, float]:
    with serve(folder, SERVER_TOKENS=_TOKEN) as url:
        wait = partial(
            get_sync_client(url=url, api_key=None, headers={"Authorization": f"Bearer {_TOKEN}"}).runs.wait,
            None,
            "twopass",
        )
        wait(input={"items": items[:20]})
        return {
            name: _seconds(partial(wait, input={"items": items, "options": options}))
            for name, (options, _) in _FEATURES.items()
        }


def _mcp(items: list[Any], folder: Path) -> dict[str, float]:
    arguments = [*_TWOPASS[1:], "mcp", "--pool", str(folder / "mcp.db")]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    calls: list[tuple[str, str, Settings]] = [
        ("", "deduplicate", {"items": items[:20]}),
        ("Deduplicate", "deduplicate", {"items": items}),
        (_POOL[0], "add", {"items": items}),
        ("", "check", {"item": items[1]["text"]}),
        (_POOL[1], "check", {"item": _QUERY}),
        (_POOL[2], "search", {"text": _QUERY}),
        (_POOL[3], "remove", {"ids": ["0"]}),
    ]

    async def timed() -> dict[str, float]:
        seconds = {}
        async with Client(stdio_client(server)) as client:
            for name, tool, given in calls:
                started = time.perf_counter()
                answer = await client.call_tool(tool, given)
                assert not answer.is_error, answer.content
                seconds[name] = time.perf_counter() - started
        return seconds

    return asyncio.run(timed())


if __name__ == "__main__":
    publish("interfaces", __doc__, sections)
