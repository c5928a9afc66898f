"""Parses CSV and TSV text into rows."""

import io
import re
from importlib.util import find_spec, module_from_spec
from itertools import pairwise
from typing import Any

from twopass.errors import InputError
from twopass.files.decoding import MAX_BYTES
from twopass.files.headers import TOP_ROWS, NumberedRow, count_names, rows_with_content
from twopass.files.layout import Layout

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_NOT_PUNCTUATION = re.compile(r"[,;](?! )|[\t|]")  # in prose, a space follows
_LABEL_WORDS = 3
_SAMPLE_CHARS = 20_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)

# `csv.field_size_limit` holds for the whole process, so long cells are read by a private instance of csv's parser.
_spec: Any = find_spec("_csv")
_csv = module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(MAX_BYTES)


def read_rows(text: str, name: str, layout: Layout, *, is_tsv: bool) -> list[NumberedRow]:
    if hint := _EXCEL_HINT.match(text):
        text = "\n" + text[hint.end() :]
    delimiter = _given_delimiter(layout) or (hint and hint[1]) or _detect_delimiter(text, layout, is_tsv=is_tsv)
    try:
        return _rows(text, name, layout, delimiter=delimiter)
    except InputError:
        if delimiter != "\t":
            raise
        # Many programs write tabs with no quoting at all, so a quote is just a character.
        return _rows(text, name, layout, delimiter=delimiter, quoting=_csv.QUOTE_NONE)


def starts_with_header(text: str, layout: Layout) -> bool:
    """Whether text of no stated format has a line of several column names near its top."""
    for number, (cells, below) in enumerate(pairwise(_top_cells(text))):
        if len(cells) > 1 and all(len(cell.split()) <= _LABEL_WORDS for cell in cells):
            may_be_prose = number > 0 and (len(below) < len(cells) or any(cell.startswith(" ") for cell in cells))
            if count_names(cells, layout) > (1 if may_be_prose else 0):
                return True
    return bool(_EXCEL_HINT.match(text))


def _top_cells(text: str) -> list[list[str]]:
    """Split the first lines at every likely delimiter."""
    lines = text[:_SAMPLE_CHARS].strip().replace('"', "").split("\n")[:TOP_ROWS]
    return [re.split(f"[{_DELIMITERS}]", line) for line in lines]


def _given_delimiter(layout: Layout) -> str | None:
    delimiter = "\t" if layout.delimiter in ("tab", r"\t") else layout.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
        raise InputError(f"{layout.flag('delimiter')} takes one character, such as ';', or the word tab")
    return delimiter


def _detect_delimiter(text: str, layout: Layout, *, is_tsv: bool) -> str:
    from clevercsv import Detector

    if is_tsv and "\t" in text:
        return "\t"
    first, sample = _top_cells(text)[0], text[:_SAMPLE_CHARS]
    is_one_column = len(first) == 1 and (count_names(first, layout) or not _NOT_PUNCTUATION.search(sample))
    if is_one_column and not starts_with_header(text, layout):
        return _NO_DELIMITER
    whole_lines = sample if len(text) <= _SAMPLE_CHARS else sample.rpartition("\n")[0] or sample
    dialect = Detector().detect(whole_lines, delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or ","


def _rows(text: str, name: str, layout: Layout, **dialect: Any) -> list[NumberedRow]:
    reader = _csv.reader(io.StringIO(text), skipinitialspace=True, strict=True, **dialect)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(NumberedRow(line, cells))
            line = reader.line_num + 1
    except _csv.Error:
        advice = f"mend it, or name the right {layout.flag('delimiter')}"
        raise InputError(f"{name}, row {line}: a quote is not closed where its cell ends; {advice}") from None
    return rows_with_content(rows)
