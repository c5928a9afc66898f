import subprocess
import sys

import pytest
from langchain_core.embeddings import Embeddings

from tests.support.data import DISTINCT
from tests.support.server import completion, error
from twopass import deduplicate
from twopass.cache import Cache
from twopass.evidence.wordllama import WordLlama


class Counting(Embeddings):
    def __init__(self, model="counting"):
        self.model, self.texts = model, []

    def embed_documents(self, texts):
        self.texts += texts
        return WordLlama().encode(texts).tolist()

    def embed_query(self, text):
        raise NotImplementedError


def embedded(items, model="counting", **settings):
    deduplicate(items, embeddings=(embeddings := Counting(model)), **settings)
    return embeddings.texts


def test_only_an_edited_item_is_embedded_again():
    embedded(DISTINCT)
    assert embedded([*DISTINCT[1:], "Repair the town wall"]) == ["Repair the town wall"]


@pytest.mark.parametrize("second", [{"model": "another"}, {"cache_embeddings": False}])
def test_vectors_are_not_reused(second):
    assert embedded(DISTINCT) == embedded(DISTINCT, **second)


def test_embeddings_that_name_no_model_are_not_cached():
    assert embedded(DISTINCT, model=None) == embedded(DISTINCT, model=None)


@pytest.fixture
def requests_for(endpoint):
    def run(items=DISTINCT[:3], **settings):
        before = len(endpoint.requests)
        run.result = deduplicate(items, **{"model": "m", "base_url": endpoint.url, "cache_replies": True, **settings})
        return len(endpoint.requests) - before

    return run


def test_replies_are_reused_and_marked(requests_for):
    assert (requests_for(), requests_for()) == (2, 0)
    assert [call.cached for call in requests_for.result.calls] == [True, True]


def test_replies_are_not_cached_unless_asked_for(endpoint):
    for _ in range(2):
        deduplicate(DISTINCT[:3], model="m", base_url=endpoint.url)
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize(
    "change", [{"model": "other"}, {"temperature": 0.5}, {"context": "A town"}, {"items": DISTINCT[1:4]}], ids=str
)
def test_any_change_to_the_request_misses(requests_for, change):
    assert (requests_for(), requests_for(**change)) == (2, 2)


@pytest.mark.parametrize(
    "failure", [error(401), completion("Sorry."), completion('{"rows":[{"item":1,"verdict":"keep"},{"it', "length")]
)
def test_a_failed_reply_is_not_kept(requests_for, endpoint, failure):
    endpoint.queue = [failure]
    requests_for()
    requests_for()
    assert (requests_for.result.status, requests_for.result.calls[0].cached) == ("ok", False)


def test_the_key_is_not_in_the_cache(requests_for, tmp_path):
    requests_for(api_key="sk-very-secret", cache_dir=tmp_path)
    assert b"very-secret" not in (tmp_path / "replies.sqlite").read_bytes()


def test_a_damaged_cache_does_not_cost_the_run(requests_for, tmp_path):
    (tmp_path / "replies.sqlite").write_text("not a database" * 100)
    assert (requests_for(cache_dir=tmp_path), requests_for.result.status) == (2, "ok")


WRITER = """
import pathlib, sys
from twopass.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]))
for number in range(100):
    cache.put({sys.argv[2] + str(number): b"x", "shared": b"y"})
    assert cache.get(["shared"], bytes) == {"shared": b"y"}
"""


def test_two_processes_share_a_cache(tmp_path):
    path = tmp_path / "cache.sqlite"
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(Cache(path).get((f"{name}{number}" for name in "ab" for number in range(100)), bytes)) == 200
