"""Finds the items of a Markdown text, such as a chat's answer: the series of like blocks that holds the most text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from twopass.errors import InputError
from twopass.files.blocks import Block, read_blocks
from twopass.files.layout import Layout, Unit
from twopass.files.notes import left_out_lines
from twopass.files.outline import nest_blocks
from twopass.grouping import grouped
from twopass.models.rows import ItemList, TableRow

Series = list[Block]

_RIVAL_SHARE = 2 / 3
_ASIDE = re.compile(
    r"(?i)\W*(?:(?:a few|some|my|additional|final|general|important|key|quick|suggested|recommended|possible) )?"
    r"(?:notes?|next steps?|tips?|caveats?|sources?|references?|assumptions?|considerations?|thoughts|takeaways?"
    r"|summary|in short|tl;?dr|overview|introduction|conclusions?|contents|table of contents|disclaimer|bottom line"
    r"|recommendations?|top picks?|getting started|where to start)(?: (?:for|on|to) .*)?\W*"
)
_REMARK_WORDS = 3


def read_document(text: str, name: str, layout: Layout) -> ItemList | None:
    """Return the items of a Markdown text, or None if nothing in it is a list."""
    blocks = nest_blocks(read_blocks(text, name, layout))
    units = list(_outermost(blocks, layout.unit)) if layout.unit else _choose_series(_series_in(blocks), name, layout)
    if not units:
        return None
    units.sort(key=lambda block: block.first_line)
    used = {line for unit in units for part in unit.walk() for line in range(part.first_line, part.last_line + 1)}
    used |= {unit.first_line - above for unit in units if unit.kind == "row" for above in (1, 2)}  # the header
    kind = _unit_of(units[0]).replace("numbers", "numbered points")
    notes = left_out_lines(text, used, f"The items are its {len(units):,} {kind}.")
    return ItemList((_item_of(unit, units[0]) for unit in units), notes)


def _series_in(blocks: Sequence[Block]) -> list[Series]:
    """Group like blocks into series, looking inside those that are only sections."""
    while True:
        series = grouped((block.shape, block) for block in blocks if not block.is_prose)
        sections = {id(block) for each in series.values() if _are_sections(each) for block in each}
        if not sections:
            return list(series.values())
        opened = ((block.children if id(block) in sections else [block]) for block in blocks)
        blocks = [each for inside in opened for each in inside]


def _are_sections(series: Series) -> bool:
    """Whether what stands under these blocks is items, and does not describe them."""
    series = [block for block in series if not _is_aside(block)] or series
    first, parts = series[0], [[part for part in block.children if not part.is_prose] for block in series]
    inside = [part for own in parts for part in own]
    if len(series) == 1 or not inside:
        return bool(inside) and first.kind != "entry"
    if len(inside) <= len(series) or _share_a_label(parts):
        return False
    numbers, titles = [part.number for part in inside], [part.label for part in inside if _has_title(part)]
    if None not in numbers and len(set(numbers)) == len(numbers) and sum(map(bool, parts)) > 1:
        return True  # they are numbered through
    are_few_and_full = len(inside) > len(series) ** 2
    if 2 * len(titles) > len(inside) and 2 * sum(len(own) > 1 for own in parts) > len(parts):
        return are_few_and_full or 2 * sum(len(title.split()) == 1 for title in titles) <= len(titles)
    prose = [part for block in series for part in block.children if part.is_prose and not part.text.endswith(":")]
    are_bare = first.number is None and 2 * _text_length(prose) < _text_length(inside)
    return first.kind != "entry" and (are_few_and_full or are_bare)


def _has_title(block: Block) -> bool:
    return block.is_titled or bool(block.level) or block.kind == "record"


def _share_a_label(parts: list[list[Block]]) -> bool:
    """Whether one label, such as "Cost:", stands under most. One that recurs in a section starts items instead."""
    labelled = [[part.label or part.text for part in own] for own in parts]
    labels = Counter(label for own in labelled if len(set(own)) == len(own) for label in own)
    shared = [count for count in labels.values() if count > max(1, len(parts) / 2)]
    return max(shared, default=0) > 2 or 2 * sum(shared) > labels.total()  # one title twice is only a duplicate


def _choose_series(found: list[Series], name: str, layout: Layout) -> Series:
    """Choose the series with the most text. All lists count as one, and so do all tables of one width."""
    families = grouped((_family_of(block), block) for series in found for block in series).values()
    proper = [_without_asides(each) for each in families if len(each) > 1 or each[0].kind in ("entry", "row", "record")]
    ranked = sorted([each for each in proper if not all(map(_is_aside, each))] or proper, key=_text_length)
    if len(ranked) > 1 and _text_length(ranked[-2]) >= _RIVAL_SHARE * _text_length(ranked[-1]):
        one, other = (f"the {len(each)} {_unit_of(each[0])} from line {each[0].first_line}" for each in ranked[:-3:-1])
        raise InputError(
            f"{name}: cannot tell whether the items are {one} or {other}; choose with {layout.flag('unit')}"
        )
    return ranked[-1] if ranked else []


def _family_of(block: Block) -> object:
    return "entry" if block.kind == "entry" else len(block.record) if block.kind == "row" else block.shape


def _without_asides(family: Series) -> Series:
    """Drop a few remarks from either end of a series. Amid the items, "Notes" is an item."""
    usual = max(grouped((block.shape, block) for block in family).values(), key=_text_length)[0].shape

    def is_core(block: Block) -> bool:
        is_remark = block.shape != usual and not block.is_under_a_title and len(block.intro.split()) >= _REMARK_WORDS
        return not (is_remark or _is_aside(block))

    lines = [block.first_line for block in family if is_core(block)]
    first, last = min(lines, default=0), max(lines, default=0)
    core = [block for block in family if first <= block.first_line <= last]
    return core if _text_length(core) > _RIVAL_SHARE * _text_length(family) else family


def _is_aside(block: Block) -> bool:
    own = block.label if block.number is None and block.kind != "entry" else ""
    return bool(_ASIDE.fullmatch(own) or (block.kind != "heading" and _ASIDE.fullmatch(block.intro)))


def _outermost(blocks: Iterable[Block], unit: Unit) -> Iterable[Block]:
    for block in blocks:
        is_over_its_like = unit == "headings" and any(child.level for child in block.children)
        if _unit_of(block) == unit and block.text and not is_over_its_like:
            yield block
        else:
            yield from _outermost(block.children, unit)


def _unit_of(block: Block) -> Unit:
    if block.kind in ("row", "record"):
        return "rows" if block.kind == "row" else "records"
    if block.kind == "heading" or (block.kind == "paragraph" and not block.is_prose):
        return "headings"
    if block.kind == "entry":
        return "bullets" if block.number is None else "numbers"
    return "paragraphs"


def _item_of(block: Block, first: Block) -> Any:
    if block.kind == "row" and block.shape != first.shape and _family_of(block) == _family_of(first):
        return TableRow(dict(zip(first.record, block.record.values(), strict=True)), block.first_line)
    return block.record if block.kind in ("row", "record") else "\n".join(p.text for p in block.walk() if p.text)


def _text_length(blocks: Iterable[Block]) -> int:
    return sum(len(part.text) for block in blocks for part in block.walk())
