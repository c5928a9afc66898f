"""The part of an item that is compared."""

import unicodedata
from typing import NotRequired, TypedDict

from twopass.models.reach import Reach
from twopass.models.verdicts import Priority


class Content(TypedDict):
    """The compared text of one item, by field name. Plain data, so any checkpointer can store it."""

    id: str
    fields: dict[str, str]
    heading: NotRequired[str]
    """The name of the field that is the heading."""
    labelled: NotRequired[list[str]]
    """The fields whose names carry meaning, as `pros` and `cons` do. The body gives each with its name."""
    scope: NotRequired[str]
    """Items of different scopes never merge."""
    reach: NotRequired[Reach]
    """Nor do items that are not near each other."""
    is_fixed: NotRequired[bool]
    """It is pinned or accepted, and so survives."""
    wording_of: NotRequired[str]
    """It is another wording of this accepted item. What goes into it goes there."""
    is_merged_by_person: NotRequired[bool]
    """Of such a wording. Its own duplicates then belong with that item, however unlike it they are."""
    support: NotRequired[float]
    """In a question about ranks, how many stand behind it."""
    priority: NotRequired[Priority]
    """In pass 2, how it was sorted before."""
    facts: NotRequired[dict[str, str]]
    """In a question of order, fields that were not compared, on which the criterion may turn."""


def heading_of(content: Content) -> str:
    return content["fields"][content["heading"]] if "heading" in content else ""


def body_of(content: Content) -> str:
    """Every field but the heading, each on a new line."""
    heading, labelled = content.get("heading"), content.get("labelled", ())
    fields = content["fields"].items()
    return "\n".join([f"{name}: {text}" if name in labelled else text for name, text in fields if name != heading])


def title_of(content: Content) -> str:
    """What to call an item: its heading, or all its text if it has none."""
    return heading_of(content) or text_of(content)


def text_of(content: Content) -> str:
    return "\n".join(filter(None, (heading_of(content), body_of(content))))


def copy_key(content: Content) -> tuple[str, ...]:
    """Return a key that is equal for exact copies: the same text, in the same fields, scope and reach.

    Only the amount and kind of white space are ignored, and how Unicode composes a letter. Case, signs and markup
    can carry meaning (mW and MW, x < 5 and x > 5). Pools store digests of this key, so a change needs a migration.
    """
    text = unicodedata.normalize("NFC", " ".join(text_of(content).split()))
    return text, content.get("scope", ""), *content["fields"], *map(str, sorted(content.get("reach", {}).items()))


def length_of(content: Content) -> int:
    return sum(map(len, content["fields"].values()))
