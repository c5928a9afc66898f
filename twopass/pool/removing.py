"""Takes items out of a pool for good, with every trace of their text."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any

from twopass.describing.names import plain_name
from twopass.errors import InputError
from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import stems, words_in
from twopass.grouping import grouped
from twopass.intake.fields import TEXT, field_named
from twopass.intake.items import content_of, read_records
from twopass.intake.values import comparable, text_in, value_at
from twopass.models.decisions import OTHER_THEME, Decision
from twopass.pool.encoding import LocalModels
from twopass.pool.entries import Entry, Held
from twopass.pool.heirs import without

_WITHDRAWN = "The reason was erased with an item that it may have quoted."
_QUOTED = re.compile("“(.*?)”", re.DOTALL)
_REASONS = {"justification": "source", "priority_justification": "priority_source", "rank_justification": ""}
"""Each with the field that says who wrote it. Only a judge orders."""
_DESCRIPTIONS = ("group_name", "summary", "profile")


def read_where(where: Any) -> dict[str, Any]:
    """Check a caller's conditions. A filter such as `{"$ne": "ann"}` must not be taken for its value."""
    values = read_records([where], "where")[0] if isinstance(where, Mapping) else None
    if values is None or any(isinstance(value, dict | list) for value in values.values()):
        raise InputError('where takes one text, number or truth value for each field, as in {"metadata.user": "ann"}')
    return dict(values)


def has_values(record: Any, where: Mapping[str, Any]) -> bool:
    """Whether the record has all these values. A number may be spelled any way, but "aB3" and "Ab3" are two users."""

    def is_equal(value: Any, wanted: Any) -> bool:
        are_texts = isinstance(value, str) and isinstance(wanted, str)
        return bool(value.strip() == wanted.strip() if are_texts else comparable(value) == comparable(wanted))

    values = record if isinstance(record, dict) else {TEXT: record}
    return all(is_equal(value_at(values, name), wanted) for name, wanted in where.items())


def as_spelled_in(records: Sequence[Any], where: Mapping[str, Any]) -> dict[str, Any]:
    """Name the fields as the records do, and refuse one that none of them has."""
    return {field_named(name, records, "field") if records else name: value for name, value in where.items()}


def remove_from(held: Held, ids: Set[str], where: Mapping[str, Any], models: LocalModels) -> tuple[Held, int]:
    """Erase the items, held or superseded, that have one of the IDs or all the values. Return how many they were."""
    records = [*(entry.record for entry in held.entries.values()), *(version.item for _, version in held.versions)]
    where = as_spelled_in(records, where)
    if empty := [name for name, value in where.items() if not comparable(value)]:
        raise InputError(f"give a value for {empty[0]!r}; with none, every item that lacks the field would be removed")

    def is_meant(item: str, record: Any) -> bool:
        return has_values(record, where) if where else item in ids

    leavers = {item for item, entry in held.entries.items() if is_meant(item, entry.record)}
    versions = [(item, version) for item, version in held.versions if is_meant(version.id, version.item)]
    waiting = {item: record for item, record in held.waiting.items() if is_meant(item, record)}
    rest = held._replace(
        versions=[each for each in held.versions if not is_meant(each[1].id, each[1].item)],
        waiting={item: record for item, record in held.waiting.items() if item not in waiting},
    )
    gone = [*(version.item for _, version in versions), *waiting.values()]
    return erased(rest, leavers, models, gone), len(leavers | {version.id for _, version in versions})


def erased(held: Held, leavers: Set[str], models: LocalModels, also: Iterable[Any] = ()) -> Held:
    """Take out the leavers with their histories, and the reasons that may quote them or the records in `also`."""
    records = [
        *also,
        *(held.entries[item].record for item in leavers),
        *(record for item, record in held.waiting.items() if item in leavers),
        *(version.item for item, version in held.versions if item in leavers),
    ]
    if not records:
        return held
    entries = held.entries
    staying = {item: entry.record for item, entry in entries.items() if item not in leavers}
    quotes = _quoting(records, leavers, staying, held.header.is_all_local)
    borrows = _borrowing(records, list(staying.values()))
    thinned = {entries[item].group for item in leavers}  # their prose may have a leaver's point in other words
    found_themes = {} if isinstance(held.header.themes, tuple) else _renamed_themes(held, leavers, borrows)

    def cleaned(item: str, entry: Entry) -> Entry:
        decision = entry.decision
        changes: dict[str, Any] = {"summary": None} if item in thinned else {}
        may_paraphrase = entry.group in thinned and not held.header.is_all_local
        for name, source in _REASONS.items():
            is_hearsay = may_paraphrase and getattr(decision, source, "judge") == "judge"
            if (reason := getattr(decision, name)) and (is_hearsay or quotes(reason, (item, entry.group))):
                changes[name] = _WITHDRAWN
        for name in _DESCRIPTIONS:
            if (description := getattr(decision, name)) and borrows(text_in(description)):
                changes[name] = None
        if decision.theme in found_themes:
            changes["theme"] = found_themes[decision.theme]
        return entry._replace(decision=decision.model_copy(update=changes)) if changes else entry

    held = held._replace(
        entries={item: cleaned(item, entry) for item, entry in entries.items()},
        suggestions=[
            each.model_copy(update={"reason": _WITHDRAWN}) if quotes(each.reason, each.ids) else each
            for each in held.suggestions
        ],
        versions=[(item, version) for item, version in held.versions if item not in leavers],
    )
    return without(held, leavers, models)


def _quoting(
    records: list[Any], ids: Collection[str], staying: Mapping[str, Any], is_all_local: bool
) -> Callable[[str, Iterable[str]], bool]:
    """Return a test of whether a reason names one of the IDs, or has a word of the records that its own items lack.

    A model may use an item's words anywhere. The local judge has them only in quotation marks.
    """
    erased_words = _words(text_in(records, with_numbers=True))

    @cache
    def shared_by(reason: str) -> set[str]:
        return _words(" ".join(_QUOTED.findall(reason)) if is_all_local else reason) & erased_words

    def quotes(reason: str, own: Iterable[str]) -> bool:
        if any(part in ids for part in reason.split("'")[1:-1]):
            return True
        shared = shared_by(reason)
        return bool(shared) and not shared <= _words(text_in(list(map(staying.get, own)), with_numbers=True))

    return quotes


def _borrowing(records: list[Any], staying: list[Any]) -> Callable[[str], bool]:
    """Return a test of whether a description has a word or a whole wording that only the erased records had."""
    erased_text, erased_words = text_in(records).casefold(), _words(text_in(records, with_numbers=True))
    rest = cache(lambda: text_in(staying, with_numbers=True).casefold())
    rest_words = cache(lambda: _words(rest()))

    @cache
    def borrows(description: str) -> bool:
        wording, shared = description.casefold().rstrip("…"), _words(description) & erased_words
        return bool(shared) and (not shared <= rest_words() or (wording in erased_text and wording not in rest()))

    return borrows


def _renamed_themes(held: Held, leavers: Set[str], borrows: Callable[[str], bool]) -> dict[str | None, str | None]:
    """Name each theme that borrows a leaver's words after an item that stays in it, so that it holds together."""
    themed = grouped((entry.decision.theme, item) for item, entry in held.entries.items())

    def name_among(items: list[str]) -> str | None:
        staying = [item for item in items if item not in leavers]
        contents = {item: content_of(item, held.entries[item].record, held.header.fields) for item in staying}
        group = [Decision(id=item, decision="keep") for item in staying]
        return plain_name(group, contents, held.header.language) if staying else None

    return {name: name_among(items) for name, items in themed.items() if name and name != OTHER_THEME and borrows(name)}


def _words(text: str) -> set[str]:
    return set(stems([word for word in words_in(text) if word not in STOP_WORDS]))
