"""Items as the evidence reads them: without markup or templates, and in an order that the input cannot change."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import regex

from twopass.evidence.text.guard import Wording
from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.templates import Text, without_templates
from twopass.evidence.text.words import length_in_words
from twopass.grouping import grouped
from twopass.models.content import Content, heading_of

LONG = 45
"""The number of words from which a text is compared by its words, which is quicker and at that length as good."""

_OPENING, _FIRST_LETTERS, _LONGEST_LETTER = 160, 100, 8
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{N}]+")
_is_punctuation = regex.compile(r"[\p{P}\p{Sm}\p{Sc}\p{Z}]*").fullmatch
_ASCII, _BEYOND_ASCII, _LOWER_CASE = bytes(range(128)), bytes(range(128, 256)), bytes(range(256)).lower()
_ASCII_SIGNS = bytes(code for code in _ASCII if not chr(code).isalnum())
_cased_units = regex.compile(r"(?<=\d ?)(?:[mM][A-Z]\w?|[KMGT][bB](?:ps)?)\b").findall


class Document(NamedTuple):
    ids: list[str]
    """The items that are copies of this text but for case, punctuation and markup, in input order."""
    heading: str
    body: str
    with_template: Text | None
    """Both as they were, if a template was taken out of them."""
    scope: str
    is_fixed: bool

    @property
    def text(self) -> str:
        return _joined(self.heading, self.body)

    @property
    def whole(self) -> str:
        return _joined(*self.with_template) if self.with_template else self.text

    @property
    def is_short(self) -> bool:
        return length_in_words(f"{self.heading} {self.body}") < LONG


class _Item(NamedTuple):
    heading: str
    body: str
    content: Content

    @property
    def text(self) -> str:
        return _joined(self.heading, self.body)


def documents_of(contents: Sequence[Content]) -> list[Document]:
    items = [_Item(plain_text(heading_of(content)), _plain_body(content), content) for content in contents]
    groups = _copies_in(items)
    firsts = [min(copies, key=_neatness) if len(copies) > 1 else copies[0] for copies in groups]
    return list(map(_document, groups, firsts, without_templates([first[:2] for first in firsts])))


def _document(copies: list[_Item], first: _Item, own: Text) -> Document:
    ids, is_fixed = [], False
    for item in copies:
        ids.append(item.content["id"])
        is_fixed |= item.content.get("is_fixed", False)
    return Document(ids, *own, None if own == first[:2] else first[:2], first.content.get("scope", ""), is_fixed)


def _copies_in(items: list[_Item]) -> list[list[_Item]]:
    """Each step looks closer, and only at those that the one before found alike."""
    groups = _split([items], lambda item: _first_letters(item.text))
    groups = _split(groups, lambda item: (_letters(item.text), item.content.get("scope", "")))
    groups = _split(groups, lambda item: tuple(Wording(item.text).tokens))  # the same letters may differ in symbols
    return [copies for alike in groups for copies in (_by_units(alike) if len(alike) > 1 else [alike])]


def _split(groups: list[list[_Item]], key: Callable[[_Item], Any]) -> list[list[_Item]]:
    """The parts of each group stand in the order of their keys."""
    parts = []
    for group in groups:
        if len(group) == 1:
            parts.append(group)
        else:
            by_key = grouped((key(item), item) for item in group)
            parts += map(by_key.__getitem__, sorted(by_key))
    return parts


def whole_text(content: Content) -> str:
    return _joined(plain_text(heading_of(content)), _plain_body(content))


def _plain_body(content: Content) -> str:
    return "\n".join(plain_text(text) for name, text in content["fields"].items() if name != content.get("heading"))


def _joined(heading: str, body: str) -> str:
    return f"{heading.rstrip('.')}.\n{body}" if heading and body else heading or body


def _first_letters(text: str) -> bytes:
    opening = _letters(text[:_OPENING])
    is_enough = len(text) <= _OPENING or len(opening) > _FIRST_LETTERS + _LONGEST_LETTER  # the cut may change its last
    return (opening if is_enough else _letters(text))[:_FIRST_LETTERS]


def _letters(text: str) -> bytes:
    """Bytes are quickest to sort and to strip where all the letters are ASCII."""
    letters = text.encode().translate(_LOWER_CASE, _ASCII_SIGNS)
    if letters.isascii():
        return letters
    if _is_punctuation(letters.translate(None, _ASCII).decode()):
        return letters.translate(None, _BEYOND_ASCII)
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFC", text).casefold()).encode()


def _by_units(alike: list[_Item]) -> list[list[_Item]]:
    """The same words may differ in the case of a unit: 5 mW is not 5 MW."""

    def units(item: _Item) -> tuple[str, ...]:
        return () if _is_one_case(item.text) else tuple(_cased_units(item.text))

    usual = min(filter(None, map(units, alike)), default=())
    return _split([alike], lambda item: units(item) or usual)


def _is_one_case(text: str) -> bool:
    return text.islower() or text.isupper() or text.istitle()


def _neatness(item: _Item) -> tuple[bool, str, str]:
    return _is_one_case(item.text), item.heading, item.body
