"""A key-value store in SQLite that several processes can share."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from twopass.log import logger

T = TypeVar("T")


def digest(*parts: object) -> str:
    """A stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    """Stores bytes by key. A file that cannot be used is logged and acts as empty, so that the run goes on."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Iterable[str], read: Callable[[bytes], T]) -> dict[str, T]:
        """Look up the keys, and decode each value with `read`. One that it refuses counts as absent."""
        query = "SELECT key, value FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        found = {}
        with self._logged("cache_unreadable"), closing(self._connect()) as database:
            for key, value in database.execute(query, [json.dumps(list(keys))]):
                with suppress(ValueError, TypeError):
                    found[key] = read(value)
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._logged("cache_unwritable"), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def remove(self) -> None:
        with self._logged("cache_unwritable"):
            self.path.unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60)
        database.execute("PRAGMA cache_spill = OFF")  # until a commit, the file is whole without its journal
        database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
        return database

    @contextmanager
    def _logged(self, event: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            logger().warning(event, path=str(self.path), error=str(error))
