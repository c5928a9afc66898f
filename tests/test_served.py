"""`langgraph dev` and the SDK's client. The server has a key for one endpoint, which no other may see."""

import json

import pytest

from tests.support.data import DISTINCT, ROOT, lettered
from tests.support.kills import ITEMS
from tests.support.promises import assert_promises, fates
from tests.support.server import FakeEndpoint
from tests.support.serving import connect, logged_token, serve
from twopass import Result

pytestmark = pytest.mark.service

KEY = "sk-the-servers-own-key"
PRIVATE = "Text from a file on the server"
INPUT = {"items": lettered([DISTINCT[0], *DISTINCT[:3]])}


@pytest.fixture
def keyless(tmp_path):
    with serve(tmp_path) as url, connect(url, logged_token(tmp_path)) as client:
        yield client


@pytest.fixture(scope="module")
def own():
    with FakeEndpoint() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def client(own, tmp_path_factory):
    variables = {"MODEL": "served", "BASE_URL": own.url, "API_KEY": KEY, "BATCH_SIZE": "20"}
    folder = tmp_path_factory.mktemp("server")
    with serve(folder, **variables) as url, connect(url, logged_token(folder)) as client:
        yield client


@pytest.fixture
def thread(client, own):
    own.requests.clear()
    return client.threads.create()["thread_id"]


@pytest.fixture
def forbidden(endpoint, own, tmp_path):
    """Settings that a caller may not choose. If one takes effect, the test fails."""
    (tmp_path / "system.txt").write_text(PRIVATE)
    files = {"prompts_dir": str(tmp_path), "cache_dir": str(tmp_path), "cache_replies": True}
    yield {"base_url": endpoint.url, "model": "other", **files}
    assert endpoint.requests == []
    assert [path.name for path in tmp_path.iterdir()] == ["system.txt"]
    assert all(request.body["model"] == "served" and PRIVATE not in str(request.body) for request in own.requests)


def result_of(output):
    return Result.model_validate(output["result"])


def test_with_no_model_the_local_judge_is_served(keyless):
    items = json.loads((ROOT / "examples" / "town-plan.json").read_text())
    result = result_of(keyless.runs.wait(None, "twopass", input={"items": items}))
    assert_promises(result, [item["id"] for item in items])
    assert (result.status, result.judge, bool(result.groups())) == ("ok", "local", True)


def test_a_served_run_describes_its_result_without_blocking_the_server(keyless):
    options = {"name_groups": True, "language": "English", "split": True, "themes": 2}
    items = [f"Plant {number} trees and a hedge" for number in range(1_000)]  # enough to keep its work in a file
    result = result_of(keyless.runs.wait(None, "twopass", input={"items": items, "options": options}))
    assert (result.status, bool(result.themes), bool(result.decisions[0].group_name)) == ("ok", True, True)


def test_a_run_uses_the_servers_model_and_never_shows_its_key(client, thread, own):
    result = result_of(client.runs.wait(thread, "twopass", input={**INPUT, "options": {"criteria": "Mind the tides."}}))
    assert_promises(result, "abcd")
    assert (result.status, result.judge, fates(result)["b"]) == ("ok", "served", "a")
    assert {request.headers["authorization"] for request in own.requests} == {f"Bearer {KEY}"}
    assert "Mind the tides." in result.calls[0].messages[0].content
    visible = json.dumps([client.threads.get_history(thread, limit=100), client.assistants.search()])
    assert DISTINCT[0] in visible
    assert KEY not in visible
    assert own.url not in visible


def test_a_stream_has_progress_events(client, thread):
    parts = list(client.runs.stream(thread, "twopass", input={"items": ITEMS}, stream_mode=["custom", "values"]))
    first_pass = [part.data for part in parts if part.event == "custom"][:2]
    assert sorted(first_pass, key=lambda event: event["done"]) == [
        {"event": "progress", "node": "resolve_overlaps", "done": done, "total": 2} for done in (1, 2)
    ]
    assert result_of(parts[-1].data).status == "ok"


def test_a_person_reviews_a_paused_run(client, thread):
    plan = client.runs.wait(thread, "twopass_review", input=INPUT)["__interrupt__"][0]["value"]["plan"]
    output = client.runs.wait(thread, "twopass_review", command={"resume": plan.replace("RETRACT  b", "KEEP b")})
    assert fates(result_of(output))["b"] == "keep"


def test_the_schema_of_the_output_is_published(client):
    assistant = client.assistants.search(graph_id="twopass")[0]["assistant_id"]
    schemas = client.assistants.get_schemas(assistant)
    assert schemas["output_schema"]["required"] == ["result"]


def test_settings_in_the_input_the_config_or_the_context_are_ignored(client, thread, own, forbidden):
    settings = {**forbidden, "settings": forbidden}
    assistant = client.assistants.create("twopass", context=settings)["assistant_id"]
    outputs = [
        client.runs.wait(thread, "twopass", input={**INPUT, **settings, "job": {"options": forbidden}}),
        client.runs.wait(thread, "twopass", input=INPUT, config={"configurable": {**settings, "options": forbidden}}),
        client.runs.wait(thread, "twopass", input=INPUT, context=settings, metadata=settings),
        client.runs.wait(thread, assistant, input=INPUT),
    ]
    assert [result_of(output).status for output in outputs] == ["ok"] * 4
    assert len(own.requests) == sum(len(result_of(output).calls) for output in outputs) > 0


def test_settings_among_the_options_are_refused(client, thread, own, forbidden):
    for name, value in forbidden.items():
        with pytest.raises(Exception, match=f"InputError.*{name}"):
            client.runs.wait(thread, "twopass", input={**INPUT, "options": {name: value}})
    assert own.requests == []


def test_a_path_in_the_input_is_not_read(client, thread, forbidden):
    path = f"{forbidden['prompts_dir']}/system.txt"
    for name in ("items", "against", "decisions", "corrections"):
        with pytest.raises(Exception, match="InputError"):
            client.runs.wait(thread, "twopass", input={**INPUT, name: path})
    assert result_of(client.runs.wait(thread, "twopass", input={**INPUT, "context": path})).context == path


@pytest.mark.parametrize("channel", ["state", "update", "send"])
def test_a_forged_job_is_refused(client, thread, own, forbidden, channel):
    client.runs.wait(thread, "twopass", input=INPUT, interrupt_after=["prepare"])
    state = client.threads.get_state(thread)["values"]
    job = {**state["job"], "id": f"forged-by-{channel}", "options": forbidden}
    task = {"job": job, "node": "resolve_overlaps", "context": "", "batches": [[{"id": "0", "compare_with": []}]]}
    task |= {"phase": "overlap", "round": 1, "splits": 0, "may_halve": True}
    task |= {"contents": state["intake"]["contents"], "batches_in_round": 1, "spent": [0, 0]}
    commands = {"update": {"update": {"job": job}}, "send": {"goto": {"node": "judge_overlaps", "input": task}}}
    if channel == "state":
        client.threads.update_state(thread, {"job": job}, as_node="prepare")
    with pytest.raises(Exception, match=r"InputError.*base_url"):
        client.runs.wait(thread, "twopass", command=commands.get(channel))
    assert own.requests == []
