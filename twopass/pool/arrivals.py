"""Reads a batch by the pool's fields, and tells which of its items the pool knows by ID."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from twopass.cache import digest
from twopass.errors import InputError
from twopass.intake.amounts import amounts_in
from twopass.intake.fields import canonical, choose_fields, field_named, with_ranking_fields
from twopass.intake.intake import reading_notes
from twopass.intake.items import content_of, read_contents, read_records
from twopass.models.content import Content, copy_key
from twopass.models.corrections import Corrections
from twopass.models.fields import Fields
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.rows import ItemList
from twopass.models.settings import Settings
from twopass.pool.entries import Entries, Header


class Arrival(NamedTuple):
    """An item of a batch, and how it relates to what the pool holds."""

    id: str
    record: Any
    content: Content
    """Under the name that a run knows it by. A changed item's ID stays with its old text until it is judged."""
    wording: str
    kind: Literal["new", "known", "changed", "undecided", "unranked"]

    @property
    def name(self) -> str:
        return self.content["id"]


class Batch(NamedTuple):
    items: list[Any]
    """The caller's own objects."""
    arrivals: list[Arrival]
    notes: list[Diagnostic]
    corrections: Corrections = Corrections()
    pinned: Sequence[str] = ()
    prefer: Sequence[str] = ()


def fields_for(records: Sequence[Any], header: Header | None, settings: Settings) -> Fields:
    """Choose a new pool's fields, or check the settings against its stored ones. Weight and category may change."""
    if header is None:
        chosen = choose_fields(records, settings.id_field, settings.text_fields, settings.within, settings.preset)
        return with_ranking_fields(chosen, records, settings)
    fields = header.fields
    named = {
        "id_field": ([settings.id_field] if settings.id_field else [], [fields.id] if fields.id else []),
        "text_fields": (settings.text_fields, fields.text),
        "within": (settings.within and [*settings.within, *fields.within], fields.within),  # twopass may add its own
    }
    for setting, (wanted, fixed) in named.items():
        if wanted and set(map(canonical, wanted)) != set(map(canonical, fixed)):
            raise InputError(f"{setting} was fixed when the pool was made, as {', '.join(fixed) or 'none'}")
    wishes = {"weight": settings.weight_field, "category": settings.category_field}
    fresh = {
        role: name
        for role, name in wishes.items()
        if name and canonical(name) != canonical(getattr(fields, role) or "")
    }
    return fields.model_copy(update={role: field_named(n, records, f"{role} field") for role, n in fresh.items()})


def read_batch(items: list[Any], header: Header, entries: Entries, first_position: int) -> Batch:
    """Read the items by the pool's fields. Those with no ID are numbered on from `first_position`."""
    fields = header.fields
    records = _spelled_as(fields, read_records(items))
    if fields.weight:
        amounts_in(_spelled_as(fields, items), fields.weight)
    if has_ids(records, fields):
        ids = [content["id"] for content in read_contents(records, fields)]
    else:
        prefix = "pool:" if fields.id else ""
        ids = [f"{prefix}{first_position + place}" for place in range(len(read_contents(records, _without_id(fields))))]
    arrivals = [arrival_of(item, record, header, entries) for item, record in zip(ids, records, strict=True)]
    return Batch(items, arrivals, [*reading_notes(items), *_notes_on_unread_fields(records, fields)])


def arrival_of(item: str, record: Any, header: Header, entries: Entries) -> Arrival:
    entry = entries.get(item)
    if entry and isinstance(entry.record, dict) and isinstance(record, dict):
        record = entry.record | record  # an export with fewer columns erases nothing
    content = content_of(item, record, header.fields)
    wording = digest(copy_key(content))[:32]
    if entry is None:
        return Arrival(item, record, content, wording, "new")
    if entry.wording != wording:
        return Arrival(item, record, content | {"id": f"{item} (changed)"}, wording, "changed")
    if entry.decision.decision == "unresolved":
        return Arrival(item, record, content, wording, "undecided")
    lacks_priority = header.is_prioritized and entry.decision.survives and not entry.decision.priority
    return Arrival(item, record, content, wording, "unranked" if lacks_priority else "known")


def refuse_misuse(batch: Batch, *, may_edit: bool) -> None:
    kinds = {each.id: each.kind for each in batch.arrivals}
    known = [item for item, kind in kinds.items() if kind != "new"]
    if not may_edit and (reused := next((item for item in known if kinds[item] == "changed"), None)):
        raise InputError(f"the generator gave the ID {reused!r} to a second text; give each its own, or none")
    if known and isinstance(batch.items, ItemList) and batch.items.is_rolled_up:
        raise InputError("a file of survivors would count its groups' sums twice; send the sheet that it came from")
    rulings = batch.corrections
    singles = (*batch.pinned, *batch.prefer, *rulings.never_remove, *rulings.priorities)
    for ids in (*([item] for item in singles), *(pair[:1] for pair in rulings.must_merge), *rulings.keep_apart):
        if all(kinds.get(item) != "new" for item in ids):
            raise InputError(f"a ruling names {ids[0]!r}, which is no new item; overrule what a pool holds with a plan")


def has_ids(records: Sequence[Any], fields: Fields) -> bool:
    names = {canonical(name) for record in records if isinstance(record, dict) for name in record}
    return fields.id is not None and canonical(fields.id) in names


def _without_id(fields: Fields) -> Fields:
    return fields.model_copy(update={"id": None})


def _spelled_as(fields: Fields, records: Sequence[Any]) -> list[Any]:
    """Rename the records' fields to the pool's spelling, since next week's export may write "Title" for "title"."""
    own = [fields.id, fields.weight, fields.category, *fields.text, *fields.within, *fields.left_out]
    spelling = {canonical(name): name for name in own if name}
    names = {name for record in records if isinstance(record, dict) for name in record if isinstance(name, str)}
    renamed = {name: spelling[canonical(name)] for name in names - set(own) if canonical(name) in spelling}
    if not renamed:
        return list(records)
    return [{renamed.get(n, n): v for n, v in r.items()} if isinstance(r, dict) else r for r in records]


def _notes_on_unread_fields(records: Sequence[Any], fields: Fields) -> Iterator[Diagnostic]:
    known = {fields.id, fields.weight, fields.category, *fields.text, *fields.within, *fields.left_out}
    known |= {name.partition(".")[0] for name in known if name}
    filled = (name for each in records if isinstance(each, dict) for name, value in each.items() if value)
    if others := [name for name in dict.fromkeys(filled) if name not in known]:
        message = f"Kept, but not read, since the pool's fields were fixed when it was made: {', '.join(others)}."
        yield diagnostic("unread_fields", [], message)
    for name, effect in ((fields.id, "count each time that they are sent"), (fields.weight, "weigh 0 if they are new")):
        if name and records and not any(isinstance(each, dict) and name in each for each in records):
            yield diagnostic("unread_fields", [], f"These items have no {name!r}, so they {effect}.")
