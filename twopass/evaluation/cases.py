"""A labelled list, and the folders that hold them."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from twopass.errors import InputError
from twopass.evaluation.lenient import LenientModel
from twopass.files import read_json, read_text
from twopass.intake.fields import canonical, choose_fields
from twopass.intake.items import as_list, read_contents, read_records
from twopass.models.content import Content
from twopass.models.settings import Preset
from twopass.models.validation import explained

CATEGORY = "category"
"""An item's field by which priority accuracy is broken down. No system sees it."""

UnorderedPair = frozenset[str]


class Labels(LenientModel):
    ids: list[str] | None = None
    """The items that were labelled. One that was added since would be scored as distinct."""
    preset: Preset = "ideas"
    id_field: str | None = None
    text_fields: list[str] = Field([])
    groups: list[list[str]]
    either_way: list[tuple[str, str]] = Field([])
    narrow_into_broad: list[tuple[str, str]] = Field([])
    primary: list[str] = Field([])
    secondary: list[str] = Field([])
    irrelevant: list[str] = Field([])
    against: list[str] = Field([])
    """In a list of arguments, those on one side. No merge should cross sides."""
    coarse: bool = False
    """The groups are broader than duplicates, so only the precision of absorptions means anything."""


@dataclass(frozen=True)
class Case:
    """A labelled list."""

    name: str
    contents: list[Content]
    context: str
    labels: Labels
    categories: dict[str, str]

    @classmethod
    def of(cls, name: str, items: Any, context: str, labels: Labels) -> Self:
        records = read_records(as_list(items))
        fields = choose_fields(records, labels.id_field, labels.text_fields)
        fields.text = [field for field in fields.text if labels.text_fields or canonical(field) != CATEGORY]
        contents = read_contents(records, fields)
        _check(labels, [content["id"] for content in contents])
        categories = {
            content["id"]: " ".join(str(value).casefold().split())
            for content, record in zip(contents, records, strict=True)
            for field, value in (record.items() if isinstance(record, dict) else ())
            if canonical(field) == CATEGORY and value is not None and str(value).strip()
        }
        return cls(name, contents, context, labels, categories)

    @property
    def ids(self) -> list[str]:
        return [content["id"] for content in self.contents]

    @property
    def inputs(self) -> dict[str, Any]:
        """The arguments with which `deduplicate` reads this list."""
        items = [{**content["fields"], "id": content["id"]} for content in self.contents]
        names = tuple(dict.fromkeys(name for content in self.contents for name in content["fields"]))
        return {
            "items": items,
            "context": self.context,
            "preset": self.labels.preset,
            "text_fields": names,
            "id_field": "id",
        }

    @cached_property
    def true_pairs(self) -> set[UnorderedPair]:
        return {frozenset(pair) for group in self.labels.groups for pair in combinations(group, 2)}

    @cached_property
    def unscored_pairs(self) -> set[UnorderedPair]:
        return {frozenset(pair) for pair in self.labels.either_way}

    @cached_property
    def partners(self) -> dict[str, set[str]]:
        """For each item, those that may stand for it."""
        partners: dict[str, set[str]] = {item: set() for item in self.ids}
        for pair in self.true_pairs | self.unscored_pairs:
            for item in pair:
                partners[item] |= pair - {item}
        return partners

    def shuffled(self, repeat: int) -> Self:
        """Return the list in the order of this repeat, which is the same for every system. Repeat 0 is unshuffled."""
        order = random.Random(f"{self.name} {repeat}").sample(self.contents, len(self.contents))
        return replace(self, contents=order) if repeat else self


def read_case(folder: Path) -> Case:
    items, labels = read_json(folder / "items.json"), read_json(folder / "labels.json")
    context = read_text(folder / "context.txt") if (folder / "context.txt").exists() else ""
    try:
        if not isinstance(items, list) or not items:
            raise InputError("items.json must be a JSON list of at least one item")
        with explained("labels.json"):
            checked = Labels.model_validate(labels)
        return Case.of(folder.name, items, context, checked)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None


def _check(labels: Labels, ids: list[str]) -> None:
    lists = (*labels.groups, *labels.either_way, *labels.narrow_into_broad, labels.primary, labels.secondary)
    if unknown := sorted(
        {item for each in (*lists, labels.irrelevant, labels.against, labels.ids or ()) for item in each} - set(ids)
    ):
        raise InputError(f"labels.json names {unknown[0]!r}, which is not the ID of an item, as {ids[0]!r} is")
    if labels.ids is not None and (unlabelled := sorted(set(ids).difference(labels.ids))):
        raise InputError(f"the item {unlabelled[0]!r} is not among the 'ids' of labels.json; label it, and add it")
    grouped = Counter(item for group in labels.groups for item in group)
    if twice := [item for item, times in grouped.items() if times > 1]:
        raise InputError(f"labels.json has {twice[0]!r} twice in 'groups'; join the groups, or use 'either_way'")
    if both := sorted(set(labels.primary).intersection(labels.secondary)):
        raise InputError(f"labels.json has {both[0]!r} as both primary and secondary")
