"""A pool's file. SQLite's transactions make each change whole or absent, and let one writer in at a time."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter

from twopass.errors import InputError
from twopass.migrations import POOL_MIGRATIONS
from twopass.models.decisions import Decision, Suggestion
from twopass.models.validation import explained
from twopass.pool.entries import Entries, Entry, Header, Held, Version, faults_in

T = TypeVar("T")

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"2pas")
_RETRY_SECONDS = 0.2
_TRIES_WITHOUT_LOCK = 3
_SCHEMA = (
    "TABLE header (one INTEGER PRIMARY KEY, value TEXT NOT NULL)",
    """TABLE items (position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, record TEXT NOT NULL, wording TEXT NOT NULL,
        scope TEXT NOT NULL, decision TEXT NOT NULL, vector BLOB NOT NULL, batch INTEGER NOT NULL)""",
    "INDEX items_by_batch ON items (batch)",
    """TABLE earlier_versions (position INTEGER PRIMARY KEY, id TEXT NOT NULL, former_id TEXT NOT NULL,
        record TEXT NOT NULL, state TEXT NOT NULL)""",
    "TABLE waiting (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "TABLE suggestions (value TEXT NOT NULL)",
)
_AMONG = "IN (SELECT atom FROM json_each(?1))"
_SURVIVOR = "CASE WHEN json_valid(decision) THEN json_extract(decision, '$.absorbed_into') END"
_ROW = TypeAdapter(tuple[str, str, str, str, bytes, str, int], config=ConfigDict(strict=True)).validate_python
_VECTOR_ROW = TypeAdapter(tuple[str, str, bytes], config=ConfigDict(strict=True)).validate_python
_VERSION = TypeAdapter(tuple[str, Version]).validate_python
_ITEM = TypeAdapter(str | dict[str, Any]).validate_python


class Store:
    def __init__(self, path: Path | str | None) -> None:
        self.name, self._lock = str(path or "the pool"), threading.RLock()
        with self._refusing():
            self._database = sqlite3.connect(
                Path(path).absolute() if path else ":memory:",
                timeout=_RETRY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            with self.reading():
                is_current = self._format() == FORMAT_VERSION
            with self._refusing():
                self._run_when_unlocked("PRAGMA cache_spill = OFF")  # until a commit, the file is whole with no journal
                self._run_when_unlocked("PRAGMA secure_delete = ON")
            if not is_current:
                if path and not os.access(path, os.W_OK):
                    self._migrate_a_copy()
                else:
                    self._migrate()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._transaction("BEGIN"):
            self._run_when_unlocked("PRAGMA schema_version")  # a read that takes the lock
            yield

    def writing(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN IMMEDIATE")

    def change(self, prepare: Callable[[], Callable[[], T]]) -> T:
        """Call `prepare` with no lock held, since it may wait for a model, and then the write that it returns.

        If another writer came between, it is prepared again, or two adds could both admit one idea. The last try holds
        the lock throughout, so that busy writers cannot starve a slow one.
        """
        for _ in range(_TRIES_WITHOUT_LOCK):
            with self.reading():
                revision = self._revision()
            write = prepare()
            with self.writing():
                if self._revision() == revision:
                    return write()
        with self.writing():
            return prepare()()

    def held(self) -> Held | None:
        with self.reading():
            if not (header := self.header()):
                return None
            return Held(header, self.entries(), self.suggestions(), self.waiting(), self.versions())

    def header(self) -> Header | None:
        with explained(f"{self.name} is damaged: header"):
            header = next((Header.model_validate_json(text) for (text,) in self._run("SELECT value FROM header")), None)
        if header is None and self._run("SELECT 1 FROM items LIMIT 1").fetchall():
            raise self.damaged("it has items but no header")
        return header

    def entries(self, only: Collection[str] | None = None, *, with_members: bool = False) -> Entries:
        """Return all the entries, or `only` these with their survivors, and perhaps with what they absorbed."""
        select = "SELECT id, record, wording, scope, vector, decision, batch FROM items {} ORDER BY position"
        if only is None:
            rows = self._run(select.format(""))
        else:
            wanted = f"WHERE id {_AMONG} OR id IN (SELECT {_SURVIVOR} FROM items WHERE id {_AMONG})"
            rows = self._run(select.format(wanted + f" OR {_SURVIVOR} {_AMONG}" * with_members), json.dumps(list(only)))
        with explained(f"{self.name} is damaged: item"):
            entries = {
                item: Entry(_record(record), wording, scope, vector, Decision.model_validate_json(decision), batch)
                for item, record, wording, scope, vector, decision, batch in map(_ROW, rows)
            }
        if fault := next(faults_in(entries), None):
            raise self.damaged(fault)
        return entries

    def vectors_after(self, batch: int) -> list[tuple[str, str, bytes]]:
        """Return the ID, scope and vector of each item that a later batch sent."""
        with explained(f"{self.name} is damaged: item"):
            return list(map(_VECTOR_ROW, self._run("SELECT id, scope, vector FROM items WHERE batch > ?", batch)))

    def suggestions(self) -> list[Suggestion]:
        with explained(f"{self.name} is damaged: suggestion"):
            return [Suggestion.model_validate_json(text) for (text,) in self._run("SELECT value FROM suggestions")]

    def waiting(self) -> dict[str, Any]:
        with explained(f"{self.name} is damaged: changed item"):
            return {item: _record(record) for item, record in self._run("SELECT id, record FROM waiting")}

    def versions(self) -> list[tuple[str, Version]]:
        rows = self._run("SELECT id, former_id, record, state FROM earlier_versions ORDER BY position")
        with explained(f"{self.name} is damaged: earlier version"):
            return [_VERSION((item, (former, _record(record), state))) for item, former, record, state in rows]

    def damaged(self, fault: str) -> InputError:
        return InputError(f"{self.name} is damaged: {fault}")

    def put(self, held: Held, before: Held | None) -> None:
        """Write what differs between the two."""
        before = before or Held(held.header, {}, [], {}, [])
        self.put_header(held.header)
        self._run(f"DELETE FROM items WHERE id {_AMONG}", json.dumps(list(before.entries.keys() - held.entries.keys())))
        self.put_entries(held.entries, before.entries)
        if held.versions != before.versions:
            rows = [(n, item, v.id, json.dumps(v.item), v.state) for n, (item, v) in enumerate(held.versions)]
            self._rewrite("earlier_versions", rows)
        self._rewrite("waiting", [(item, json.dumps(record)) for item, record in held.waiting.items()])
        self.put_suggestions(held.suggestions)

    def put_header(self, header: Header) -> None:
        self._run("INSERT OR REPLACE INTO header VALUES (1, ?)", header.model_dump_json())

    def put_entries(self, entries: Entries, before: Entries) -> None:
        self._database.executemany(
            """INSERT INTO items (id, record, wording, scope, decision, vector, batch)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id)
            DO UPDATE SET record = ?2, wording = ?3, scope = ?4, decision = ?5, vector = ?6, batch = ?7""",
            (
                (item, json.dumps(e.record), e.wording, e.scope, _stored(e.decision), e.vector, e.batch)
                for item, e in entries.items()
                if e != before.get(item)
            ),
        )

    def put_suggestions(self, suggestions: Sequence[Suggestion]) -> None:
        self._rewrite("suggestions", [(each.model_dump_json(),) for each in suggestions])

    def compact(self) -> None:
        """Write the file anew. SQLite blanks a row that is deleted, but not the copies left by moving it earlier."""
        try:
            with self._lock:
                self._run_when_unlocked("VACUUM")
        except sqlite3.Error as error:
            remedy = "the items have left, but traces of them may stay in the file until the next remove"
            raise InputError(f"cannot compact {self.name}: {error}; {remedy}") from None

    def _rewrite(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        self._run(f"DELETE FROM {table}")
        if rows:
            self._database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def _revision(self) -> tuple[int, int]:
        """Return a value that changes with every write, by another connection or by this one."""
        return self._run("PRAGMA data_version").fetchone()[0], self._database.total_changes

    def _format(self) -> int:
        """Return the file's format version, which is 0 if it is empty."""
        ((application,),), ((version,),) = self._run("PRAGMA application_id"), self._run("PRAGMA user_version")
        if application != _APPLICATION_ID and self._run("SELECT 1 FROM sqlite_master").fetchall():
            raise InputError(f"{self.name} is a database, but not a twopass pool")
        if version > FORMAT_VERSION:
            raise InputError(f"{self.name} is in format {version}; this twopass reads {FORMAT_VERSION}, so upgrade it")
        return int(version) if application == _APPLICATION_ID else 0

    def _migrate(self) -> None:
        """Make the tables, or bring those of an earlier format up to date."""
        with self.writing():
            version = self._format()
            steps = POOL_MIGRATIONS[version - 1 :] if version else [[f"CREATE {each}" for each in _SCHEMA]]
            for statement in (statement for step in steps for statement in step):
                self._run(statement)
            self._run(f"CREATE INDEX IF NOT EXISTS items_by_survivor ON items ({_SURVIVOR})")
            self._run(f"PRAGMA application_id = {_APPLICATION_ID}")
            self._run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _migrate_a_copy(self) -> None:
        """Read a write-protected file through a copy in memory, which refuses writes as the file would."""
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        with self._refusing(), closing(self._database):
            self._database.backup(copy)
        self._database = copy
        self._migrate()
        self._run("PRAGMA query_only = ON")

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, values)

    def _run_when_unlocked(self, statement: str) -> None:
        """Retry every 0.2 s while the database is locked, so that Ctrl-C works."""
        while True:
            try:
                self._run(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self._refusing():
            if self._database.in_transaction:  # as when a progress callback reads the pool
                yield
                return
            self._run_when_unlocked(begin)
            try:
                yield
                self._run_when_unlocked("COMMIT")
            except BaseException:
                with suppress(sqlite3.Error):  # a full disk has rolled back already
                    self._database.rollback()
                raise

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise InputError(f"cannot use {self.name} as a pool: {error}; nothing in it was changed") from None


def _record(stored: object) -> Any:
    return _ITEM(json.loads(str(stored)))


def _stored(decision: Decision) -> str:
    return decision.model_dump_json(exclude_defaults=True, exclude={"support", "into_accepted"})
