"""The rows of a table that say nothing: a skipped answer, a row of sums."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from twopass.intake.fields import canonical, choose_fields, field_names
from twopass.intake.values import as_number, text_in, value_at
from twopass.models.rows import TableRow

_TOTAL = re.compile(r"(?i)\W*((grand|sub)[ -]?)?(totals?|sum|summe|gesamt|average)\W*")
_SPANS_NAMED = 8


def with_text(items: Sequence[Any], text_fields: Sequence[str] = ()) -> tuple[list[int], list[str]]:
    """Return the positions of the items with text, and a note on the others. If none has any, all are returned."""
    everything = list(range(len(items)))
    if not all(item is None or isinstance(item, str | dict) for item in items):
        return everything, []
    records = [item for item in items if isinstance(item, dict)]
    if not all(isinstance(name, str) for record in records for name in record):
        return everything, []
    names = field_names(records)
    fields = choose_fields(records, text_fields=[name for name in text_fields if canonical(name) in names])
    kept = [place for place, item in enumerate(items) if _has_text(item, [*fields.text, *fields.within])]
    if len(kept) in (0, len(items)):
        return everything, []
    gone = sorted(set(everything).difference(kept))
    if all(isinstance(items[place], TableRow) and items[place].number for place in gone):
        return kept, [f"Left out, for having no text: {spans('row', [items[place].number for place in gone])}."]
    return kept, [f"Left out, for having no text: {spans('position', gone)}."]


def spans(noun: str, numbers: Sequence[int]) -> str:
    """Describe numbers as ranges, such as "rows 2, 5–9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_SPANS_NAMED])
    more = sum(map(len, runs[_SPANS_NAMED:]))
    return f"{noun}{'s' * (len(numbers) > 1)} {named}" + (f" and {more:,} more" if more else "")


def _has_text(item: Any, fields: Sequence[str]) -> bool:
    if not isinstance(item, dict):
        return bool(item and item.strip())
    texts = [text for name in fields if (text := text_in(value_at(item, name), with_numbers=True))]
    worded = [text for text in texts if as_number(text) is None]
    if worded and all(map(_TOTAL.fullmatch, worded)):
        return all(as_number(text_in(cell, with_numbers=True)) is None for cell in item.values())
    return bool(texts)
