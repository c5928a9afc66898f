"""A pool's file: kills, a full disk, other processes, other encoders."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from tests.support.data import DISTINCT
from tests.support.lists import invented
from twopass import InputError, Pool
from twopass.evidence.neural import hub

TEXTS = [item["text"] for item in invented(150, size=1).inputs["items"]]


@pytest.fixture
def path(tmp_path):
    with Pool(tmp_path / "pool.db") as pool:
        pool.add(DISTINCT[:3])
    return tmp_path / "pool.db"


def started(path, code):
    return subprocess.Popen([sys.executable, "-c", f"import twopass\npool = twopass.Pool({str(path)!r})\n{code}"])


def held(path):
    with Pool(path) as pool:
        return pool.result().items


def test_a_kill_between_two_writes_leaves_the_pool_as_it_was(path):
    code = f"""
import os
pool._store._run("PRAGMA cache_size = 1")  # so that half the add is on disk
pool._store.put_suggestions = lambda _: os.kill(os.getpid(), 9)
pool.add({TEXTS!r})"""
    size = path.stat().st_size
    assert started(path, code).wait() == -signal.SIGKILL
    assert path.stat().st_size > size
    assert held(path) == DISTINCT[:3]


def test_a_full_disk_is_named_and_changes_nothing(path):
    with Pool(path) as pool:
        pool._store._run("PRAGMA max_page_count = 20")
        with pytest.raises(InputError, match="disk is full; nothing in it was changed"):
            pool.add(TEXTS)
        assert pool.add(DISTINCT[3:4]).survivors == DISTINCT[3:4]
    assert held(path) == DISTINCT[:4]


def test_two_processes_lose_nothing_and_admit_nothing_twice(tmp_path):
    path = tmp_path / "new.db"
    adders = [started(path, f"for text in {TEXTS[:6]!r}: pool.add([text + {end!r}])") for end in ".!"]
    assert [adder.wait() for adder in adders] == [0, 0]
    with Pool(path) as pool:
        assert (len(pool.result().items), len(pool)) == (12, 6)


def test_a_file_that_is_no_pool_is_left_alone(tmp_path, path):
    (tmp_path / "notes.txt").write_text("Not a database at all, but long enough to be taken for the start of one.")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other, closing(sqlite3.connect(path)) as newer:
        other.execute("CREATE TABLE t (x)")
        newer.execute("PRAGMA user_version = 2")
    causes = {"notes.txt": "not a database", "other.db": "not a twopass pool", "pool.db": "in format 2"}
    for name, cause in causes.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=cause):
            Pool(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_another_encoder_is_used_only_when_asked(path):
    own = DeterministicFakeEmbedding(size=16)
    for other in ({"embeddings": own}, {"effort": "standard"}):
        with pytest.raises(InputError, match="reembed=True"):
            Pool(path, **other)
    with Pool(path, embeddings=own, reembed=True) as pool:
        assert pool.add(DISTINCT[2:4]).survivors == DISTINCT[3:4]
    with Pool(path) as pool:
        assert len(pool) == 4
        with pytest.raises(InputError, match="your own embeddings"):
            pool.add(DISTINCT[4:])


def test_a_standard_pool_never_falls_back(standard, tmp_path, monkeypatch):
    with Pool(tmp_path / "pool.db") as pool:
        pool.add(DISTINCT[:1])

    def offline(*_):
        raise hub.Unavailable("no network")

    monkeypatch.setattr("twopass.effort.folder_of", offline)
    before = (tmp_path / "pool.db").read_bytes()
    with Pool(tmp_path / "pool.db") as pool, pytest.raises(InputError, match="standard effort needs its models"):
        pool.add(DISTINCT[1:])
    with pytest.raises(InputError, match="standard effort needs its models"):
        Pool(tmp_path / "pool.db", reembed=True)
    assert (tmp_path / "pool.db").read_bytes() == before
    with Pool() as pool:
        assert pool.add(DISTINCT).effort == "fast"


def test_an_add_encodes_only_what_is_new():
    class Counting(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            seen.extend(texts)
            return super().embed_documents(texts)

    seen = []
    with Pool(embeddings=Counting(size=16)) as pool:
        pool.add(TEXTS[:-1])
        seen.clear()
        pool.add(TEXTS[-2:])
    assert seen == TEXTS[-1:]
