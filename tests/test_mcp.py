"""`twopass mcp` as a process of its own, spoken to by the SDK's client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.support.server import error
from twopass import Pool

IDEAS = ["Reopen the library", "Plant trees", "Öffne das Café", "Plant trees"]


def serving(*flags, **variables):
    arguments = ["-m", "twopass", "mcp", *map(str, flags)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | variables)
    return Client(stdio_client(server, errlog=sys.__stderr__))


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def arguments_by_tool(client):
    return {tool.name: list(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}


async def test_a_list_is_deduplicated_by_the_model_named_at_start_also_after_bad_input(endpoint):
    async with serving("--model", "fake", TWOPASS_BASE_URL=endpoint.url, TWOPASS_API_KEY="key") as client:
        assert await arguments_by_tool(client) == {"deduplicate": ["items", "context"]}
        assert "position 1" in await refusal(client, "deduplicate", items=["Plant trees", " "])
        assert "items" in await refusal(client, "deduplicate", items="ideas.csv")
        assert "no argument 'model'" in await refusal(client, "deduplicate", items=IDEAS, model="other")
        assert "add" in await refusal(client, "add", items=IDEAS)
        assert not endpoint.requests

        found = await answer(client, "deduplicate", items=IDEAS, context="A greener town")
        assert found["status"] == "ok"
        assert sorted(each["item"] for each in found["survivors"]) == sorted(set(IDEAS))
        assert [(each["id"], each["absorbed_into"]) for each in found["dropped"]] == [("3", "1")]
        assert "A greener town" in endpoint.requests[0].prompt

        endpoint.default = error(401)
        found = await answer(client, "deduplicate", items=IDEAS[:3])
        assert (found["status"], len(found["survivors"])) == ("failed", 3)
        assert "401" in found["problem"]


async def test_a_pool_is_added_to_asked_and_made_to_forget(tmp_path):
    facts = [{"user": user, "fact": "Is allergic to peanuts"} for user in ("ann", "bob")]
    async with serving("--pool", tmp_path / "memory.db", "--within", "user", "--text-field", "fact") as client:
        assert await arguments_by_tool(client) == {
            "deduplicate": ["items", "context"],
            "check": ["item"],
            "add": ["items", "supersede"],
            "search": ["text", "k", "where"],
            "remove": ["ids", "where"],
        }
        assert (await answer(client, "check", item=facts[0]))["status"] == "new"
        added = await answer(client, "add", items=facts)
        ids = {each["item"]["user"]: each["id"] for each in added["survivors"]}
        known = {"status": "known", "id": ids["ann"], "item": facts[0], "score": 1, "absorbed": {}}
        assert await answer(client, "check", item=facts[0]) == known
        found = await answer(client, "search", text="peanuts", where={"user": "bob"})
        assert [each["item"] for each in found["result"]] == [facts[1]]

        assert len((await answer(client, "deduplicate", items=IDEAS))["survivors"]) == 3
        assert "ids" in await refusal(client, "remove", ids=[True])
        assert "no argument 'filter'" in await refusal(client, "search", text="peanuts", filter={"user": "bob"})
        assert "the field 'usr'" in await refusal(client, "search", text="peanuts", where={"usr": "bob"})
        assert "needs a text" in await refusal(client, "search", text=" ")
        assert "name the items" in await refusal(client, "remove", where={})
        assert await answer(client, "remove", ids=[ids["ann"]]) == {"removed": 1}
        assert await answer(client, "remove", where={"user": "bob"}) == {"removed": 1}

        others = [{"user": "eve", "fact": fact} for fact in ("Plays the cello", "Owns a red bicycle")]
        at_once = await asyncio.gather(*(answer(client, "add", items=[each]) for each in others * 2))
        assert sum(len(each["survivors"]) for each in at_once) == 2
    with Pool(tmp_path / "memory.db") as pool:
        assert sorted(pool.survivors, key=others.index) == others
        assert len(pool.result().items) == 4


def test_warnings_go_to_standard_error_and_only_the_protocol_to_standard_output(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "deduplicate", "arguments": {"items": IDEAS}}},
    ]
    command = [sys.executable, "-m", "twopass", "mcp", "--models-dir", tmp_path]  # empty, so there is a warning
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | {"TWOPASS_EFFORT": ""}, encoding="utf-8", **pipes) as server:
        replies = []
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            if "id" in message:
                replies.append(json.loads(server.stdout.readline()))
        rest, errors = server.communicate(timeout=30)
    assert ([reply["id"] for reply in replies], rest, server.returncode) == ([1, 2], "", 0)
    assert replies[1]["result"]["structuredContent"]["notes"]
    (warning,) = errors.splitlines()
    assert warning.startswith("twopass: merging only")


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--rank-by", "cost"], "needs a model"), (["--pool", "notes.txt"], "notes.txt")]
)
def test_bad_flags_end_it_at_the_start(cli, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Plant trees\n" * 20)
    code, printed, errors = cli("mcp", *flags)
    assert (code, printed) == (2, "")
    assert cause in errors


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, "twopass.mcp", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    code, printed, errors = cli("mcp", "--pool", tmp_path / "memory.db")
    assert (code, printed, list(tmp_path.iterdir())) == (2, "", [])
    assert "install twopass[mcp]" in errors
