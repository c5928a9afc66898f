"""A pool's file: kills, a full disk, other processes, other encoders."""

import gzip
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from tests.fixtures.cedf19a import STORED, WEEK_1
from tests.support.data import DISTINCT
from tests.support.lists import invented
from tests.support.scripted import Scripted, agreeable
from twopass import InputError, Pool
from twopass.evidence.neural.catalogue import ENCODER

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
pool._store._run("PRAGMA cache_size = 1")
pool._store._run("PRAGMA cache_spill = ON")  # so that half the add is on disk, as in the midst of its commit
pool._store.put_suggestions = lambda _: os.kill(os.getpid(), 9)
pool.add({TEXTS!r})"""
    size = path.stat().st_size
    assert started(path, code).wait() == -signal.SIGKILL
    assert path.stat().st_size > size
    assert held(path) == DISTINCT[:3]


def test_after_a_kill_the_named_file_alone_is_the_pool(path, tmp_path):
    code = f"""
import os
pool._store._run("PRAGMA cache_size = 1")  # as with an add that outgrows SQLite's cache
pool._store.put_suggestions = lambda _: os.kill(os.getpid(), 9)
pool.add({TEXTS!r})"""
    before = path.read_bytes()
    assert started(path, code).wait() == -signal.SIGKILL
    assert path.read_bytes() == before
    assert held(shutil.copy(path, tmp_path / "copy.db")) == DISTINCT[:3]


DAMAGE = [
    *(f"UPDATE items SET record = {value} WHERE id = '1'" for value in ("'{'", "'7'", "'null'", "'[]'", "x'ff'")),
    *(f"UPDATE items SET vector = {value} WHERE id = '1'" for value in ("x''", "x'00'", "zeroblob(8)", "'text'", "7")),
    *(f"UPDATE items SET decision = {value} WHERE id = '1'" for value in ("'{'", "'{}'", "x'ff'")),
    *(f"UPDATE items SET {column} = x'ff' WHERE id = '1'" for column in ("id", "wording", "scope")),
    "UPDATE items SET record = CAST(x'ff' AS TEXT) WHERE id = '1'",
    "UPDATE items SET id = 'other' WHERE id = '1'",
    "UPDATE items SET decision = json_set(decision, '$.decision', 'absorb') WHERE id = '1'",
    "UPDATE items SET decision = json_set(decision, '$.absorbed_into', '3') WHERE id = '3'",
    "DELETE FROM items WHERE id = '0'",
    "DELETE FROM header",
    "UPDATE header SET value = '[]'",
    "INSERT INTO waiting VALUES ('1', '7')",
    "INSERT INTO suggestions VALUES ('{}')",
    "DROP TABLE waiting",
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_pool_is_one_line_and_is_left_alone(path, tmp_path, cli, damage):
    with Pool(path) as pool:
        pool.add(DISTINCT[:1])
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(damage)
    (batch := tmp_path / "batch.txt").write_text("\n".join(DISTINCT[3:5]))
    before = path.read_bytes()
    for command in (["dedup", batch, "--pool", path], ["dedup", batch, "--against", path], ["report", path]):
        code, out, err = cli(*command)
        assert (code, out, err.count("\n"), str(path) in err) == (2, "", 1, True), err
    assert path.read_bytes() == before


def test_vectors_that_do_not_fit_the_encoder_are_refused_until_they_are_made_anew(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE items SET vector = zeroblob(8)")
    with Pool(path) as pool, pytest.raises(InputError, match="damaged: a vector"):
        pool.add(DISTINCT[3:4])
    with Pool(path, reembed=True) as pool:
        assert pool.add(DISTINCT[3:4]).survivors == DISTINCT[3:4]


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


def test_a_slow_model_lets_others_write_and_then_judges_what_they_added(path):
    def while_it_thinks(prompt):
        with closing(sqlite3.connect(path, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")  # fails if the lock is held
        with Pool(path) as other:
            assert other.check(DISTINCT[3]).status == "new"
            other.add(DISTINCT[3:4])
        return agreeable(prompt)

    with Pool(path, model=(chat := Scripted(while_it_thinks))) as pool:
        added = pool.add(DISTINCT[3:5])
        assert (added.status, added.survivors, len(added.calls)) == ("ok", DISTINCT[4:5], len(chat.prompts))
        assert (pool.result().items, pool.survivors) == ([*DISTINCT[:4], *DISTINCT[3:5]], DISTINCT[:5])


def test_an_add_that_keeps_losing_the_race_pays_once_and_ends_by_holding_the_lock(path):
    def interfere(progress):
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=0)) as other, other:
            other.execute("UPDATE header SET value = value || ' '")
            writes.append(progress)

    writes = []
    with Pool(path, model=(chat := Scripted()), on_progress=interfere) as pool:
        added = pool.add(DISTINCT[3:5])
    assert (added.survivors, len(added.calls), len(set(chat.prompts))) == (DISTINCT[3:5], *[len(chat.prompts)] * 2)
    assert len(writes) >= 3


def test_a_pool_that_was_made_offline_gains_the_encoder(standard, tmp_path):
    with Pool(tmp_path / "pool.db", models_dir=tmp_path / "empty") as pool:
        pool.add(["Buy a new fire engine", *DISTINCT[:2]])
    with Pool(tmp_path / "pool.db") as pool:
        assert pool.check("Purchase a new fire engine").id == "0"
        assert pool.add(DISTINCT[2:3]).effort == "standard"
        assert (pool._store.header().encoding.encoder, pool.search("Feuerwehrauto kaufen")[0].id) == (ENCODER.name, "0")


def schema_of(path):
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT name FROM sqlite_master ORDER BY name").fetchall()
        return {name: [column[:4] for column in database.execute(f"PRAGMA table_info({name})")] for (name,) in names}


@pytest.fixture
def released(tmp_path):
    def copy(name):
        (tmp_path / f"old-{name}").write_bytes(gzip.decompress((STORED / "fast" / f"{name}.gz").read_bytes()))
        return tmp_path / f"old-{name}"

    return copy


def test_a_pool_of_format_1_is_migrated_whole(path, released):
    with Pool(old := released("pool.db")) as pool:
        earlier, current = pool.history("shed")
        assert (earlier.state, earlier.item in WEEK_1, pool.check(current.item).id) == ("edited", True, "shed")
    assert schema_of(old) == schema_of(path)
    with Pool(released("unnumbered.db")) as pool:
        before = pool.result().items
        assert pool.add([*before, DISTINCT[0]]).decisions[-1].id == str(len(before))
        assert pool.result().items == [*before, DISTINCT[0]]


def test_a_write_protected_pool_of_format_1_is_read_and_left_alone(released, monkeypatch):
    before = (old := released("unnumbered.db")).read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write any file
    with Pool(old) as pool:
        assert pool.check(pool.survivors[0]).status == "known"
        with pytest.raises(InputError, match="readonly"):
            pool.add(DISTINCT[:1])
    assert old.read_bytes() == before


def test_a_file_that_is_no_pool_is_left_alone(tmp_path, path):
    (tmp_path / "notes.txt").write_text("Not a database at all, but long enough to be taken for the start of one.")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other, closing(sqlite3.connect(path)) as newer:
        other.execute("CREATE TABLE t (x)")
        newer.execute("PRAGMA user_version = 3")
    causes = {"notes.txt": "not a database", "other.db": "not a twopass pool", "pool.db": "in format 3"}
    for name, cause in causes.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=cause):
            Pool(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_another_encoder_is_used_only_when_asked(path):
    own = DeterministicFakeEmbedding(size=16)
    with pytest.raises(InputError, match="reembed=True"):
        Pool(path, embeddings=own)
    with Pool(path, embeddings=own, reembed=True) as pool:
        assert pool.add(DISTINCT[2:4]).survivors == DISTINCT[3:4]
    with Pool(path) as pool:
        assert len(pool) == 4
        with pytest.raises(InputError, match="your own embeddings"):
            pool.add(DISTINCT[4:])


def test_an_add_needs_the_encoder_that_made_the_pool(standard, tmp_path):
    with Pool(tmp_path / "pool.db") as pool:
        pool.add(DISTINCT[:1])
    before = (tmp_path / "pool.db").read_bytes()
    with (
        Pool(tmp_path / "pool.db", models_dir=tmp_path) as pool,
        pytest.raises(InputError, match="not on this machine"),
    ):
        pool.add(DISTINCT[1:])
    assert (tmp_path / "pool.db").read_bytes() == before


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
