"""Nests blocks under those that they belong to. Chat models indent too loosely for Markdown's own nesting."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from twopass.files.blocks import Block
from twopass.files.notes import SIGN_OFF
from twopass.grouping import grouped

Shape = tuple[object, ...]


def nest_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Make the blocks between the members of the outermost series their children, and so on inwards."""
    shapes = _shapes(blocks)
    starts = _outermost(blocks, shapes)
    if not starts:
        return list(blocks)
    followers = [list(blocks[start + 1 : end]) for start, end in pairwise([*starts, len(blocks)])]
    earlier = [own for start, own in zip(starts[:-1], followers, strict=False) if shapes[start] == shapes[starts[-1]]]
    kept = _count_last_children(followers[-1], earlier) if earlier else len(followers[-1])
    followers[-1], rest = followers[-1][:kept], followers[-1][kept:]
    for start, own in zip(starts, followers, strict=True):
        blocks[start].children += nest_blocks(own)
        blocks[start].is_titled |= blocks[start].is_prose  # a label with followers heads them
    return [*nest_blocks(blocks[: starts[0]]), *(blocks[start] for start in starts), *nest_blocks(rest)]


def _shapes(blocks: Sequence[Block]) -> list[Shape]:
    """Return each block's shape. Paragraphs with recurring labels, such as "Why:", get a shape for each label."""
    labelled = [b for b in blocks if b.kind == "paragraph" and b.label and b.number is None and not b.is_bare_title]
    labels = Counter(block.label for block in labelled)
    are_fields = sum(count for count in labels.values() if count > 2) >= 0.8 * labels.total()
    fields = {id(block) for block in labelled if are_fields and labels[block.label] > 2}
    return [(*block.shape, block.label) if id(block) in fields else block.shape for block in blocks]


def _outermost(blocks: Sequence[Block], shapes: Sequence[Shape]) -> list[int]:
    """Return the positions of the highest headings, or else of the first series whose members mostly have followers."""
    if level := min((block.level for block in blocks if block.level), default=0):
        return [place for place, block in enumerate(blocks) if block.level == level]
    openers = ((shapes[place], place) for place, block in enumerate(blocks) if _may_have_children(block, shapes[place]))
    for places in grouped(openers).values():
        gaps = [blocks[start + 1 : end] for start, end in pairwise(places)]
        if 2 * sum(any(map(_is_content, gap)) for gap in gaps) > len(gaps):
            return places
    return []


def _may_have_children(block: Block, shape: Shape) -> bool:
    return block.kind in ("entry", "paragraph") and (not block.is_prose or shape != block.shape)


def _is_content(block: Block) -> bool:
    """Whether a block is neither a rule nor a line that ends in a colon, which belongs to what comes next."""
    return block.kind != "rule" and not block.text.endswith(":")


def _count_last_children(last: list[Block], earlier: list[list[Block]]) -> int:
    """Count the blocks that the last of a series keeps. Those beyond the others' pattern are a closing remark."""
    kinds = {(block.kind, block.level) for own in earlier for block in own if block.kind != "rule"}
    fitting = list(takewhile(lambda block: (block.kind, block.level) in kinds and not SIGN_OFF.match(block.text), last))
    most = max(_count_closing_prose([block for block in own if block.kind != "rule"]) for own in earlier)
    return len(fitting) - max(_count_closing_prose(fitting) - most, 0)


def _count_closing_prose(blocks: Sequence[Block]) -> int:
    return len(list(takewhile(lambda block: block.is_prose, reversed(blocks))))
