"""An item as judges see it."""

from typing import NotRequired, TypedDict


class Card(TypedDict):
    """The compared text of one item, by field name. Plain data, so any checkpointer can store it."""

    id: str
    fields: dict[str, str]
    heading: NotRequired[str]
    """The name of the field that is the heading."""


def heading_of(card: Card) -> str:
    return card["fields"][card["heading"]] if "heading" in card else ""


def body_of(card: Card) -> str:
    return "\n".join(text for name, text in card["fields"].items() if name != card.get("heading"))


def text_of(card: Card) -> str:
    return "\n".join(filter(None, (heading_of(card), body_of(card))))


def length_of(card: Card) -> int:
    return sum(map(len, card["fields"].values()))
