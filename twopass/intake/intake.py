"""Turns a caller's input into all that a run knows before it asks a judge."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired

from pydantic_core import to_json
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.errors import InputError
from twopass.intake.accepted import Accepted, add_groups, flattened, read_against
from twopass.intake.amounts import amounts_in
from twopass.intake.decisions import read_decisions
from twopass.intake.fields import canonical, choose_fields, with_ranking_fields
from twopass.intake.items import as_list, read_contents, read_records
from twopass.intake.limits import check_size
from twopass.intake.rules import differing_fields, fold, read_corrections, unread_numbers
from twopass.migrations import texts_in_old_corrections
from twopass.models.content import Content
from twopass.models.fields import Fields
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.result import ResultData
from twopass.models.rows import ItemList
from twopass.models.settings import Settings
from twopass.models.verdicts import Priority, Verdict, links


class Intake(TypedDict):
    """Checked input as plain data."""

    context: str
    ids: list[str]
    """Of every input item, in order."""
    records: list[Any] | str
    """The whole items. A checkpoint holds them as one JSON text, which is quick to write."""
    accepted: str
    """The accepted set by ID, as JSON text."""
    fields: dict[str, Any]
    contents: list[Content]
    """Of the free and the fixed items. Folded items need none."""
    free: list[str]
    """The items that a judge decides."""
    fixed: list[str]
    """The accepted and the pinned items, which survive."""
    folded: dict[str, Verdict]
    """The items absorbed before any judge is asked: exact copies, and a person's merges."""
    deferred: NotRequired[dict[str, Verdict]]
    """Like `folded`, but judged all the same, so that their groups form as before."""
    given: list[tuple[str, Verdict]] | None
    keep_apart: list[tuple[str, str]]
    never_remove: list[str]
    priorities: dict[str, Priority]
    prefer: list[str]
    notes: list[Diagnostic]
    accepted_priorities: NotRequired[dict[str, Priority]]
    recalled: NotRequired[list[str]]
    is_pool: NotRequired[bool]


class ReadItems(NamedTuple):
    """The items and the accepted set, as they are compared."""

    fields: Fields
    contents: list[Content]
    accepted: Accepted


def take_in(given: Mapping[str, Any], settings: Settings, reading: ReadItems | None = None) -> Intake:
    """Check the input, read the items, apply the corrections and fold exact copies. A pool gives its own `reading`."""
    given = listed(given, settings.text_fields)
    context = given.get("context") or ""
    if not isinstance(context, str):
        raise InputError(f"context must be a string, not {type(context).__name__}")
    check_size(context, "the context")

    records = read_records(given["items"])
    fields, contents, settled = reading or _read(given, records, settings)
    ids = [content["id"] for content in contents]
    known = set(ids)

    heads = [content for content in settled.contents if "wording_of" not in content]
    lists = dict(zip(ids, records, strict=True)), settled.records
    old_texts = (pair for own in lists for pair in texts_in_old_corrections(own, fields.id).items())
    corrections, notes = read_corrections(given["corrections"], [*contents, *heads], old_texts)
    parted = {item for pair in corrections.keep_apart for item in pair}  # a wording must not be a way round a ruling
    accepted = [content for content in settled.contents if content.get("wording_of") not in parted]
    fixed = dict.fromkeys([*(content["id"] for content in accepted), *_ids_among(given.get("pinned"), "pinned", known)])
    folded = fold([*accepted, *contents], fixed, corrections)
    stand_ins = links(folded)
    deferred = {item: folded.pop(item) for item in known.intersection(corrections.anchors, folded)}
    notes += [
        diagnostic("stale_correction", [one, other], f"{one!r} and {other!r} were not merged: both must survive.")
        for one, other in corrections.must_merge
        if one in fixed and other in fixed
    ]
    notes += reading_notes(given["items"], given["against"])
    named = set(map(canonical, settings.within))
    notes += differing_fields([*heads, *contents], [name for name in fields.within if canonical(name) not in named])
    notes += unread_numbers(contents, fields.near)
    merged = [item for pair in corrections.must_merge for item in pair]
    return Intake(
        context=context,
        ids=ids,
        records=records,
        accepted=to_json(settled.records).decode(),
        fields=fields.model_dump(),
        contents=[
            content | {"is_fixed": True} if content["id"] in fixed else content
            for content in (*accepted, *contents)
            if content["id"] not in folded
        ],
        free=[item for item in ids if item not in folded and item not in fixed],
        fixed=list(fixed),
        folded=folded,
        deferred=dict(sorted(deferred.items())),
        given=None if given.get("decisions") is None else read_decisions(given["decisions"], links(folded)),
        keep_apart=[(stand_ins.get(one, one), stand_ins.get(other, other)) for one, other in corrections.keep_apart],
        never_remove=[stand_ins.get(item, item) for item in (*corrections.never_remove, *merged)],
        priorities=corrections.priorities,
        prefer=_ids_among(given.get("prefer"), "prefer", known),
        notes=notes,
        accepted_priorities=settled.priorities,
        recalled=settled.recalled,
        is_pool=settled.is_pool,
    )


def listed(given: Mapping[str, Any], text_fields: Sequence[str] = ()) -> dict[str, Any]:
    """Read each list of the input once, since it may be a generator, and reduce earlier results to plain data."""
    corrections = given.get("corrections")
    against, groups = (None, []) if given.get("against") is None else flattened(given["against"])
    return {
        "items": as_list(given.get("items"), text_fields=text_fields),
        "context": given.get("context"),
        "against": against,
        "accepted_groups": groups or given.get("accepted_groups"),
        "corrections": corrections.corrections if isinstance(corrections, ResultData) else corrections,
        "options": given.get("options"),
        **{name: _optional(given.get(name), name) for name in ("decisions", "pinned", "prefer")},
    }


def reading_notes(*lists: object) -> list[Diagnostic]:
    return [diagnostic("reading", [], note) for each in lists if isinstance(each, ItemList) for note in each.notes]


def records_in(intake: Intake) -> list[Any]:
    return list(json.loads(records)) if isinstance(records := intake["records"], str) else records


def as_stored(intake: Intake) -> Intake:
    return intake if isinstance(records := intake["records"], str) else intake | {"records": to_json(records).decode()}


def merged_by_person(intake: Intake) -> dict[str, str]:
    ruled = intake["folded"] | intake.get("deferred", {})
    return links({item: verdict for item, verdict in ruled.items() if verdict["source"] == "person"})


def as_given(intake: Intake) -> bytes:
    """Serialize what the caller gave, to tell whether a checkpoint is of the same input.

    What twopass made of the input is left out, since a later release may make it otherwise.
    """
    merged = merged_by_person(intake)
    made = ("fields", "contents", "free", "folded", "deferred", "notes", "accepted_priorities", "recalled", "is_pool")
    recalled = set(intake.get("recalled", ()))
    own = {key: value for key, value in as_stored(intake).items() if key not in made}
    own["fixed"] = [item for item in intake["fixed"] if item not in recalled]
    own["accepted"] = {item: record for item, record in json.loads(intake["accepted"]).items() if item not in recalled}
    return to_json([sorted(merged.items()), sorted(own.items())])


def _read(given: Mapping[str, Any], records: list[Any], settings: Settings) -> ReadItems:
    fields = choose_fields(
        records, settings.id_field, settings.text_fields, settings.within, settings.preset, settings.near
    )
    fields = with_ranking_fields(fields, records, settings)
    if fields.weight:
        amounts_in(given["items"], fields.weight)  # refuses a bad cell before any call is paid for
    contents = read_contents(records, fields)
    ids = {content["id"] for content in contents}
    accepted = read_against(given["against"] or [], fields, ids, [*settings.within, *settings.near])
    if given["accepted_groups"]:
        add_groups(accepted, given["accepted_groups"], fields, ids)
    return ReadItems(fields, contents, accepted)


def _optional(values: Any, subject: str) -> list[Any] | None:
    return None if values is None else as_list(values, subject)


def _ids_among(given: Any, subject: str, known: Collection[str]) -> list[str]:
    ids = [str(item) for item in given or ()]
    if unknown := [item for item in ids if item not in known]:
        raise InputError(f"{subject} names {unknown[0]!r}, which is not the ID of an item")
    return ids
