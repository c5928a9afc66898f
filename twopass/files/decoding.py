"""Reads a file as bytes, text or JSON. The path `-` is standard input, and gzip is unpacked."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from twopass.errors import InputError, refusing
from twopass.intake.limits import too_deep

STDIN = "-"
MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_LINES = 5_000_000
_GZIP_MAGIC = b"\x1f\x8b"


def name_of(path: Path | str) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def read_text(path: Path | str, encoding: str = "utf-8", *, flag: str | None = None) -> str:
    """Read a text file. Errors name `flag` as the way to give another encoding."""
    return decoded(read_bytes(path), encoding, name_of(path), flag)[0]


def decoded(data: bytes, encoding: str | None, name: str, flag: str | None) -> tuple[str, list[str]]:
    """Return the text, with line feeds and no byte-order mark, and a note if its encoding had to be guessed."""
    notes = []
    if not encoding:
        import chardet

        found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)["encoding"]
        encoding = found or "utf-8"
        if not encoding.lower().startswith(("utf-8", "ascii")):
            notes.append(f"Read as {encoding}. If letters look wrong, name another with {flag}.")
    advice = f"name its encoding with {flag}, such as cp1252 or utf-16" if flag else "save it as UTF-8"
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except LookupError:
        raise InputError(f"{encoding!r} is not a known text encoding; {advice}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}, line {line}: not valid {encoding}; {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: a NUL byte, which text does not hold; remove it, or {advice}")
    return text.removeprefix("\ufeff"), notes


def read_json(path: Path | str, encoding: str = "utf-8") -> Any:
    return parse_json(read_text(path, encoding), name_of(path))


def read_bytes(path: Path | str) -> bytes:
    name = name_of(path)
    with (
        refusing(f"read {name}"),
        nullcontext(sys.stdin.buffer) if str(path) == STDIN else Path(path).open("rb") as file,
    ):
        size = Path(path).stat().st_size if str(path) != STDIN else 0  # a pipe has none, and is cut off as it is read
        data = file.read(MAX_BYTES + 1) if size <= MAX_BYTES else b""
    if max(size, len(data)) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
    return _gunzip(data, name) if data.startswith(_GZIP_MAGIC) else data


def numbered_lines(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers. `splitlines` would also cut inside an item."""
    check_line_count(text, name)
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def check_line_count(text: str, name: str) -> None:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{name} has more lines than the limit of {MAX_LINES:,}")


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        found = repr(rest[:20]) if (rest := text[error.pos :].strip()) else "the end of the text"
        raise InputError(f"{name}, {place}: not valid JSON: {error.msg}; found {found}") from None
    except RecursionError:
        raise too_deep(name) from None
    except ValueError:
        raise InputError(f"{name} holds a number with too many digits") from None


def _gunzip(data: bytes, name: str) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}") from None
    if len(unpacked) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
    return unpacked
