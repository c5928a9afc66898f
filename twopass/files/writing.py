"""Writes files atomically, and checks that no output overwrites an input."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from twopass.errors import InputError, refusing
from twopass.files.decoding import STDIN


def write_atomically(path: Path | str, data: str | bytes) -> None:
    """Replace a file whole or not at all, following links and keeping its permissions. Text is written as UTF-8."""
    content = data.encode() if isinstance(data, str) else data
    with refusing(f"write {path}"):
        if _is_stream(Path(path)):
            Path(path).write_bytes(content)
        else:
            _replace(_real(path), content)


def back_up(path: Path, unless: Callable[[str], bool]) -> Path | None:
    """Copy a file that is about to be replaced to a new name beside it, unless its text is of no value."""
    with refusing(f"keep a backup of {path}"):
        if not (content := path.read_bytes() if path.is_file() else b"") or unless(content.decode(errors="replace")):
            return None
        names = (path.with_stem(f"{path.stem}.backup-{number}") for number in count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        shutil.copy2(path, backup)
    return backup


def check_outputs(outputs: Iterable[Path | str | None], inputs: Iterable[Path | str | None]) -> None:
    """Refuse, before any work is done, what could not be written or would destroy another file of the command."""
    taken = {_file_key(path): f"the input {path}" for path in inputs if path is not None}
    for path in filter(None, outputs):
        with refusing(f"write {path}"):
            if _is_stream(Path(path)):
                continue
            if (target := _real(path)).is_dir():
                raise OSError("it is a folder")
            if not target.parent.is_dir():
                raise OSError(f"there is no folder {Path(path).parent}")
            if not os.access(target.parent, os.W_OK | os.X_OK):
                raise OSError("its folder is not writable")
        if (identity := _file_key(path)) in taken:
            raise InputError(f"cannot write {path}: it would overwrite {taken[identity]}")
        taken[identity] = f"the output {path}"


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".twopass-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether this is a device or a pipe, which must be written to and not replaced."""
    return path.is_char_device() or path.is_fifo()


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links


def _file_key(path: Path | str) -> object:
    """Return a key that is equal for two names of one file, whether they differ by a link or by case."""
    try:
        status = os.fstat(0) if str(path) == STDIN else Path(path).stat()
    except OSError:
        return _real(path)
    return status.st_dev, status.st_ino
