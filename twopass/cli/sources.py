"""The commands that take a saved result take a pool too."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from twopass.files import load_result
from twopass.result import Result

if TYPE_CHECKING:
    from twopass.pool.store import Store

_SQLITE_MAGIC = b"SQLite format 3\0"


def is_pool(path: Path) -> bool:
    with suppress(OSError):  # whoever reads it next names the cause
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    return False


def result_in(path: Path) -> Result:
    if not is_pool(path):
        return load_result(path)
    from twopass.pool.whole import read_whole

    with store_at(path) as store:
        return read_whole(store)


@contextmanager
def store_at(path: Path) -> Iterator["Store"]:
    from twopass.pool.store import Store

    with closing(Store(path)) as store:
        yield store
