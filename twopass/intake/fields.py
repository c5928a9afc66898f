"""Which fields of the items are the ID, the heading and the compared text, and which keep items apart."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from twopass.errors import InputError
from twopass.grouping import grouped
from twopass.intake.columns import Column
from twopass.intake.documents import METADATA, PAGE_CONTENT, is_document, lack_ids
from twopass.intake.limits import MAX_DEPTH
from twopass.intake.roles import Use, heading_among, is_about_the_record, labelled_among, uses_of
from twopass.intake.values import text_in, value_at
from twopass.log import logger
from twopass.models.fields import Fields, Role
from twopass.models.settings import Preset, Settings

TEXT = "text"
"""The field under which an item that is a bare string is read."""

_FACTS: tuple[Role, ...] = ("quantity", "weight", "flag", "status", "label", "date")
_MOST_NESTED_FIELDS = 200
"""An object with more keys over all rows has data for keys, and is read as one value."""


def canonical(name: str) -> str:
    """A field name without the case and spacing that vary between saved files."""
    return "_".join(name.casefold().split())


def choose_fields(
    records: Sequence[Any],
    id_field: str | None = None,
    text_fields: Sequence[str] = (),
    within: Sequence[str] = (),
    preset: Preset = "ideas",
    near: Mapping[str, float] | None = None,
) -> Fields:
    """Choose from the values whatever fields the caller did not name. With `text_fields`, no other is read."""
    rows, names = _as_table(records)
    if not rows:
        return Fields()
    if near:
        distances = {_named(name, rows, names, "near field"): distance for name, distance in near.items()}
        text_fields = [name for name in text_fields if canonical(name) not in map(canonical, distances)]
        fields = choose_fields(records, id_field, text_fields, [*within, *distances], preset)
        equal = [name for name in fields.within if name not in distances or canonical(name) in map(canonical, within)]
        return fields.model_copy(update={"within": equal, "near": distances})
    apart = [_named(name, rows, names, "within field") for name in within]
    text = [_named(name, rows, names, "text field") for name in text_fields]
    free = [name for name in names if name not in apart]
    guessed = None if lack_ids(records) else _id_field(free)
    identifier = _named(id_field, rows, names, "ID field") if id_field else guessed
    if text:
        return _comparing([Column.of(name, rows) for name in dict.fromkeys(text)], identifier, apart, {})
    if PAGE_CONTENT in names and all(is_document(record) or isinstance(record, str) for record in records):
        unread: dict[str, Role] = {METADATA: "nested"} if any(row.get(METADATA) for row in rows) else {}
        return Fields(id=identifier, text=[PAGE_CONTENT], within=apart, left_out=unread)

    paths = (path for path in _paths(rows, [name for name in free if name != identifier]) if path not in apart)
    columns = [Column.of(path, rows) for path in paths if path != identifier]
    uses = uses_of([column for column in columns if column.texts], preset) or dict.fromkeys(
        (column.name for column in columns), "text"
    )
    compared = [column for column in columns if uses.get(column.name) in ("text", "text_within")]
    if preset == "claims" and identifier and not id_field:
        ids = Column.of(identifier, rows)
        if not is_about_the_record(ids, [word for column in compared for word in column.header]):
            apart.append(identifier)
            identifier = identifier if ids.is_unique else None
    apart += [name for name, use in uses.items() if use in ("within", "text_within")]
    return _comparing(compared, identifier, apart, _left_out(columns, uses, rows))


def _comparing(text: list[Column], identifier: str | None, within: list[str], left_out: dict[str, Role]) -> Fields:
    heading = heading_among(text)
    return Fields(
        id=identifier,
        heading=heading,
        text=[column.name for column in text],
        labelled=labelled_among(text, heading),
        within=list(dict.fromkeys(within)),
        left_out=left_out,
    )


def _left_out(columns: list[Column], uses: dict[str, Use], rows: list[dict[str, Any]]) -> dict[str, Role]:
    """Give the role of each unused field. An object of which nothing is used is listed once, under its own name."""
    roles: dict[str, Role] = {}
    used = {name.partition(".")[0] for name, use in uses.items() if use in ("text", "within", "text_within")}
    for name in (column.name for column in columns):
        use, parent = uses.get(name), name.partition(".")[0]
        if use is None and any(text_in(value_at(row, name)) for row in rows):
            use = "status"  # such as "n/a" or "NONE" in every row
        if use not in (None, "text", "within", "text_within"):
            is_nested = parent not in used and not any(name in row for row in rows)
            roles |= {parent: "nested"} if is_nested else {name: use}
    return roles


def with_ranking_fields(fields: Fields, records: Sequence[Any], settings: Settings) -> Fields:
    """Set the weight and category fields, and stop comparing them, unless the user names them as text too."""
    wanted = {"weight field": settings.weight_field, "category field": settings.category_field}
    if not (records and any(wanted.values())):
        return fields
    (rows, names), near = _as_table(records), fields.near
    weight, category = (name and _named(name, rows, names, role) for role, name in wanted.items())
    if not settings.text_fields:
        roles: dict[str, Role] = {category or "": "status", weight or "": "weight"}
        text = [name for name in fields.text if name not in roles] or fields.text
        binding = [*map(canonical, settings.within), canonical(category or "") if settings.preset == "claims" else ""]
        within = [name for name in fields.within if name not in roles or canonical(name) in binding]
        left_out = fields.left_out | {name: role for name, role in roles.items() if name not in ("", *text, *within)}
        fields = _comparing([Column.of(name, rows) for name in text], fields.id, within, left_out)
    return fields.model_copy(update={"weight": weight, "category": category, "near": near})


def fact_fields(fields: Fields, records: Sequence[Any]) -> list[str]:
    """Name the fields that are not compared as text, but on which an order may turn, such as a cost or a date.

    Names, addresses and keys are not among them, since a model would be sent them. Nor is the weight, which is support.
    """
    roles = fields.left_out
    if only_within := [name for name in fields.within if name not in fields.text]:
        as_ideas = choose_fields(records, fields.id).left_out  # says what each of them is, as `within` does not
        roles = roles | {name: as_ideas[name] for name in only_within if name in as_ideas}
    return [name for name, role in roles.items() if role in _FACTS and name != fields.weight]


def field_named(wanted: str, records: Sequence[Any], role: str) -> str:
    """Return the name of a field as the records spell it, or refuse it if none has it."""
    return _named(wanted, *_as_table(records), role)


def limits_present(settings: Settings, records: Sequence[Any]) -> dict[str, Any]:
    """Return `within` and `near` without the fields that no item has, for a part that is set up once for many lists."""
    names = field_names(records) if settings.within or settings.near else {}
    within = tuple(name for name in settings.within if canonical(name) in names)
    near = {name: distance for name, distance in settings.near.items() if canonical(name) in names}
    if records and (absent := {*settings.within, *settings.near} - {*within, *near}):
        logger().warning("absent_fields", fields=", ".join(sorted(absent)))
    return {"within": within, "near": near}


def field_names(records: Sequence[Any]) -> dict[str, str]:
    """Map the canonical name of every field, nested ones included, to the records' own spelling."""
    return {canonical(name): name for name in _every_path(records)}


def _as_table(records: Sequence[Any]) -> tuple[list[dict[str, Any]], list[str]]:
    rows = [{TEXT: record} if isinstance(record, str) else record for record in records]
    return rows, list(dict.fromkeys(chain.from_iterable(rows)))


def _paths(rows: list[dict[str, Any]], names: list[str]) -> Iterator[str]:
    """Yield the names, with each that holds only objects replaced by the dotted paths of their fields."""
    for name in names:
        cells = [cell for row in rows if (cell := value_at(row, name)) is not None]
        are_objects = all(isinstance(cell, dict) for cell in cells)
        keys = list(dict.fromkeys(chain.from_iterable(cells))) if are_objects else []
        is_parent = (
            0 < len(keys) <= _MOST_NESTED_FIELDS
            and name.count(".") < MAX_DEPTH
            and all(isinstance(key, str) and f"{name}.{key}" not in names for key in keys)
        )
        yield from _paths(rows, [f"{name}.{key}" for key in keys]) if is_parent else [name]


def _every_path(values: Sequence[Any], depth: int = MAX_DEPTH) -> Iterator[str]:
    """Yield each field that any of these values has, and after it the dotted paths of those inside it."""
    objects = (value for value in values if isinstance(value, dict) and depth)
    for name, cells in grouped(pair for each in objects for pair in each.items()).items():
        yield str(name)
        yield from (f"{name}.{path}" for path in _every_path(cells, depth - 1))


def _named(wanted: str, rows: list[dict[str, Any]], names: list[str], role: str) -> str:
    known = names if wanted in names else list(_every_path(rows))
    matches = [wanted] if wanted in known else [name for name in known if canonical(name) == canonical(wanted)]
    if not matches:
        raise InputError(f"no item has the {role} {wanted!r}; the fields are {', '.join(map(repr, known[:20]))}")
    return matches[0]


def _id_field(names: list[str]) -> str | None:
    exact = [name for name in names if canonical(name) == "id"]
    candidates = exact or [name for name in names if canonical(name).endswith("_id")]
    return candidates[0] if len(candidates) == 1 else None
