"""Opens a saved result or a pool as a result, since every command that takes the one takes the other."""

from contextlib import closing, suppress
from pathlib import Path

from twopass.files import load_result
from twopass.result import Result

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
    from twopass.pool.store import Store
    from twopass.pool.whole import read_whole

    with closing(Store(path)) as store:
        return read_whole(store)
