"""The file formats, and the options for reading a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Format = Literal["json", "jsonl", "csv", "tsv", "xlsx", "lines", "markdown"]
Unit = Literal["headings", "numbers", "bullets", "rows", "records", "paragraphs"]

EXTENSIONS: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".txt": "lines",
    ".md": "markdown",
    ".markdown": "markdown",
}


@dataclass(frozen=True)
class Layout:
    """How to read a file. Whatever is None is worked out from the file."""

    format: Format | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    list_key: str | None = None
    header_row: int | None = None
    """Counted from 1. With 0 there is no header."""
    columns: tuple[str, ...] = ()
    """Names that the user gave for fields, by which a header can be recognised."""
    flag_prefix: str = "--"
    unit: Unit | None = None
    """Which blocks of a document are the items."""
    text_fields: tuple[str, ...] = ()
    """A row with nothing in these is left out."""

    def flag(self, name: str) -> str:
        """Return the flag that sets a field for this file, for messages."""
        return self.flag_prefix + name


def format_by_extension(path: Path | str) -> Format | None:
    return EXTENSIONS.get(Path(str(path).lower().removesuffix(".gz")).suffix)
