"""Builds one record for each survivor, with sums and collected values from its whole group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from twopass.grouping import grouped
from twopass.intake.amounts import amounts_in, cell_of, totals_by_survivor
from twopass.intake.fields import TEXT, canonical, field_named
from twopass.intake.items import contents_of, read_records
from twopass.intake.values import comparable
from twopass.models.content import title_of
from twopass.models.plain import plain
from twopass.models.result import ResultData

# The prefix keeps them clear of a user's own columns, and lets a later run leave them out.
_PREFIX = "twopass_"
PRIORITY, ABSORBED, ABSORBED_TEXT, RANK, SUPPORT = USUAL = tuple(
    _PREFIX + name for name in ("priority", "absorbed", "absorbed_text", "rank", "support")
)
NAME, SUMMARY, THEME, CHANGE = (_PREFIX + name for name in ("name", "summary", "theme", "change"))
ADDED = (*USUAL, NAME, SUMMARY, THEME, CHANGE)


@dataclass(frozen=True)
class RollUp:
    top: int | None = None
    """Only this many, in the order of rank. With None it is all of them, in input order."""
    sums: Sequence[str] = ()
    collects: Sequence[str] = ()
    columns: Sequence[str] = ()
    """Only these, in this order and with the best survivor first."""

    def columns_in(self, items: Sequence[Any]) -> dict[str, str]:
        """Map each chosen column to a key of the records. An item's own field comes first, if it is spelled alike."""
        records = [record_of(item) for item in items] if self.columns else []
        own = {name for record in records for name in record}

        def key_of(name: str) -> str:
            added = _PREFIX + canonical(name).removeprefix(_PREFIX)
            if name not in own and added in ADDED:
                return added
            return field_named(name, records, "column") if records else name

        return {name: key_of(name) for name in self.columns}

    def fields_in(self, items: Sequence[Any]) -> tuple[list[str], list[str]]:
        """Return the fields to sum and to collect, as the items spell them."""
        records = read_records(items) if self.sums or self.collects else []
        sums = [field_named(name, records, "field to sum") for name in self.sums if records]
        return sums, [field_named(name, records, "field to collect") for name in self.collects if records]

    def check(self, items: Sequence[Any], held: Sequence[Any] = ()) -> dict[str, str]:
        """Refuse a field that neither these nor the `held` items have, and a cell of these that cannot be summed.

        Return the chosen columns, as `columns_in` does.
        """
        columns = self.columns_in([*items, *held])
        for name in self.fields_in([*items, *held])[0]:
            amounts_in(items, name)
        return columns

    def records(self, result: ResultData) -> dict[str, dict[str, Any]]:
        """Return each survivor's record by ID. A summed or collected field holds the whole group's value."""
        (sums, collects), contents, groups = self.fields_in(result.items), contents_of(result), result.groups()
        ids = [decision.id for decision in result.decisions]
        totals = {name: totals_by_survivor(result.decisions, amounts_in(result.items, name, ids)) for name in sums}
        pairs = list(zip(result.decisions, result.items, strict=True))
        own_first = sorted(pairs, key=lambda pair: (bool(pair[0].also_supports), not pair[0].survives))
        members = grouped((home, item) for decision, item in own_first for home in decision.supported)
        survivors = [pair for pair in pairs if pair[0].survives]
        if self.top is not None or self.columns:
            survivors = sorted(survivors, key=lambda pair: pair[0].rank or 0)[: self.top]
        fields = {NAME: "group_name", SUMMARY: "summary", THEME: "theme"}
        chosen = self.columns_in(result.items).values()
        described = {key: name for key, name in fields.items() if any(getattr(d, name) for d, _ in survivors)}
        described |= {CHANGE: "change"} if CHANGE in chosen else {}
        has_names = NAME in described or NAME in chosen
        return {
            decision.id: {
                **record_of(item),
                **{name: _distinct(members[decision.id], name) for name in collects},
                **{name: totals[name][decision.id] for name in sums},
                PRIORITY: decision.priority,
                ABSORBED: (absorbed := groups.get(decision.id, [])),
                ABSORBED_TEXT: [title_of(contents[each]) for each in absorbed],
                RANK: decision.rank,
                SUPPORT: decision.support,
                **{key: getattr(decision, field) for key, field in described.items()},
                # One that a person brought back has no name yet, and its row must still say what it is.
                **({NAME: decision.group_name or title_of(contents[decision.id])} if has_names else {}),
            }
            for decision, item in survivors
        }


def record_of(item: Any) -> dict[str, Any]:
    record = item if isinstance(item, dict) else plain(item)  # a dict keeps its dates, for Excel
    return {TEXT: record} if isinstance(record, str) else {str(name): value for name, value in record.items()}


def _distinct(items: Sequence[Any], field: str) -> list[Any]:
    cells = (cell_of(record_of(item), field) for item in items)
    values = (value for cell in cells for value in (cell if isinstance(cell, list) else [cell]))
    return [alike[0] for text, alike in grouped((comparable(value), value) for value in values).items() if text]
