"""Items as the evidence reads them: with exact copies joined, and in an order that the input cannot change."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.places import without_place
from twopass.grouping import grouped
from twopass.models.content import Content, body_of, copy_key, heading_of
from twopass.models.reach import Reach

LONG = 45
"""The number of words from which a text is long."""


class Document(NamedTuple):
    """One text, as it was written."""

    ids: list[str]
    """The items that have it, in input order."""
    heading: str
    body: str
    scope: str
    """Documents of different scopes never merge."""
    reach: Reach
    settled_in: str | None
    """If it is pinned or was accepted earlier, the item that survives for it, which may be its own."""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.heading, self.body)))


def documents_of(contents: Sequence[Content]) -> list[Document]:
    copies = grouped((copy_key(content), content) for content in contents)
    return [_document(copies[key]) for key in sorted(copies)]


def _document(copies: list[Content]) -> Document:
    heading, body = min((heading_of(content), body_of(content)) for content in copies)
    reach = copies[0].get("reach", {})
    heading, body = without_place(heading, reach), without_place(body, reach)
    fixed = [content for content in copies if content.get("is_fixed")]
    own = [each["id"] for each in fixed if "wording_of" not in each or each.get("is_merged_by_person")]
    settled_in = next(chain(own, (each["wording_of"] for each in fixed)), None)
    return Document([each["id"] for each in copies], heading, body, copies[0].get("scope", ""), reach, settled_in)


def whole_text(content: Content) -> str:
    """The text that an item is encoded by."""
    return joined(plain_text(heading_of(content)), plain_text(body_of(content)))


def joined(heading: str, body: str) -> str:
    return f"{heading.rstrip('.')}.\n{body}" if heading and body else heading or body
