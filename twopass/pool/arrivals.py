"""A batch, read by the pool's fields."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from twopass.cache import digest
from twopass.errors import InputError
from twopass.intake.columns import Column
from twopass.intake.documents import METADATA, is_document, lack_ids
from twopass.intake.fields import canonical, choose_fields, field_named, with_ranking_fields
from twopass.intake.items import content_of, has_field
from twopass.intake.roles import names_a_person
from twopass.intake.values import comparable, value_at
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
    lacking: Sequence[str] = ()
    """The held items that are to leave, since the batch is the whole sheet."""
    corrections: Corrections = Corrections()
    pinned: Sequence[str] = ()
    prefer: Sequence[str] = ()
    supersede: bool = False


def fields_for(records: Sequence[Any], header: Header | None, settings: Settings) -> Fields:
    """Choose a new pool's fields, or check the settings against its stored ones. Weight and category may change."""
    if header is None:
        chosen = choose_fields(
            records, settings.id_field, settings.text_fields, settings.within, settings.preset, settings.near
        )
        rows = [record for record in records if isinstance(record, dict)]
        if not chosen.id and lack_ids(records):  # later documents may bring theirs
            chosen = chosen.model_copy(update={"id": "id"})
        if chosen.id and not settings.id_field and names_a_person(Column.of(chosen.id, rows)):  # who may send more
            whose = {} if chosen.id in chosen.within else {chosen.id: "person"}
            chosen = chosen.model_copy(update={"id": None, "left_out": chosen.left_out | whose})
        return with_ranking_fields(chosen, records, settings)
    fields = header.fields
    named = {
        "id_field": ([settings.id_field] if settings.id_field else [], [fields.id] if fields.id else []),
        "text_fields": (settings.text_fields, fields.text),
        "within": (settings.within and [*settings.within, *fields.within], fields.within),  # twopass may add its own
        "near": tuple([f"{name}={n:.15g}" for name, n in near.items()] for near in (settings.near, fields.near)),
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


def arrival_of(item: str, record: Any, header: Header, entries: Entries) -> Arrival:
    entry = entries.get(item)
    if entry and isinstance(entry.record, dict) and isinstance(record, dict):
        record = entry.record | record  # an export with fewer columns erases nothing
    content = content_of(item, record, header.fields)
    wording = wording_of(content)
    if entry is None:
        return Arrival(item, record, content, wording, "new")
    if entry.wording != wording:
        return Arrival(item, record, content | {"id": f"{item} (changed)"}, wording, "changed")
    if entry.decision.decision == "unresolved":
        return Arrival(item, record, content, wording, "undecided")
    return Arrival(item, record, content, wording, "unranked" if header.left_open(entry.decision) else "known")


def wording_of(content: Content) -> str:
    return digest(copy_key(content))[:32]


def owner_of(record: Any, fields: Fields) -> tuple[str, ...]:
    """Return the values that say whose row it is, of the fields that are not compared."""
    names = [name for name, role in fields.left_out.items() if role in ("person", "email")]
    if is_document(record) and isinstance(metadata := record.get(METADATA), dict):
        names += sorted(path for key in metadata if names_a_person(Column(path := f"{METADATA}.{key}", {}, {})))
    return tuple(comparable(value_at(record, name)) for name in names) if isinstance(record, dict) else ()


def refuse_misuse(batch: Batch) -> None:
    kinds = {each.id: each.kind for each in batch.arrivals}
    known = [item for item, kind in kinds.items() if kind != "new"]
    if known and isinstance(batch.items, ItemList) and batch.items.is_rolled_up:
        raise InputError("a file of survivors would count its groups' sums twice; send the sheet that it came from")
    rulings = batch.corrections
    singles = (*batch.pinned, *batch.prefer, *rulings.never_remove, *rulings.priorities)
    for ids in (*([item] for item in singles), *(pair[:1] for pair in rulings.must_merge), *rulings.keep_apart):
        if all(kinds.get(item) != "new" for item in ids):
            raise InputError(f"a ruling names {ids[0]!r}, which is no new item; overrule what a pool holds with a plan")


def refuse_other_fields(records: Sequence[Any], fields: Fields) -> None:
    """Refuse objects that have none of the compared fields. They would be held, and never match anything."""
    are_objects = bool(records) and all(isinstance(record, dict) for record in records)
    if are_objects and fields.text and not any(has_field(records, name) for name in fields.text):
        compared, others = ", ".join(map(repr, fields.text)), ", ".join(map(repr, names_in(fields)))
        raise InputError(f"what was sent has no text in {compared}, which the pool compares; its fields are {others}")


def names_in(fields: Fields) -> list[str]:
    own = [fields.id, fields.weight, fields.category, *fields.text, *fields.within, *fields.near, *fields.left_out]
    return [name for name in dict.fromkeys(own) if name]


def spelled_as(fields: Fields, records: Sequence[Any]) -> list[Any]:
    """Rename the records' fields to the pool's spelling, since next week's export may write "Title" for "title"."""
    own = names_in(fields)
    spelling = {canonical(name): name for name in own}
    names = {name for record in records if isinstance(record, dict) for name in record if isinstance(name, str)}
    renamed = {name: spelling[canonical(name)] for name in names - set(own) if canonical(name) in spelling}
    if not renamed:
        return list(records)
    return [{renamed.get(n, n): v for n, v in r.items()} if isinstance(r, dict) else r for r in records]


def notes_on_unread_fields(records: Sequence[Any], fields: Fields) -> Iterator[Diagnostic]:
    known = {part for name in names_in(fields) for part in (name, name.partition(".")[0])}
    rows = (each for each in records if isinstance(each, dict) and not is_document(each))
    filled = (name for row in rows for name, value in row.items() if value)
    if others := [name for name in dict.fromkeys(filled) if name not in known]:
        message = f"Kept, but not read, since the pool's fields were fixed when it was made: {', '.join(others)}."
        yield diagnostic("unread_fields", [], message)
    effects = {fields.id: "are known by their content alone", fields.weight: "weigh 0 if they are new"}
    for name, effect in (effects | dict.fromkeys(fields.within, "meet only the others that lack it")).items():
        if name and records and not has_field(records, name):
            yield diagnostic("unread_fields", [], f"These items have no {name!r}, so they {effect}.")
