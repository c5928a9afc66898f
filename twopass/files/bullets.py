"""Markdown lists. Each outermost bullet is an item, with whatever is nested under it."""

import re
from collections.abc import Sequence

from twopass.errors import InputError
from twopass.files.layout import Layout
from twopass.files.reading import check_line_count

NOTE = "twopass:"
"""Starts the note that a survivors file puts under a bullet. It is no part of the item."""

_BULLET = re.compile(r"\s{0,3}([-+*•]|\d{1,9}[.)])\s")
# As pasted from a web page. Markdown would join such a line to the bullet before it.
_PASTED_BULLET = re.compile(r"^( *)(?:•[ \t\xa0]?|(?:[-+*]|\d+[.)])\xa0)", re.MULTILINE)
_CHECKBOX = re.compile(r"\A\[[ xX]\]\s+")
_MARKUP = re.compile(r"[\\<&]|\A(?:[>\[]|[-+*](?=\s|\Z)|#(?=#*(?:\s|\Z))|([-*_`~])(?=\1\1))")
_NUMBERING = re.compile(r"\A(\d+)([.)](?:\s|\Z))")


def is_bullet_list(lines: Sequence[str]) -> bool:
    """Whether reading these lines as Markdown would drop none but headings."""
    outer = [line for line in lines if not line.startswith(("#", "  ", "\t"))]
    return bool(outer) and all(map(_BULLET.match, outer))


def read_bullets(text: str, name: str, layout: Layout) -> list[str]:
    from markdown_it import MarkdownIt
    from markdown_it.common.utils import unescapeAll

    check_line_count(text, name)
    bullets: list[list[str]] = []
    depth, is_quoted = 0, False
    for token in MarkdownIt().disable("inline").parse(_PASTED_BULLET.sub(r"\1- ", text)):
        if token.type.startswith("list_item"):
            depth += token.nesting
            if depth == token.nesting == 1:
                bullets.append([])
        elif token.type.startswith("blockquote"):
            is_quoted = token.nesting == 1
        elif depth and token.content and not (is_quoted and token.content.startswith(NOTE)):
            is_prose = token.type == "inline"
            bullets[-1].append(
                unescapeAll(" ".join(_CHECKBOX.sub("", token.content).split())) if is_prose else token.content.strip()
            )
    if not bullets:
        raise InputError(
            f"{name} has no bullet or numbered list; for one item a line, say {layout.flag('format')} lines"
        )
    return ["\n".join(parts) for parts in bullets if parts]


def as_bullet(text: str, note: str) -> str:
    return f"- {_escaped(text)}\n" + (f"  > {NOTE} {_escaped(note)}\n" if note else "")


def _escaped(text: str) -> str:
    """One line that opens no block and no HTML tag."""
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
