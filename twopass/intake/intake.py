"""Everything that a run knows before it asks a judge."""

import hashlib
from collections.abc import Collection
from typing import Any, NotRequired

from pydantic_core import to_json
from typing_extensions import TypedDict  # before Python 3.12, pydantic makes no schema from typing's

from twopass.errors import InputError
from twopass.intake.decisions import read_decisions
from twopass.intake.fields import choose_fields
from twopass.intake.items import ACCEPTED_PREFIX, as_list, read_accepted, read_cards, read_records
from twopass.intake.limits import check_size
from twopass.intake.rules import fold, read_corrections
from twopass.models.cards import Card
from twopass.models.findings import Doubt, doubt
from twopass.models.result import Result
from twopass.models.settings import Settings
from twopass.models.verdicts import Priority, Verdict, links


class Input(TypedDict):
    """The graph's input. Apart from `options`, these are `deduplicate`'s arguments."""

    items: Any
    context: NotRequired[Any]
    decisions: NotRequired[Any]
    against: NotRequired[Any]
    corrections: NotRequired[Any]
    pinned: NotRequired[Any]
    prefer: NotRequired[Any]
    options: NotRequired[Any]


class Intake(TypedDict):
    """Checked input as plain data."""

    context: str
    ids: list[str]
    """Of every input item, in order."""
    records: str
    """The whole items, as one JSON text, which is quick to checkpoint."""
    accepted: str
    """The accepted set by ID, likewise."""
    fields: dict[str, Any]
    cards: list[Card]
    """Of the free and the fixed items. Folded items need none."""
    free: list[str]
    fixed: list[str]
    folded: dict[str, Verdict]
    given: list[tuple[str, Verdict]] | None
    keep_apart: list[tuple[str, str]]
    never_remove: list[str]
    priorities: dict[str, Priority]
    prefer: list[str]
    notes: list[Doubt]


def take_in(given: Input, settings: Settings) -> Intake:
    context = given.get("context") or ""
    if not isinstance(context, str):
        raise InputError(f"context must be a string, not {type(context).__name__}")
    check_size(context, "the context")

    records = read_records(as_list(given.get("items")))
    fields = choose_fields(records, settings.id_field, settings.text_fields)
    cards = read_cards(records, fields)
    ids = [card["id"] for card in cards]
    known = set(ids)

    accepted_records = read_records(accepted_items(given.get("against")), "accepted item")
    accepted = read_accepted(accepted_records, fields)
    if clash := next((card["id"] for card in accepted if card["id"] in known), None):
        if fields.id:
            remedy = "give one list other IDs, or leave out the items that are already accepted"
            raise InputError(f"the ID {clash!r} is both in the items and in the accepted set; {remedy}")
        accepted = [{**card, "id": ACCEPTED_PREFIX + card["id"]} for card in accepted]

    corrections, notes = read_corrections(given.get("corrections"), [*cards, *accepted])
    fixed = dict.fromkeys([*(card["id"] for card in accepted), *_ids_among(given.get("pinned"), "pinned", known)])
    folded = fold([*accepted, *cards], fixed, corrections)
    heads = links(folded)
    notes += [
        doubt("stale_correction", [one, other], f"{one!r} and {other!r} were not merged: both must survive.")
        for one, other in corrections.must_merge
        if one in fixed and other in fixed
    ]
    merged = [item for pair in corrections.must_merge for item in pair]
    return Intake(
        context=context,
        ids=ids,
        records=to_json(records).decode(),
        accepted=to_json(
            {card["id"]: record for card, record in zip(accepted, accepted_records, strict=True)}
        ).decode(),
        fields=fields.model_dump(),
        cards=[card for card in (*accepted, *cards) if card["id"] not in folded],
        free=[item for item in ids if item not in folded and item not in fixed],
        fixed=list(fixed),
        folded=folded,
        given=None if given.get("decisions") is None else read_decisions(given["decisions"], heads),
        keep_apart=[(heads.get(one, one), heads.get(other, other)) for one, other in corrections.keep_apart],
        never_remove=[heads.get(item, item) for item in (*corrections.never_remove, *merged)],
        priorities=corrections.priorities,
        prefer=_ids_among(given.get("prefer"), "prefer", known),
        notes=notes,
    )


def fingerprint(intake: Intake) -> str:
    """The cards are left out: they follow from the rest."""
    return hashlib.sha256(to_json(intake, exclude={"cards"})).hexdigest()


def accepted_items(against: Any) -> list[Any]:
    if against is None:
        return []
    return against.survivors if isinstance(against, Result) else as_list(against, "the accepted set")


def _ids_among(given: Any, subject: str, known: Collection[str]) -> list[str]:
    ids = [] if given is None else [str(item) for item in as_list(given, subject)]
    if unknown := [item for item in ids if item not in known]:
        raise InputError(f"{subject} names {unknown[0]!r}, which is not the ID of an item")
    return ids
