"""Tells which rows of a batch the pool holds already: by ID, or in a sheet that has none, by content.

An ID alone does not prove that two rows are one. It may be a wrong guess, or another file may be numbered alike.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, Literal

from rapidfuzz import fuzz, process, utils

from twopass.errors import InputError
from twopass.grouping import grouped
from twopass.intake.amounts import amounts_in
from twopass.intake.documents import own_ids
from twopass.intake.fields import canonical
from twopass.intake.intake import reading_notes
from twopass.intake.items import content_of, has_field, id_of, read_contents, read_records
from twopass.intake.values import value_at
from twopass.models.content import Content, text_of
from twopass.models.fields import Fields
from twopass.models.findings import Diagnostic, diagnostic
from twopass.pool.arrivals import (
    Arrival,
    Batch,
    arrival_of,
    notes_on_unread_fields,
    owner_of,
    refuse_other_fields,
    spelled_as,
    wording_of,
)
from twopass.pool.encoding import LocalModels
from twopass.pool.entries import Header, Held
from twopass.pool.recall import around

Mode = Literal["add", "sync", "forced_sync", "generated"]
"""What a generator makes is never an edit, or a sheet that is sent again."""

_WORDS_SHARED, _MOST_GROWTH = 90, 3
_FEWEST_RESENT = 2


def read_batch(items: list[Any], held: Held, models: LocalModels, mode: Mode) -> Batch:
    """Read the items by the pool's fields, and give each its ID in the pool."""
    header, fields, is_sync = held.header, held.header.fields, mode in ("sync", "forced_sync")
    records = spelled_as(fields, read_records(items))
    refuse_other_fields(records, fields)
    if fields.weight:
        amounts_in(spelled_as(fields, items), fields.weight)
    notes, displaced = [*reading_notes(items), *notes_on_unread_fields(records, fields)], 0
    if has_field(records, fields.id):
        given = _given_ids(records, held, mode)
        matches = _match_by_id(records, given, held)
        changed = {place: each for place, each in matches.items() if each.kind == "changed"}
        edits = set() if mode == "generated" else _edits_among(changed, len(matches), records, held, models)
        displaced = len(changed) - len(edits)
        matches = {place: each for place, each in matches.items() if is_sync or place not in changed or place in edits}
        ids = _spare_ids(given, matches, held)
        notes += [_reused(ids[place], given[place]) for place in ids if ids[place] != given[place]]
        is_resent = _is_resent(Counter(held.entries[each.id].batch for each in matches.values()), len(matches), held)
    else:
        matches, is_resent = _match_by_content(records, held, mode)
        unmatched = (place for place in range(len(records)) if place not in matches)
        ids = {place: f"{'pool:' * bool(fields.id)}{n}" for n, place in enumerate(unmatched, header.arrived)}
    arrivals = [
        matches.get(place) or arrival_of(ids[place], record, header, held.entries)
        for place, record in enumerate(records)
    ]
    matched = {each.id for each in matches.values()}
    lacking = [item for item in held.entries if item not in matched]
    if mode == "sync" and 2 * (lost := len(lacking) + displaced) > len(held.entries):
        remedy = "if this is the right sheet, pass force=True (--force)"
        raise InputError(f"this sync would drop {lost:,} of the pool's {len(held.entries):,} items; {remedy}")
    if lacking and (is_sync or (is_resent and mode == "add")):
        fate = "They have left the pool." if is_sync else "They still count. To drop them, pass sync=True (--sync)."
        named = ", ".join(map(repr, lacking[:5])) + ", …" * (len(lacking) > 5)
        notes.append(
            diagnostic("lacking_rows", lacking, f"This sheet lacks {len(lacking):,} held item(s): {named}. {fate}")
        )
    return Batch(items, arrivals, notes, lacking if is_sync else ())


def _is_sure_id(header: Header) -> bool:
    return header.is_id_named or canonical(header.fields.id or "") == "id"


def _given_ids(records: Sequence[Any], held: Held, mode: Mode) -> list[str]:
    """Return each record's own ID. Only a document's, or one that was guessed to be the ID, may repeat."""
    header, fields = held.header, held.header.fields
    read_contents(records, fields if _is_sure_id(header) else _without_id(fields))  # refuses what has no text
    if fields.id == "id" and (documents := own_ids(records)):
        resent = {} if all(documents) else _match_by_content(records, held, mode)[0]
        ids = [item or (resent[place].id if place in resent else "") for place, item in enumerate(documents)]
        numbers = count(header.arrived)
        return [item or f"pool:{next(numbers)}" for item in ids]
    return [id_of(record, fields.id or "", f"item at position {place}") for place, record in enumerate(records)]


def _match_by_id(records: Sequence[Any], given: Sequence[str], held: Held) -> dict[int, Arrival]:
    """Pair records with the entries that came under the same ID: first those with the same text, then the closest."""
    header, entries, fields = held.header, held.entries, held.header.fields

    def came_as(item: str) -> str:
        own = value_at(record, fields.id or "") if isinstance(record := entries[item].record, dict) else None
        return item if own is None else str(own)

    free = grouped(((came_as(item), entry.wording), item) for item, entry in entries.items())
    pairs = {}
    for place, (own, record) in enumerate(zip(given, records, strict=True)):
        if same := free.get((own, wording_of(content_of(own, record, fields)))):
            pairs[place] = same.pop(0)
    rest = grouped((own, item) for (own, _), items in free.items() for item in items)
    for place, (own, record) in enumerate(zip(given, records, strict=True)):
        if place not in pairs and (others := rest.get(own)):
            texts = [text_of(content_of(item, entries[item].record, fields)) for item in others]
            closest = process.extractOne(text_of(content_of(own, record, fields)), texts, scorer=fuzz.ratio)
            pairs[place] = others.pop(closest[2])
    return {place: arrival_of(item, records[place], header, entries) for place, item in pairs.items()}


def _edits_among(
    changed: Mapping[int, Arrival], matched: int, records: Sequence[Any], held: Held, models: LocalModels
) -> set[int]:
    """Find the changed records that may take the place of the held text, of the `matched` that have a known ID.

    By the merge rule, such a text can stand for the old one. A small edit will do too, unless the ID is a guess, or so
    many rows differ that this may be another file on the same template.
    """
    is_same_sheet = _is_sure_id(held.header) and (len(changed) == 1 or 2 * len(changed) <= matched)
    fields, edits, unsure = held.header.fields, set[int](), dict[int, tuple[Content, Content]]()
    for place, each in changed.items():
        record, earlier = records[place], held.entries[each.id].record
        if isinstance(earlier, dict):  # a column that was not sent is no sign that the rest is the same
            earlier = {name: value for name, value in earlier.items() if name in record}
        new, old = content_of(each.name, record, fields), content_of(f"{each.id} (held)", earlier, fields)
        if is_same_sheet and _is_small_edit(text_of(old), text_of(new)) and new.get("scope") == old.get("scope"):
            edits.add(place)
        elif old["fields"]:
            unsure[place] = new, old
    if unsure:
        near = around(held.entries, [changed[place].id for place in unsure])
        matcher = models.matcher_of(near, held.header, [content for pair in unsure.values() for content in pair])
        pairs = {(new["id"], old["id"]): place for place, (new, old) in unsure.items()}
        edits.update(pairs[pair] for pair in matcher.allowed(list(pairs)))
    return edits


def _is_small_edit(old: str, new: str) -> bool:
    """Whether nearly all the words of one are in the other, and that is not many times as long."""
    is_contained = fuzz.token_set_ratio(old, new, processor=utils.default_process) >= _WORDS_SHARED
    return is_contained and max(len(old), len(new)) <= _MOST_GROWTH * min(len(old), len(new))


def _spare_ids(given: Sequence[str], matches: Mapping[int, Arrival], held: Held) -> dict[int, str]:
    """Give each unmatched record its own ID, or if that is taken, the first of `ID~2`, `ID~3`, … that is free."""
    taken, own, ids = set(held.entries), set(given), {}
    for place, item in enumerate(given):
        if place not in matches:
            spares = (spare for number in count(2) if (spare := f"{item}~{number}") not in taken and spare not in own)
            ids[place] = next(spares) if item in taken else item
            taken.add(ids[place])
    return ids


def _reused(item: str, given: str) -> Diagnostic:
    message = f"The ID {given!r} belongs to another text. Both are kept, the new one as {item!r}."
    return diagnostic("reused_id", [item, given], message)


def _match_by_content(records: Sequence[Any], held: Held, mode: Mode) -> tuple[dict[int, Arrival], bool]:
    """Pair records with the entries that they repeat, and say whether they are a sheet that is sent again.

    If they are not, a repeat is one more vote, and only what an earlier add left undecided is matched.
    """
    entries, fields = held.entries, held.header.fields
    contents = read_contents(records, _without_id(fields))
    keys = [(wording_of(content), owner_of(record, fields)) for content, record in zip(contents, records, strict=True)]
    sent = Counter(keys)
    wordings = {wording for wording, _ in sent}
    alike = {item: (e.wording, owner_of(e.record, fields)) for item, e in entries.items() if e.wording in wordings}
    repeated = Counter[int]()
    for (batch, key), copies in Counter((entries[item].batch, key) for item, key in alike.items()).items():
        repeated[batch] += min(copies, sent[key])
    is_resent = mode != "generated" and _is_resent(repeated, (Counter(alike.values()) & sent).total(), held)
    if not (is_resent or mode in ("sync", "forced_sync")):
        alike = {item: key for item, key in alike.items() if held.header.left_open(entries[item].decision)}
    free = grouped((alike[item], item) for item in sorted(alike, key=lambda item: -entries[item].batch))
    pairs: dict[int, str] = {}
    for is_exact in (True, False):  # of copies, first the one that is equal in every field, so that rulings stay put
        for place, record in enumerate(records):
            fitting = (item for item in free.get(keys[place], ()) if not is_exact or entries[item].record == record)
            if place not in pairs and (item := next(fitting, None)):
                pairs[place] = item
                free[keys[place]].remove(item)
    return {place: arrival_of(item, records[place], held.header, entries) for place, item in pairs.items()}, is_resent


def _is_resent(repeated: Counter[int], total: int, held: Held) -> bool:
    """Whether a batch repeats most of an earlier one, or of the pool. Its repeats are counted by batch, and in all."""
    sizes = Counter(entry.batch for entry in held.entries.values())
    parts = [(rows, sizes[batch]) for batch, rows in repeated.items()]
    return any(rows >= _FEWEST_RESENT and 2 * rows > size for rows, size in (*parts, (total, sizes.total())))


def _without_id(fields: Fields) -> Fields:
    return fields.model_copy(update={"id": None})
