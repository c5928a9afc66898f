"""Text of no stated format, as it is pasted from a chat or piped in."""

import json
import re
from contextlib import suppress
from itertools import pairwise

from twopass.errors import InputError
from twopass.files.decoding import numbered_lines
from twopass.files.delimited import starts_with_header
from twopass.files.json_lists import is_like_json
from twopass.files.layout import Format, Layout
from twopass.files.notes import SIGN_OFF, left_out_lines
from twopass.models.rows import ItemList

_FENCE = re.compile(r"^(```+|~~~+)[\w ]*\n(.*?)(?:^\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_JSON_LINE = re.compile(r'^\[\s*["{]|^\{\s*"', re.MULTILINE)
_BULLET = re.compile(r"\s{0,3}[-+*•]\s")
_MARKED = re.compile(r"\s{0,3}([-+*•]\s|\d{1,9}[.)]\s|\*\*\S.*\*\*|\w+ #?\d{1,4} ?[:.]\s)")
_HEADING = re.compile(r"#{1,6} \S")
_TABLE_OR_FENCE = re.compile(
    r"^[ :-]*\|[ :|-]*---[ :|-]*$|^[ :]*---+[ :]*\|[ :|-]*$|^```\w*\n[^`]+\n```$", re.MULTILINE
)


def unwrapped(text: str) -> tuple[str, list[str]]:
    """The code fence or the JSON that makes up most of a text, without the talk around it. Lines keep their numbers."""
    if is_like_json(text):
        return text, []
    spans = [fence.span(2) for fence in _FENCE.finditer(text)]
    if not spans and (start := _JSON_LINE.search(text)):
        with suppress(ValueError, RecursionError):
            spans = [(start.start(), json.JSONDecoder().raw_decode(text, start.start())[1])]
    if len(spans) != 1:
        return text, []
    ((begin, end),) = spans
    around = text[:begin] + text[end:]
    if sum(map(str.isalnum, around)) > end - begin or sum(map(bool, map(_MARKED.match, around.split("\n")))) > 2:
        return text, []
    first, last = text.count("\n", 0, begin) + 1, text.count("\n", 0, end) + 1
    return "\n" * (first - 1) + text[begin:end], left_out_lines(text, range(first - ("`" in around), last + 1))


def format_of(text: str, name: str, layout: Layout) -> Format:
    if layout.list_key or is_like_json(text):
        return "json"
    if layout.unit or (_TABLE_OR_FENCE.search(text) and not layout.delimiter):
        return "markdown"
    if layout.delimiter or layout.header_row is not None or starts_with_header(text, layout):
        return "csv"
    lines = [line for _, line in numbered_lines(text, name)]
    if _is_document(lines, text):
        return "markdown"
    if len(lines) > 1 and all("\t" in line.strip() for line in lines):
        if len(lines) > 2 and min(line.count("\t") for line in lines) > 1:
            return "tsv"
        raise InputError(f"{name} has a tab in every line; say {layout.flag('format')} tsv, or lines")
    return "lines"


def read_lines(text: str, name: str, *, is_exact: bool) -> ItemList:
    """Without a greeting or a closing remark that a blank line sets off."""
    lines = {number: line.strip() for number, line in numbered_lines(text, name)}
    if len(lines) > 2 and not is_exact:
        first, *_, last = lines
        if lines[first].endswith(":") and first + 1 not in lines:
            del lines[first]
        if SIGN_OFF.match(lines[last]) and last - 1 not in lines:
            del lines[last]
    return ItemList(lines.values(), left_out_lines(text, lines))


def _is_document(lines: list[str], text: str) -> bool:
    """A few dashes in a list of lines do not make it one: Markdown would join the lines after them."""
    outer = [line for line in lines if not line.startswith(("  ", "\t"))]
    marked, headings = sum(map(bool, map(_MARKED.match, outer))), sum(map(bool, map(_HEADING.match, outer)))
    if marked and marked + headings == len(outer):
        return True
    if any(_BULLET.match(line) and after[:1].isalpha() for line, after in pairwise(text.split("\n"))):
        return False
    headings *= "\n\n" in text.strip()
    return marked + headings > 1 and 5 * (marked + headings) >= len(outer)
