"""A key-value store in SQLite that several processes can share."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from twopass.log import logger


def digest(*parts: object) -> str:
    """A stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    """A cache that cannot be used is logged and acts as empty: it must not cost a run its answers."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        try:
            with self._transaction() as database:
                return dict(database.execute(query, [json.dumps(list(keys))]))
        except (sqlite3.Error, OSError) as error:
            logger().warning("cache_unreadable", path=str(self.path), error=str(error))
            return {}

    def put(self, entries: Mapping[str, bytes]) -> None:
        try:
            with self._transaction() as database:
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())
        except (sqlite3.Error, OSError) as error:
            logger().warning("cache_unwritable", path=str(self.path), error=str(error))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
            yield database
