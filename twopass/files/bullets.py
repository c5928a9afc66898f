"""Markdown lists. Each outermost bullet is an item, with whatever is nested under it; or each heading is."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from twopass.errors import InputError
from twopass.files.decoding import check_line_count
from twopass.files.layout import Layout

NOTE = "twopass:"
"""Starts the note that a survivors file puts under a bullet. It is no part of the item."""

_BULLET = re.compile(r"\s{0,3}([-+*•]|\d{1,9}[.)])\s")
# As pasted from a web page. Markdown would join such a line to the bullet before it.
_PASTED_BULLET = re.compile(r"^( *)(?:•[ \t\xa0]?|(?:[-+*]|\d+[.)])\xa0)", re.MULTILINE)
_CHECKBOX = re.compile(r"\A\[[ xX]\]\s+")
_MARKUP = re.compile(r"[\\<&]|\A(?:[>\[]|[-+*](?=\s|\Z)|#(?=#*(?:\s|\Z))|([-*_`~])(?=\1\1))")
_HEADING_NUMBER = re.compile(r"\A\d+[.)]\s+")
_LABEL = re.compile(r"[*_]*([^:*_]{1,30})[*_]*:[*_]*(?:\s|\Z)")
_NUMBERING = re.compile(r"\A(\d+)([.)](?:\s|\Z))")


class _Section(NamedTuple):
    prose: list[str]
    """The heading, and the paragraphs under it."""
    bullets: list[list[str]]


def is_bullet_list(lines: Sequence[str]) -> bool:
    """Whether reading these lines as Markdown would drop none but headings."""
    outer = [line for line in lines if not line.startswith(("#", "  ", "\t"))]
    return bool(outer) and all(map(_BULLET.match, outer))


def read_bullets(text: str, name: str, layout: Layout) -> list[str]:
    from markdown_it import MarkdownIt
    from markdown_it.common.utils import unescapeAll

    check_line_count(text, name)
    bullets: list[list[str]] = []
    sections: list[_Section] = []
    depth, is_quoted, is_heading = 0, False, False
    for token in MarkdownIt().disable("inline").parse(_PASTED_BULLET.sub(r"\1- ", text)):
        if token.type.startswith("list_item"):
            depth += token.nesting
            if depth == token.nesting == 1:
                bullets.append([])
                for section in sections[-1:]:
                    section.bullets.append(bullets[-1])
        elif token.type.startswith("heading"):
            is_heading = token.nesting == 1
        elif token.type.startswith("blockquote"):
            is_quoted = token.nesting == 1
        elif token.content and not (is_quoted and token.content.startswith(NOTE)):
            is_prose = token.type == "inline"
            part = (
                unescapeAll(" ".join(_CHECKBOX.sub("", token.content).split())) if is_prose else token.content.strip()
            )
            if depth:
                bullets[-1].append(part)
            elif is_heading:
                sections.append(_Section([_HEADING_NUMBER.sub("", part)], []))
            elif sections:
                sections[-1].prose.append(part)
    if _are_records(sections := [section for section in sections if section.bullets]):
        loose = bullets[: len(bullets) - sum(len(section.bullets) for section in sections)]
        bullets = loose + [[*section.prose, *chain.from_iterable(section.bullets)] for section in sections]
    if not bullets:
        raise InputError(
            f"{name} has no bullet or numbered list; save a table as CSV, "
            f"or for one item a line, say {layout.flag('format')} lines"
        )
    return ["\n".join(parts) for parts in bullets if parts]


def _are_records(sections: list[_Section]) -> bool:
    """Whether the bullets describe their headings: one label, such as "Cost:", stands under most of them."""
    labels = Counter(label for section in sections for label in _single_labels(section))
    return any(count > max(1, len(sections) / 2) for count in labels.values())


def _single_labels(section: _Section) -> list[str]:
    """A label that recurs in one section, such as "Idea:", starts items."""
    labels = Counter(match[1].lower() for parts in section.bullets if parts and (match := _LABEL.match(parts[0])))
    return list(labels) if labels.total() == len(labels) else []


def as_bullet(text: str, note: str) -> str:
    return f"- {_escaped(text)}\n" + (f"  > {NOTE} {_escaped(note)}\n" if note else "")


def _escaped(text: str) -> str:
    """One line that opens no block and no HTML tag."""
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
