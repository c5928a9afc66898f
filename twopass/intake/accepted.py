"""Reads the accepted set: the items that are settled before a run, and their other wordings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, TypeAdapter

from twopass.errors import InputError
from twopass.intake.fields import choose_fields
from twopass.intake.items import (
    ACCEPTED_PREFIX,
    accepted_fields,
    as_list,
    content_of,
    contents_of,
    read_contents,
    read_records,
)
from twopass.models.content import Content, copy_key
from twopass.models.fields import Fields
from twopass.models.result import ResultData
from twopass.models.rows import ItemList
from twopass.models.validation import explained
from twopass.models.verdicts import Priority


class KnownGroup(BaseModel):
    """An item that an earlier result or a pool holds, with the other wordings that went into it."""

    id: str
    item: Any
    place: int | None = None
    """Its position among the items of `against`, if it is one of them."""
    priority: Priority | None = None
    wordings: list[Any] = []
    merged_by_person: list[int] = []
    """Places in `wordings`."""


@dataclass
class Accepted:
    """What is already known when a run starts, whether it comes from `against` or from a pool."""

    records: dict[str, Any] = field(default_factory=dict)
    """By ID, without the other wordings."""
    contents: list[Content] = field(default_factory=list)
    """Of those and of the wordings."""
    priorities: dict[str, Priority] = field(default_factory=dict)
    recalled: list[str] = field(default_factory=list)
    """The IDs that came with a group, and not as items of `against`."""
    is_pool: bool = False

    def add(self, group: KnownGroup, fields: Fields) -> None:
        """Add a group's wordings and priority, and its item unless that ID is here already."""
        head = group.id
        contents = [] if head in self.records else [content_of(head, group.item, fields)]
        for place, record in enumerate(group.wordings):
            wording = content_of(head, record, fields) | {"id": f"{head} (wording {place + 2})", "wording_of": head}
            contents.append(wording | {"is_merged_by_person": True} if place in group.merged_by_person else wording)
        worded = [content for content in contents if content["fields"]]
        self.records.setdefault(head, group.item)
        self.contents += worded
        self.recalled += [content["id"] for content in worded]
        if group.priority:
            self.priorities[head] = group.priority


def flattened(against: Any) -> tuple[list[Any], list[dict[str, Any]]]:
    """Split a mix of items and earlier results into one list of items, and the groups of those results."""
    parts = [against] if isinstance(against, ResultData) else as_list(against, "the accepted set")
    items = ItemList(notes=parts.notes if isinstance(parts, ItemList) else ())
    groups: dict[object, KnownGroup] = {}
    for part in parts:
        if not isinstance(part, ResultData):
            items.append(part)
            continue
        contents, members = contents_of(part), part.groups()
        own = {decision.id: item for decision, item in zip(part.decisions, part.items, strict=True)}
        priorities = {decision.id: decision.priority for decision in part.decisions if decision.survives}
        by_person = {decision.id for decision in part.decisions if decision.source == "person"}
        earlier = {key for key, group in groups.items() if group.place is not None}
        for head, item in ({head: own[head] for head in priorities} | part.accepted).items():
            key = (head if part.fields.id else "", *copy_key(contents[head]))  # its votes may have changed since
            group = groups.setdefault(key, KnownGroup(id=head, item=item))
            places = enumerate(members.get(head, ()), len(group.wordings))
            group.merged_by_person += [place for place, member in places if member in by_person]
            group.wordings += [own[member] for member in members.get(head, ())]
            if head in priorities and key not in earlier:
                group.place, group.priority = len(items), priorities[head]
                items.append(item)
    return items, [dict(group) for group in groups.values()]


def read_against(items: Sequence[Any], like: Fields, ids: Collection[str], within: Sequence[str]) -> Accepted:
    """Read the accepted items by the fields of the new ones (`like`), and refuse a clash with their `ids`."""
    records = read_records(items, "accepted item")
    contents = read_contents(records, accepted_fields(records, like), "accepted item", ACCEPTED_PREFIX)
    if within and contents:
        choose_fields(records, within=within)  # refuses a set in which no item could be a match
    if clash := next((content["id"] for content in contents if content["id"] in ids), None):
        if like.id:
            remedy = "give one list other IDs, or leave out the items that are already accepted"
            raise InputError(f"the ID {clash!r} is both in the items and in the accepted set; {remedy}")
        contents = [{**content, "id": ACCEPTED_PREFIX + content["id"]} for content in contents]
    return Accepted({content["id"]: record for content, record in zip(contents, records, strict=True)}, contents)


def add_groups(accepted: Accepted, given: Any, like: Fields, ids: Collection[str]) -> None:
    """Add what earlier results know beyond their survivors: wordings, priorities and their own accepted set."""
    with explained("accepted_groups"):
        groups = TypeAdapter(list[KnownGroup]).validate_python(given)
    listed, records = list(accepted.records), [read_records([g.item, *g.wordings], "accepted item") for g in groups]
    fields = accepted_fields([record for own in records for record in own], like)
    for group, (record, *wordings) in zip(groups, records, strict=True):
        if group.place is not None and group.place in range(len(listed)):
            head = listed[group.place]
        else:
            head = group.id
            while head in ids or head in accepted.records:
                head = ACCEPTED_PREFIX + head
        accepted.add(group.model_copy(update={"id": head, "item": record, "wordings": wordings}), fields)
