"""Turns a caller's items into records (JSON data) and contents (the text that is compared)."""

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from decimal import Decimal
from itertools import islice
from typing import Any

from pydantic import BaseModel

from twopass.errors import InputError
from twopass.intake.documents import distinct_ids, lack_ids, own_ids
from twopass.intake.fields import TEXT, canonical, choose_fields, field_names
from twopass.intake.frames import items_of, library_of
from twopass.intake.limits import MAX_ITEMS, check_count, check_size, too_deep
from twopass.intake.values import as_span, comparable, spelled_out, text_in, value_at
from twopass.models.content import Content
from twopass.models.fields import Fields
from twopass.models.plain import plain
from twopass.models.result import ResultData
from twopass.models.rows import ItemList

ACCEPTED_PREFIX = "accepted:"
"""Goes before the position of an accepted item that has no ID, to tell it from a new item's position."""
_ITEM_TYPES = str, dict, Mapping, BaseModel


def as_list(values: Any, subject: str = "items", text_fields: Sequence[str] = ()) -> list[Any]:
    """Turn any iterable or DataFrame into a list. A frame's rows with nothing in `text_fields` are left out."""
    if library_of(values):
        check_count(len(values))
        return items_of(values, text_fields)
    if isinstance(values, ItemList):
        return copy(values)
    if isinstance(values, str | bytes | Mapping | BaseModel) or not isinstance(values, Iterable):
        raise InputError(f"{subject} must be a list, not {type(values).__name__}")
    listed = list(values) if isinstance(values, Sequence) else list(islice(values, MAX_ITEMS + 1))
    check_count(len(listed))
    return listed


def read_records(items: Sequence[Any], noun: str = "item") -> list[Any]:
    """Convert the items to JSON strings and objects, and refuse any that cannot be."""
    return [_record(item, f"{noun} at position {position}") for position, item in enumerate(items)]


def read_contents(records: Sequence[Any], fields: Fields, noun: str = "item", prefix: str = "") -> list[Content]:
    contents: list[Content] = []
    positions: dict[str, int] = {}
    documents = distinct_ids(own_ids(records) or [], prefix) if fields.id == "id" else []
    for position, record in enumerate(records):
        subject = f"{noun} at position {position}"
        if documents:
            item_id = documents[position]
        else:
            item_id = id_of(record, fields.id, subject) if fields.id else f"{prefix}{position}"
        if positions.setdefault(item_id, position) != position:
            raise InputError(f"{subject} repeats the ID {item_id!r} of position {positions[item_id]}")
        content = content_of(item_id, record, fields)
        if not content["fields"]:
            where = f" in {', '.join(map(repr, fields.text))}" if isinstance(record, dict) and fields.text else ""
            raise InputError(f"{subject} (ID {item_id!r}) has no text{where}")
        contents.append(content)
    return contents


def has_field(records: Sequence[Any], name: str | None) -> bool:
    """Whether any record has this field. Documents always have an `id`, which counts only if it names one."""
    return name in field_names(records).values() and not (name == "id" and lack_ids(records))


def accepted_fields(records: Sequence[Any], like: Fields) -> Fields:
    """Return the fields of `like` as these records spell them. With none of its text fields, choose anew."""
    names = field_names(records)
    id_field = names.get(canonical(like.id or ""))
    id_field = id_field if has_field(records, id_field) else None
    text, within = ([name for name in wanted if canonical(name) in names] for wanted in (like.text, like.within))
    near = {name: distance for name, distance in like.near.items() if canonical(name) in names}
    fields = choose_fields(records, id_field, text, within, near=near)
    fields.near = {name: distance for name, distance in like.near.items() if name not in near} | fields.near
    if text:
        fields.heading = like.heading and names.get(canonical(like.heading))
        fields.labelled = [names.get(canonical(name), name) for name in like.labelled]
    return fields


def contents_of(result: ResultData) -> dict[str, Content]:
    """Return the content of every item in a result, accepted ones included, by ID."""
    accepted = plain(result.accepted)
    fields = accepted_fields(list(accepted.values()), result.fields)
    pairs = zip(result.decisions, plain(result.items), strict=True)
    return {
        **{decision.id: content_of(decision.id, record, result.fields) for decision, record in pairs},
        **{item: content_of(item, record, fields) for item, record in accepted.items()},
    }


def content_of(item_id: str, record: Any, fields: Fields) -> Content:
    """Extract an item's compared text, and its scope: the values that another item must share to merge with it."""
    values, names = ({TEXT: record}, [TEXT]) if isinstance(record, str) else (record, fields.text)
    texts = _texts(values, names, fields.labelled)
    content: Content = {"id": item_id, "fields": texts}
    if fields.heading is not None and fields.heading in texts:
        content["heading"] = fields.heading
    if labelled := [name for name in fields.labelled if name in texts]:
        content["labelled"] = labelled
    scope = {canonical(name): text for name in fields.within if (text := _to_match(values, name, fields))}
    if labelled and len(labelled) == len(texts) and labelled[0] != fields.labelled[0]:
        scope[canonical(labelled[0])] = scope.get(canonical(labelled[0]), "")  # it answers another question than most
    for name, distance in fields.near.items():
        if span := as_span(value := value_at(values, name)):
            end = float(Decimal(str(span[-1])) + Decimal(str(distance)))  # so that 0.8 is within 0.1 of 0.7
            content.setdefault("reach", {})[canonical(name)] = [span[0], end]
        else:  # as with `within`, it merges only with those that have the same instead
            scope[canonical(name)] = comparable(value)
    if scope:
        content["scope"] = json.dumps(scope, sort_keys=True)
    if not texts:  # such as a skipped answer: it is known by what it has, and is like no other item
        others = (*fields.left_out, *fields.within)
        worded = [name for name in others if any(map(str.isalpha, text_in(value_at(values, name))))]
        content |= {"fields": _texts(values, worded), "scope": item_id}
    return content


def _texts(values: Mapping[str, Any], names: Sequence[str], labelled: Sequence[str] = ()) -> dict[str, str]:
    texts = {}
    for name in names:
        value = value_at(values, name)
        if text := spelled_out(value) if name in labelled else text_in(value, with_numbers=True):
            texts[name] = text
    return texts


def _to_match(values: Mapping[str, Any], name: str, fields: Fields) -> str:
    """Return the value that another item must have too. In compared text, `works_at` is `Works at`."""
    value = value_at(values, name)
    return comparable(spelled_out(value).replace("_", " ") if name in fields.labelled else value)


def _record(item: Any, subject: str) -> Any:
    if not (isinstance(item, _ITEM_TYPES) or dataclasses.is_dataclass(item)):
        found = "null" if item is None else f"of type {type(item).__name__}"
        raise InputError(f"{subject} is {found}; an item is a string, a dict, a dataclass or a pydantic model")
    try:
        record = plain(dict(item) if isinstance(item, Mapping) else item)
    except (ValueError, RecursionError) as error:
        if isinstance(error, RecursionError) or "depth" in str(error) or "Circular" in str(error):
            raise too_deep(subject) from None
        raise InputError(f"{subject} cannot be saved as JSON: {error}") from None
    if not isinstance(record, str | dict):
        raise InputError(f"{subject} has no fields and is not a string")
    check_size(record, subject)
    return record


def id_of(record: Any, id_field: str, subject: str) -> str:
    value = value_at(record, id_field) if isinstance(record, dict) else None
    if value is None or not str(value).strip():
        raise InputError(f"{subject} has no {id_field!r}, though other items do")
    if isinstance(value, dict | list):
        raise InputError(f"{subject} has a {type(value).__name__} as its {id_field!r}; an ID is a string or a number")
    return str(value)
