"""The part of an item that is compared."""

from typing import NotRequired, TypedDict


class Content(TypedDict):
    """The compared text of one item, by field name. Plain data, so any checkpointer can store it."""

    id: str
    fields: dict[str, str]
    heading: NotRequired[str]
    """The name of the field that is the heading."""
    scope: NotRequired[str]
    """Items of different scopes never merge."""
    is_fixed: NotRequired[bool]
    """It is pinned or accepted, and so survives."""


def heading_of(content: Content) -> str:
    return content["fields"][content["heading"]] if "heading" in content else ""


def body_of(content: Content) -> str:
    return "\n".join(text for name, text in content["fields"].items() if name != content.get("heading"))


def text_of(content: Content) -> str:
    return "\n".join(filter(None, (heading_of(content), body_of(content))))


def length_of(content: Content) -> int:
    return sum(map(len, content["fields"].values()))
