"""Every feature, through every interface.

**Measured**, one run each, in seconds, with no chat model. Python is a call in a process that has its models loaded,
and so are the served graph and MCP, whose servers have answered one request before. The command line is a whole
process. The items are one-liners as on the [speed](speed.md) page, with a made-up file and line. A dash is a feature
that the interface lacks.

On the long list, the features are timed at fast effort, so that the models' work does not hide them. The served graph
runs in `langgraph dev`, which looks for new work only twice a second.
"""

import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio.from_thread import start_blocking_portal
from langchain_core.documents import Document
from langgraph_sdk import get_sync_client
from mcp import Client, StdioServerParameters, stdio_client

from evals.publish import hardware, publish
from evals.synthetic import one_liners
from evals.timing import run_for
from tests.support.serving import serve
from twopass import Pool, deduplicate
from twopass.evaluation.tables import table
from twopass.files import write_survivors
from twopass.langchain import Deduplicator

Settings = dict[str, Any]
Jobs = dict[str, Callable[[], object]]
"""What an interface does for each feature that it has."""

_FEATURES: dict[str, tuple[Settings, list[str]]] = {
    "Deduplicate": ({}, []),
    "With `near`": ({"within": ["file"], "near": {"line": 5}}, ["--within=file", "--near=line=5"]),
    "With `name_groups`": ({"name_groups": True}, ["--name-groups"]),
    "With `split`": ({"split": True}, ["--split"]),
    "With `themes`": ({"themes": 12}, ["--themes=12"]),
}
_WORKBOOK, _COLUMNS, _COMPRESSOR = "A workbook, with `columns`", "rank,name,summary,support", "`Deduplicator`"
_POOL = ("Add to a pool", "The first `check`", "`search`", "`remove`")
_QUERY, _TOKEN = "Use it to prop a door open", "only-for-this-benchmark"
_TWOPASS = (sys.executable, "-m", "twopass")


def sections(data: Path) -> Iterator[str]:
    yield f"Hardware: {hardware()}."
    every_feature = [*_FEATURES, _WORKBOOK, _COMPRESSOR, *_POOL]
    for size, effort, features in (
        (20, "standard", every_feature),
        (20_000, "fast", every_feature),
        (20_000, "standard", ["Deduplicate"]),
    ):
        chance = random.Random(size)
        items = [
            {"id": str(number), "text": text, "file": f"f{chance.randrange(20)}", "line": chance.randrange(300)}
            for number, text in enumerate(one_liners(data, size))
        ]
        os.environ.update(TWOPASS_EFFORT=effort, TWOPASS_TEXT_FIELDS="text")
        columns = []
        for interface in (_python, _command_line, _served, _mcp):
            with TemporaryDirectory() as folder, interface(items, Path(folder)) as jobs:
                columns.append({name: _seconds(jobs[name]) for name in features if name in jobs})
        rows = [[name, *(f"{each[name]:.2f}" if name in each else "-" for each in columns)] for name in features]
        heads = ["Feature", "Python", "Command line", "Served graph", "MCP"]
        yield f"## {size:,} items, {effort} effort\n\n" + table(heads, rows)


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def _python(items: list[Any], folder: Path) -> Iterator[Jobs]:
    deduplicate(items[:20])
    documents = [Document(item["text"]) for item in items]
    compressor = Deduplicator(text_fields=["page_content"])

    def workbook() -> None:
        write_survivors(deduplicate(items, name_groups=True), folder / "sheet.xlsx", columns=_COLUMNS.split(","))

    with Pool(folder / "pool.db") as pool:
        asked = partial(pool.add, items), partial(pool.check, _QUERY), partial(pool.search, _QUERY)
        yield {
            **{name: partial(deduplicate, items, **settings) for name, (settings, _) in _FEATURES.items()},
            _WORKBOOK: workbook,
            _COMPRESSOR: partial(compressor.transform_documents, documents),
            **dict(zip(_POOL, [*asked, partial(pool.remove, ["0"])], strict=True)),
        }


@contextmanager
def _command_line(items: list[Any], folder: Path) -> Iterator[Jobs]:
    (file := folder / "items.json").write_text(json.dumps(items))
    pool, dedup = str(folder / "pool.db"), ["dedup", str(file)]
    commands = {name: [*dedup, *flags] for name, (_, flags) in _FEATURES.items()}
    commands[_WORKBOOK] = [*dedup, f"--survivors={folder / 'sheet.xlsx'}", f"--columns={_COLUMNS}"]
    asked = [*dedup, "--pool", pool], ["pool", "check", pool, _QUERY], ["pool", "search", pool, _QUERY]
    commands |= dict(zip(_POOL, [*asked, ["pool", "remove", pool, "0"]], strict=True))
    yield {name: partial(run_for, *_TWOPASS, *command) for name, command in commands.items()}


@contextmanager
def _served(items: list[Any], folder: Path) -> Iterator[Jobs]:
    with serve(folder, SERVER_TOKENS=_TOKEN) as url:
        client = get_sync_client(url=url, api_key=None, headers={"Authorization": f"Bearer {_TOKEN}"})
        wait = partial(client.runs.wait, None, "twopass")
        wait(input={"items": items[:20]})
        yield {
            name: partial(wait, input={"items": items, "options": options}) for name, (options, _) in _FEATURES.items()
        }


@contextmanager
def _mcp(items: list[Any], folder: Path) -> Iterator[Jobs]:
    arguments = [*_TWOPASS[1:], "mcp", "--pool", str(folder / "pool.db")]
    server = stdio_client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool: str, **given: Any) -> None:
            answer = portal.call(client.call_tool, tool, given)
            assert not answer.is_error, answer.content

        call("deduplicate", items=items[:20])
        yield {
            "Deduplicate": partial(call, "deduplicate", items=items),
            _POOL[0]: partial(call, "add", items=items),
            _POOL[1]: partial(call, "check", item=_QUERY),
            _POOL[2]: partial(call, "search", text=_QUERY),
            _POOL[3]: partial(call, "remove", ids=["0"]),
        }


if __name__ == "__main__":
    publish("interfaces", __doc__, sections)
