"""A pool's file. SQLite's transactions make each change whole or absent, and let one writer in at a time."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from twopass.errors import InputError
from twopass.models.decisions import Decision, Suggestion
from twopass.models.validation import explained
from twopass.pool.entries import Entries, Entry, Header, faults_in

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"2pas")
_RETRY_SECONDS = 0.2
_TABLES = (
    "header (one INTEGER PRIMARY KEY, value TEXT NOT NULL)",
    """items (position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, record TEXT NOT NULL, wording TEXT NOT NULL,
        scope TEXT NOT NULL, decision TEXT NOT NULL, vector BLOB NOT NULL)""",
    "earlier_versions (id TEXT NOT NULL, record TEXT NOT NULL, UNIQUE (id, record))",
    "waiting (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "suggestions (value TEXT NOT NULL)",
    "batches (digest TEXT PRIMARY KEY, first_position INTEGER NOT NULL)",
)
_ROW = TypeAdapter(tuple[str, str, str, str, bytes, str], config=ConfigDict(strict=True)).validate_python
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
                is_new = self._is_new()
            with self._refusing():  # so that until a commit, the file is whole without its journal
                self._run_when_unlocked("PRAGMA cache_spill = OFF")
            if is_new:
                with self.writing():
                    self._create()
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
        """Hold the write lock, even while the judge works. Or else two adds could both admit one idea."""
        return self._transaction("BEGIN IMMEDIATE")

    def header(self) -> Header | None:
        with explained(f"{self.name} is damaged: header"):
            header = next((Header.model_validate_json(text) for (text,) in self._run("SELECT value FROM header")), None)
        if header is None and self._run("SELECT 1 FROM items LIMIT 1").fetchall():
            raise self.damaged("it has items but no header")
        return header

    def entries(self) -> Entries:
        rows = self._run("SELECT id, record, wording, scope, vector, decision FROM items ORDER BY position")
        with explained(f"{self.name} is damaged: item"):
            entries = {
                item: Entry(_record(record), wording, scope, vector, Decision.model_validate_json(decision))
                for item, record, wording, scope, vector, decision in map(_ROW, rows)
            }
        if fault := next(faults_in(entries), None):
            raise self.damaged(fault)
        return entries

    def suggestions(self) -> list[Suggestion]:
        with explained(f"{self.name} is damaged: suggestion"):
            return [Suggestion.model_validate_json(text) for (text,) in self._run("SELECT value FROM suggestions")]

    def waiting(self) -> dict[str, Any]:
        """Return the changed records that got no verdict, by ID."""
        with explained(f"{self.name} is damaged: changed item"):
            return {item: _record(record) for item, record in self._run("SELECT id, record FROM waiting")}

    def damaged(self, fault: str) -> InputError:
        return InputError(f"{self.name} is damaged: {fault}")

    def start_of_batch(self, digest: str) -> int | None:
        """Return the position of the first item of the latest batch with this digest."""
        return next((row[0] for row in self._run("SELECT first_position FROM batches WHERE digest = ?", digest)), None)

    def put_header(self, header: Header) -> None:
        self._run("INSERT OR REPLACE INTO header VALUES (1, ?)", header.model_dump_json())

    def put_entries(self, entries: Entries, before: Entries) -> None:
        self._database.executemany(
            """INSERT INTO items (id, record, wording, scope, decision, vector) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT (id) DO UPDATE SET record = ?2, wording = ?3, scope = ?4, decision = ?5, vector = ?6""",
            (
                (item, json.dumps(entry.record), entry.wording, entry.scope, _stored(entry.decision), entry.vector)
                for item, entry in entries.items()
                if entry != before.get(item)
            ),
        )

    def put_versions(self, records: Iterable[tuple[str, Any]]) -> None:
        rows = ((item, json.dumps(record)) for item, record in records)
        self._database.executemany("INSERT OR IGNORE INTO earlier_versions VALUES (?, ?)", rows)

    def put_waiting(self, records: Mapping[str, Any]) -> None:
        self._run("DELETE FROM waiting")
        self._database.executemany(
            "INSERT INTO waiting VALUES (?, ?)", ((i, json.dumps(r)) for i, r in records.items())
        )

    def put_suggestions(self, suggestions: Iterable[Suggestion]) -> None:
        self._database.executemany("INSERT INTO suggestions VALUES (?)", ([s.model_dump_json()] for s in suggestions))

    def drop_suggestions_about(self, items: Iterable[str]) -> None:
        about = "SELECT 1 FROM json_each(suggestions.value, '$.ids') WHERE atom IN (SELECT atom FROM json_each(?))"
        if ids := list(items):
            self._run(f"DELETE FROM suggestions WHERE EXISTS ({about})", json.dumps(ids))

    def put_batch(self, digest: str, first_position: int) -> None:
        self._run("INSERT OR REPLACE INTO batches VALUES (?, ?)", digest, first_position)

    def _is_new(self) -> bool:
        ((application,),), ((version,),) = self._run("PRAGMA application_id"), self._run("PRAGMA user_version")
        if application != _APPLICATION_ID and self._run("SELECT 1 FROM sqlite_master").fetchall():
            raise InputError(f"{self.name} is a database, but not a twopass pool")
        if version > FORMAT_VERSION:
            raise InputError(f"{self.name} is in format {version}; this twopass reads {FORMAT_VERSION}, so upgrade it")
        return bool(application != _APPLICATION_ID)

    def _create(self) -> None:
        for table in _TABLES:
            self._run(f"CREATE TABLE IF NOT EXISTS {table}")
        self._run(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._run(f"PRAGMA user_version = {FORMAT_VERSION}")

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
