"""LangChain's `Document`s, known by their fields, so that they are read alike as objects and as stored data."""

from collections.abc import Mapping, Sequence
from typing import Any

PAGE_CONTENT, METADATA = "page_content", "metadata"


def is_document(record: Any) -> bool:
    if not (isinstance(record, Mapping) and isinstance(record.get(PAGE_CONTENT), str)):
        return False
    return record.get("type") == "Document" or record.keys() - {"id", PAGE_CONTENT} == {METADATA}


def lack_own_ids(records: Sequence[Any]) -> bool:
    """Whether these are documents whose IDs cannot name them: a retriever may return one twice, or with none."""
    ids = {str(record.get("id") or "").strip() for record in records if isinstance(record, Mapping)} - {""}
    return len(ids) < len(records) and any(map(is_document, records))
