"""Parses Markdown into a flat list of blocks: headings, list entries, paragraphs, table rows and fenced records."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from twopass.errors import InputError
from twopass.files.escaping import NOTE
from twopass.files.headers import NumberedRow
from twopass.files.json_lists import is_like_json, read_json_list
from twopass.files.layout import Layout
from twopass.files.tables import records_under

BlockKind = Literal["heading", "entry", "paragraph", "row", "record", "rule", "other"]

_MAX_NESTING = 200
_PREAMBLE = re.compile(
    r"\A---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$|\A\s*<(think|thinking)>.*?</\1>", re.DOTALL | re.MULTILINE
)
"""Front matter, or a model's reasoning."""
# As pasted from a web page. Markdown would join such a line to the bullet before it, or take it for code.
_PASTED_BULLET = re.compile(r"^(?:\t(?=•\t))?( *)(?:•[ \t\xa0]?|[-+*]\xa0)", re.MULTILINE)
_PASTED_NUMBER = re.compile(r"^(?:\t(\d+\.)\t|( *\d+[.)])\xa0)", re.MULTILINE)
_CHECKBOX = re.compile(r"\A\[[ xX]\]\s+")
_NUMBER = re.compile(
    r"""(?x) \A (?P<opening> [^\w\s]{0,3} \ ? [*_]* )
    (?: \w+ \ \#? \d{1,4} \ ? [:.)–—-] | \# \d{1,4} [:.]? | \d{1,4} (?: [.):] | \ufe0f?\u20e3 ) | Bonus (?:\ \w+)? : )
    (?P<closing> [*_]* ) (?: \s+ | \Z )"""
)
_TITLE = re.compile(r"[^\w\s*]{0,3} ?(\*\*|__)(.{1,200}?)\1")
_LABEL = re.compile(r"[*_]*([^:*_]{1,30})[*_]*:[*_]*(?:\s|\Z)")
_LINE_BREAK = re.compile(r"\s*<br ?/?>\s*")


@dataclass
class Block:
    kind: BlockKind
    first_line: int
    last_line: int
    text: str = ""
    """Its own text, without its number or its children."""
    level: int = 0
    """A heading's level, and 0 for any other block."""
    number: int | None = None
    is_titled: bool = False
    """It opens in bold. Every entry of a list has what most of them have."""
    is_bare_title: bool = False
    """Its first line is all bold."""
    label: str = ""
    """Its title, or the words before its colon, for comparing."""
    intro: str = ""
    """The line over its list or table."""
    is_under_a_title: bool = False
    """That line is a heading, or all bold."""
    record: Any = None
    children: list["Block"] = field(default_factory=list)

    @property
    def shape(self) -> tuple[object, ...]:
        """A key that is equal for the members of one series."""
        if self.kind == "row":
            return self.kind, *self.record
        is_numbered = self.number is not None
        return (
            self.kind,
            self.level,
            is_numbered,
            self.is_titled and not self.level,
            self.is_bare_title and not is_numbered,
        )

    @property
    def is_prose(self) -> bool:
        return self.kind in ("other", "rule") or (
            self.kind == "paragraph" and self.number is None and not self.is_titled
        )

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_blocks(text: str, name: str, layout: Layout) -> list[Block]:
    text = _PASTED_BULLET.sub(r"\1- ", _PASTED_NUMBER.sub(r"\1\2 ", text))
    text = _PREAMBLE.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = MarkdownIt(options_update={"maxNesting": _MAX_NESTING}).enable("table").disable("inline").parse(text)
    if too_deep := next((token for token in tokens if token.map and token.level >= _MAX_NESTING - 2), None):
        raise InputError(f"{name}, line {_span(too_deep)[0]}: nested deeper than the limit of {_MAX_NESTING // 2 - 1}")
    return list(_BlockReader(text.split("\n"), name, layout).blocks(SyntaxTreeNode(tokens).children))


@dataclass(frozen=True)
class _BlockReader:
    lines: Sequence[str]
    name: str
    layout: Layout

    def blocks(self, nodes: Sequence[SyntaxTreeNode]) -> Iterator[Block]:
        intro: Block | None = None
        for node in nodes:
            found = list(self._blocks_of(node))
            if intro:
                for block in found:
                    block.intro, block.is_under_a_title = intro.text, bool(intro.level or intro.is_bare_title)
            intro = found[0] if len(found) == 1 and found[0].kind in ("heading", "paragraph") else None
            yield from found

    def _blocks_of(self, node: SyntaxTreeNode) -> Iterator[Block]:
        match node.type:
            case "heading" | "paragraph":
                yield from _text_blocks(node)
            case "bullet_list" | "ordered_list":
                entries = [entry for child in node.children if (entry := self._entry(child))]
                is_titled = 2 * sum(entry.is_titled for entry in entries) > len(entries)
                for entry in entries:
                    entry.is_titled = is_titled
                yield from entries
            case "blockquote":
                yield from (block for block in self.blocks(node.children) if not block.text.startswith(NOTE))
            case "table":
                yield from self._rows(node)
            case "hr":
                yield Block("rule", *_span(node))
            case _:
                yield from self._records(node) or [Block("other", *_span(node), node.content.strip())]

    def _entry(self, node: SyntaxTreeNode) -> Block | None:
        if not (inside := list(self.blocks(node.children))):
            return None
        entry = Block("entry", *_span(node), number=int(node.info) if node.info else None, children=inside)
        if node.children[0].type in ("paragraph", "heading"):
            first, *entry.children = inside
            entry.text = _prose(node.children[0].children[0].content)
            entry.is_titled, entry.label = first.is_titled or first.kind == "heading", first.label
        return entry

    def _rows(self, table: SyntaxTreeNode) -> Iterator[Block]:
        rows = (row for part in table.children for row in part.children)
        header, *body = (NumberedRow(_span(row)[0], list(map(_cell_text, row.children))) for row in rows)
        for row in body:  # the parser would drop the cells that are too many
            if len(escapedSplit(self.lines[row.number - 1].strip("> \t").strip("|"))) > len(header.cells):
                raise InputError(
                    f"{self.name}, line {row.number}: more cells than the header; write a | in text as \\|"
                )
        names = NumberedRow(header.number, [cell.strip("*_ ") for cell in header.cells])
        for row, record in zip(body, records_under(names, body, self.name), strict=True):
            yield Block("row", row.number, row.number, " ".join(row.filled), record=record)

    def _records(self, code: SyntaxTreeNode) -> list[Block]:
        """Return the records of fenced JSON, and no blocks for any other code."""
        if code.type != "fence" or not is_like_json(code.content):
            return []
        try:
            items = read_json_list(code.content, self.name, self.layout)
        except InputError:
            with suppress(ValueError, RecursionError):
                return [Block("record", *_span(code), code.content, record=dict(json.loads(code.content)))]
            return []
        return (
            [Block("record", *_span(code), str(item), record=item) for item in items] if isinstance(items, list) else []
        )


def _text_blocks(node: SyntaxTreeNode) -> list[Block]:
    """Convert a heading or a paragraph. One whose lines all open with a number, or a title, gives a block each."""
    source, (first, last) = node.children[0].content, _span(node)
    if node.type == "heading":
        return [_fill_from_source(Block("heading", first, last, level=int(node.tag[1])), source)]
    lines, is_in_an_entry = source.split("\n"), node.parent is not None and node.parent.type == "list_item"
    if not is_in_an_entry and any(all(map(opening.match, lines)) for opening in (_NUMBER, _TITLE)):
        return [_fill_from_source(Block("paragraph", number, number), line) for number, line in enumerate(lines, first)]
    return [_fill_from_source(Block("paragraph", first, last), source)]


def _fill_from_source(block: Block, source: str) -> Block:
    source = _CHECKBOX.sub("", source)
    if numbered := _NUMBER.match(source):
        block.number = int("".join(filter(str.isdecimal, numbered[0]))[-4:] or 0)
        source = ("" if numbered["closing"] else numbered["opening"]) + source[numbered.end() :]
    first, _, rest = source.partition("\n")
    title = _TITLE.match(first)
    block.is_titled, block.is_bare_title = bool(title), bool(title and not first[title.end() :].strip(" :\\"))
    label = _LABEL.match(first)
    block.label = (label[1] if label else title[2] if title else first if block.level else "").strip(" :").casefold()
    has_own_line = block.is_bare_title or block.number is not None
    first = title[2] if title and block.is_bare_title else first
    block.text = "\n".join(filter(None, (_prose(first), _prose(rest)))) if has_own_line else _prose(source)
    return block


def _cell_text(cell: SyntaxTreeNode) -> str:
    return unescapeAll(_LINE_BREAK.sub("\n", cell.children[0].content))


def _prose(source: str) -> str:
    return unescapeAll(" ".join(_CHECKBOX.sub("", source).split()))


def _span(node: Any) -> tuple[int, int]:
    """Return a node's first and last line, counted from 1."""
    return node.map[0] + 1, node.map[1]
