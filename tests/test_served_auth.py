"""Tokens and budgets on `langgraph dev`. One server has tokens listed, and the others make their own."""

import json

import httpx
import pytest

from graphs.ledger import NAMESPACE
from tests.support.data import DISTINCT
from tests.support.forgetting import FIRST_ROUND, WAYS, Paused, update_the_state
from tests.support.server import FakeEndpoint
from tests.support.serving import connect, logged_token, serve

pytestmark = pytest.mark.service

ANN, BOB = "anns-token-0123456789", "bobs-token-0123456789"
MAX_CALLS = FIRST_ROUND + 2
INPUT = {"items": DISTINCT[:3]}
ORIGIN = "https://app.example"
WARNING = "TWOPASS_SERVER_TOKENS is not set"


@pytest.fixture(scope="module")
def model():
    with FakeEndpoint() as endpoint:
        yield endpoint


@pytest.fixture(autouse=True)
def _no_requests_yet(model):
    model.requests.clear()


@pytest.fixture(scope="module")
def variables(model):
    return {"MODEL": "served", "BASE_URL": model.url, "API_KEY": "sk-key", "BATCH_SIZE": 20, "MAX_CALLS": MAX_CALLS}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def url(folder, variables):
    with serve(folder, SERVER_TOKENS=f"{ANN},{BOB}", **variables) as url:
        yield url


@pytest.fixture(scope="module")
def ann(url):
    with connect(url, ANN) as client:
        yield client


@pytest.fixture(scope="module")
def bob(url):
    with connect(url, BOB) as client:
        yield client


@pytest.fixture(scope="module")
def anns(ann):
    """A thread that is paused before its first request."""
    thread = ann.threads.create()["thread_id"]
    ann.runs.wait(thread, "twopass", input=INPUT, interrupt_after=["prepare"])
    return thread


def all_of(client, thread):
    return [client.threads.get(thread), client.threads.get_history(thread), client.runs.list(thread)]


def outcome(request):
    try:
        return request()
    except httpx.HTTPStatusError as error:
        return error.response.status_code


@pytest.mark.parametrize("header", [None, "", "Bearer", f"Bearer {ANN}x", f"Basic {ANN}", ANN, b"Bearer \xff"])
def test_a_request_without_a_known_token_is_401(url, anns, model, header):
    headers = {} if header is None else {"Authorization": header, "x-auth-scheme": "langsmith"}
    with httpx.Client(base_url=url, headers=headers, trust_env=False) as http:
        replies = [
            http.get(f"/threads/{anns}/state"),
            http.post("/threads/search", json={}),
            http.post("/assistants/search", json={}),
            http.post("/store/items/search", json={"namespace_prefix": []}),
            http.post("/runs/wait", json={"assistant_id": "twopass", "input": INPUT}),
        ]
    assert {reply.status_code for reply in replies} == {401}
    assert model.requests == []


def test_a_token_runs_without_a_thread_and_is_not_logged(ann, anns, folder):
    assert ann.runs.wait(None, "twopass", input=INPUT)["result"]["status"] == "ok"
    log = (folder / "log").read_text()
    assert ANN not in log + json.dumps(all_of(ann, anns))
    assert WARNING not in log


def test_a_token_cannot_reach_anothers_thread(ann, bob, anns, model):
    before = all_of(ann, anns)
    run = before[-1][0]["run_id"]
    requests = {
        "get": lambda: bob.threads.get(anns),
        "state": lambda: bob.threads.get_state(anns),
        "history": lambda: bob.threads.get_history(anns),
        "update": lambda: bob.threads.update(anns, metadata={"seen": True}),
        "update the state": lambda: bob.threads.update_state(
            anns, {"position": {"repair_rounds": 9}}, as_node="prepare"
        ),
        "create again": lambda: bob.threads.create(thread_id=anns, if_exists="do_nothing"),
        "copy": lambda: bob.threads.copy(anns),
        "list runs": lambda: bob.runs.list(anns),
        "get a run": lambda: bob.runs.get(anns, run),
        "join a run": lambda: bob.runs.join(anns, run),
        "resume": lambda: bob.runs.create(anns, "twopass"),
        "run": lambda: bob.runs.create(anns, "twopass", input=INPUT, if_not_exists="create"),
        "cancel": lambda: bob.runs.cancel(anns, run),
        "delete a run": lambda: bob.runs.delete(anns, run),
        "delete": lambda: bob.threads.delete(anns),
    }
    outcomes = {name: outcome(request) for name, request in requests.items()}
    assert {name: each for name, each in outcomes.items() if each not in (404, 409)} == {}
    assert all_of(ann, anns) == before
    assert model.requests == []


def test_naming_anothers_thread_from_ones_own_shows_nothing(ann, bob, anns, model):
    before = all_of(ann, anns)
    own = bob.threads.create(graph_id="twopass")["thread_id"]
    checkpoint = before[1][0]["checkpoint"]
    requests = [
        lambda: bob.threads.get_state(own, checkpoint=checkpoint),
        lambda: bob.threads.get_history(own, checkpoint=checkpoint),
        lambda: bob.threads.update_state(
            own, {"position": {"repair_rounds": 9}}, as_node="prepare", checkpoint=checkpoint
        ),
        lambda: bob.runs.wait(own, "twopass", checkpoint=checkpoint, raise_error=False),
        lambda: bob.runs.wait(own, "twopass", config={"configurable": {"thread_id": anns}}, raise_error=False),
    ]
    assert [n for n, request in enumerate(requests) if DISTINCT[0] in str(outcome(request))] == []
    assert all_of(ann, anns) == before
    assert model.requests == []


def test_a_token_lists_only_its_own_threads(ann, bob, anns):
    owner = {"owner": ann.threads.get(anns)["metadata"]["owner"]}
    bobs = bob.threads.create(metadata=owner)["thread_id"]
    bob.threads.update(bobs, metadata=owner)
    for client, own, other in [(ann, anns, bobs), (bob, bobs, anns)]:
        found = [each["thread_id"] for each in client.threads.search(limit=1000)]
        assert (own in found, other in found, client.threads.count()) == (True, False, len(found))
    assert bob.threads.search(metadata=owner) == bob.threads.search(ids=[anns]) == []


def test_assistants_and_the_store_are_private(ann, bob, anns):
    assistant = ann.assistants.create("twopass", metadata={"created_by": "system"})["assistant_id"]
    assert outcome(lambda: bob.assistants.get(assistant)) == 404
    assert sorted(each["graph_id"] for each in bob.assistants.search()) == ["twopass", "twopass_review"]
    ann.store.put_item(["notes"], "one", {"text": "private"})
    assert [item["key"] for item in ann.store.search_items([])["items"]] == ["one"]
    assert bob.store.search_items([])["items"] == bob.store.list_namespaces()["namespaces"] == []
    for namespace in (["notes"], ann.store.get_item(["notes"], "one")["namespace"]):
        assert outcome(lambda namespace=namespace: bob.store.get_item(namespace, "one")) in (None, 404)


@pytest.mark.parametrize("way", WAYS)
def test_a_caller_cannot_reset_what_a_run_has_spent(ann, model, way):
    run = Paused(ann, model)
    assert len(model.requests) == FIRST_ROUND
    way(run)
    assert len(model.requests) == MAX_CALLS


def test_a_caller_cannot_replace_the_account(ann, model):
    run = Paused(ann, model)
    ann.store.put_item(NAMESPACE, "made-up", {"calls": 0, "tokens": 0})
    for account in (None, "made-up"):
        ann.threads.update_state(run.thread, {"job": run.state["job"] | {"account": account}}, as_node="judge_overlaps")
        with pytest.raises(Exception, match=r"InputError.*no record"):
            run.go()
    assert len(model.requests) == FIRST_ROUND


def test_a_token_can_neither_read_nor_write_an_account(ann, bob, model):
    run = Paused(ann, model)
    account = run.state["job"]["account"]
    for client in (ann, bob):
        assert outcome(lambda client=client: client.store.get_item(NAMESPACE, account)) in (None, 404)
        client.store.put_item(NAMESPACE, account, {"calls": 0, "tokens": 0})
        assert client.store.get_item(NAMESPACE, account)["namespace"] != list(NAMESPACE)


def allowed_origins(url, origin, token):
    """What a browser is told, before a request from a page at `origin` and with its answer."""
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    with httpx.Client(base_url=url, headers={"Origin": origin}, trust_env=False) as http:
        replies = [
            http.options("/threads/search", headers=asking),
            http.post("/threads/search", json={}, headers={"Authorization": f"Bearer {token}"}),
        ]
    return [reply.headers.get("access-control-allow-origin") for reply in replies]


def test_no_web_origin_is_allowed(url):
    assert allowed_origins(url, ORIGIN, ANN) == [None, None]


def test_with_no_token_listed_the_server_admits_only_the_one_that_it_made(tmp_path, variables, model):
    with serve(tmp_path, **variables) as url, connect(url, first := logged_token(tmp_path)) as operator:
        run = Paused(operator, model)
        for token in (None, BOB):
            with connect(url, token) as other:
                assert outcome(other.threads.search) == 401
        account = run.state["job"]["account"]
        assert outcome(lambda: operator.store.put_item(NAMESPACE, account, {"calls": 0, "tokens": 0})) == 403
        assert outcome(lambda: operator.store.delete_item(NAMESPACE, account)) == 403
        assert operator.store.get_item(NAMESPACE, account)["value"]["calls"] == FIRST_ROUND
        update_the_state(run)
        assert len(model.requests) == MAX_CALLS
        assert operator.threads.get(run.thread)["metadata"].get("owner") is None, "so the next token sees it too"

    (again := tmp_path / "again").mkdir()
    with serve(again, origins=[ORIGIN]) as url, connect(url, first) as stale:
        assert outcome(stale.threads.search) == 401
        assert allowed_origins(url, ORIGIN, logged_token(again)) == [ORIGIN, ORIGIN]
        assert allowed_origins(url, "https://other.example", logged_token(again)) == [None, None]
