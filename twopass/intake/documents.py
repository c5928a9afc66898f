"""LangChain's `Document`s, known by their fields, so that they are read alike as objects and as stored data."""

from collections.abc import Mapping, Sequence
from typing import Any

PAGE_CONTENT, METADATA = "page_content", "metadata"


def is_document(record: Any) -> bool:
    if not (isinstance(record, Mapping) and isinstance(record.get(PAGE_CONTENT), str)):
        return False
    return record.get("type") == "Document" or record.keys() - {"id", PAGE_CONTENT} == {METADATA}


def own_ids(records: Sequence[Any]) -> list[str] | None:
    """Return each document's ID, or "" if it has none. Other items, whose IDs must all be there, give None."""
    if not any(map(is_document, records)):
        return None
    ids = (record.get("id") if isinstance(record, Mapping) else None for record in records)
    return ["" if each is None else str(each).strip() for each in ids]


def lack_ids(records: Sequence[Any]) -> bool:
    """Whether these are documents of which none has an ID, though each has the field."""
    return (ids := own_ids(records)) is not None and not any(ids)


def distinct_ids(ids: Sequence[str], prefix: str) -> list[str]:
    """Name by its position each document that has no ID or repeats one, as a retriever's may."""
    first = {item: position for position, item in reversed(list(enumerate(ids))) if item}
    return [item if first.get(item) == position else f"{prefix}#{position}" for position, item in enumerate(ids)]
