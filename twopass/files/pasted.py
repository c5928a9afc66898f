"""Reads text of no stated format, as it is pasted from a chat or piped in."""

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
from twopass.grouping import grouped
from twopass.models.rows import ItemList

_FENCE = re.compile(r"^(```+|~~~+)[\w ]*\n(.*?)(?:^\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_JSON_LINE = re.compile(r'(?:(?<=:\n)|(?<=\n\n))(?:\[\s*["{]|\{\s*")')
_MARKED = re.compile(r"\s{0,3}([-+*•]\s|\d{1,9}[.)]\s|\W{0,3}\*\*\S.*\*\*)")
_NUMBERED = re.compile(r"\W{0,8}(?:\w+ #?)?(\d{1,4}) ?[:.)\ufe0f]")
_BULLET = re.compile(r"\s{0,3}[-+*•]\s")
_HEADING = re.compile(r"#{1,6} \S")
_TABLE_OR_FENCE = re.compile(
    r"^[ :-]*\|[ :|-]*---[ :|-]*$|^[ :]*---+[ :]*\|[ :|-]*$|^```\w*\n[^`]+\n```$", re.MULTILINE
)


def extract_payload(text: str) -> tuple[str, list[str]]:
    """Return the fenced code or JSON that makes up most of a text, and a note on the rest. Line numbers stay."""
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


def detect_format(text: str, name: str, layout: Layout) -> Format:
    if layout.list_key or is_like_json(text):
        return "json"
    lines = [line for _, line in numbered_lines(text, name)]
    if layout.unit or (_TABLE_OR_FENCE.search(text) and not layout.delimiter):
        return "markdown"
    if layout.delimiter or layout.header_row is not None or starts_with_header(text, layout):
        return "csv"
    if _is_document(lines, text):
        return "markdown"
    if len(lines) > 1 and all("\t" in line.strip() for line in lines):
        if len(lines) > 2 and min(line.count("\t") for line in lines) > 1:
            return "tsv"
        raise InputError(f"{name} has a tab in every line; say {layout.flag('format')} tsv, or lines")
    return "lines"


def read_lines(text: str, name: str, *, is_exact: bool) -> ItemList:
    """Read one item a line, without a greeting or a closing remark. A title stays with its description."""
    lines = {number: line.strip() for number, line in numbered_lines(text, name)}
    if len(lines) < 3 or is_exact:
        return ItemList(lines.values())
    first, *_, last = lines
    if lines[first].endswith(":") and first + 1 not in lines:
        del lines[first]
    if SIGN_OFF.match(lines[last]) and last - 1 not in lines:
        del lines[last]
    blocks = list(grouped((number - place, line) for place, (number, line) in enumerate(lines.items())).values())
    if len(blocks) > 2 and all(len(block) == len(blocks[0]) > 1 and _is_title(*block[:2]) for block in blocks):
        return ItemList(map("\n".join, blocks), [*left_out_lines(text, lines), "Each block of lines is one item."])
    return ItemList(lines.values(), left_out_lines(text, lines))


def _is_title(line: str, after: str) -> bool:
    return after.endswith(".") and not line.endswith(".") and len(line) < len(after)


def _is_document(lines: list[str], text: str) -> bool:
    """Whether the text is Markdown. Two plain lines in a row are a sign of one item a line instead."""
    outer = [line for line in lines if not line.startswith(("  ", "\t"))]
    if len(outer) == 1 < len(lines) and _BULLET.match(lines[1]):  # one line over an indented list
        return True
    marked, headings = sum(map(bool, map(_MARKED.match, outer))), sum(map(bool, map(_HEADING.match, outer)))
    numbers = [int(found[1]) for line in lines if (found := _NUMBERED.match(line))]
    starts_as_list = any(_NUMBERED.match(line) or _HEADING.match(line) for line in lines[:3])
    if (marked and marked + headings == len(outer)) or (numbers[:3] == [1, 2, 3] and starts_as_list):
        return True
    joined = (
        _is_plain(after) and not line.endswith(":") and (_is_plain(line) or bool(_BULLET.match(line)))
        for line, after in pairwise(text.split("\n"))
    )
    return marked + headings > 1 and 4 * (marked + headings) >= len(outer) and not any(joined)


def _is_plain(line: str) -> bool:
    return line[:1].isalnum() and not _MARKED.match(line)
