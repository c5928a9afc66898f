"""Rows from CSV and TSV text."""

import csv
import io
import re
import warnings
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import MAX_BYTES, check_line_count
from twopass.files.headers import TOP_ROWS, Row, count_names, rows_with_content
from twopass.files.layout import Layout

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_LABEL_WORDS = 3
_SAMPLE_CHARS = 20_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_rows(text: str, name: str, layout: Layout, *, is_tsv: bool) -> list[Row]:
    check_line_count(text, name)
    if hint := _EXCEL_HINT.match(text):
        text = "\n" + text[hint.end() :]
    delimiter = _stated(layout) or (hint and hint[1]) or ("\t" if is_tsv and "\t" in text else _detect(text, layout))
    try:
        return _rows(text, name, layout, delimiter=delimiter)
    except InputError:
        if delimiter != "\t":
            raise
        # Many programs write tabs with no quoting at all, so a quote is just a character.
        return _rows(text, name, layout, delimiter=delimiter, quoting=csv.QUOTE_NONE)


def starts_with_header(text: str, layout: Layout) -> bool:
    """Whether text of no stated format has a line of several column names near its top."""
    first, *others = _top_cells(text)

    def names_in(cells: list[str]) -> int:
        are_labels = len(cells) > 1 and all(len(cell.split()) <= _LABEL_WORDS for cell in cells)
        return count_names(cells, layout) if are_labels else 0

    return bool(others) and (names_in(first) > 0 or any(names_in(cells) > 1 for cells in others))


def _top_cells(text: str) -> list[list[str]]:
    """The first lines, cut at every likely delimiter."""
    lines = text[:_SAMPLE_CHARS].strip().replace('"', "").split("\n")[:TOP_ROWS]
    return [re.split(f"[{_DELIMITERS}]", line) for line in lines]


def _stated(layout: Layout) -> str | None:
    delimiter = "\t" if layout.delimiter in ("tab", r"\t") else layout.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
        raise InputError(f"{layout.flag('delimiter')} takes one character, such as ';', or the word tab")
    return delimiter


def _detect(text: str, layout: Layout) -> str:
    from clevercsv import Detector

    first = _top_cells(text)[0]
    if len(first) == 1 and count_names(first, layout) and not starts_with_header(text, layout):
        return _NO_DELIMITER  # with one column there is none to find, and a comma is part of the text
    sample = text[:_SAMPLE_CHARS]
    whole_lines = sample if len(text) <= _SAMPLE_CHARS else sample.rpartition("\n")[0] or sample
    with warnings.catch_warnings(action="ignore"):
        dialect = Detector().detect(whole_lines, delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or ","


def _rows(text: str, name: str, layout: Layout, **dialect: Any) -> list[Row]:
    csv.field_size_limit(MAX_BYTES)  # the limit on an item's length is checked later, with a better message
    reader = csv.reader(io.StringIO(text), skipinitialspace=True, strict=True, **dialect)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        advice = f"mend it, or name the right {layout.flag('delimiter')}"
        raise InputError(f"{name}, row {line}: a quote is not closed where its cell ends; {advice}") from None
    return rows_with_content(rows)
