"""The numbers in a field, to be summed over groups."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from twopass.errors import InputError
from twopass.grouping import grouped
from twopass.intake.values import as_number, text_in, value_at
from twopass.models.decisions import Decision
from twopass.models.plain import plain
from twopass.models.rows import place_of

_QUOTED_CHARS = 40


def amounts_in(items: Sequence[Any], field: str, ids: Sequence[str] = ()) -> list[float]:
    """Read a number from each item. An empty cell is 0, and one that is not a number is refused."""
    amounts = []
    for position, item in enumerate(items):
        cell = cell_of(item, field)
        amount = 0 if _is_empty(cell) else None if isinstance(cell, list | dict) else _number(cell)
        if amount is None:
            place = f"item {ids[position]!r}" if ids else place_of(item, position)
            shown = repr(cell)[:_QUOTED_CHARS]
            raise InputError(f"{place}: {shown} under {field!r} is not a number")
        amounts.append(amount)
    return amounts


def weights_of(items: Sequence[Any], field: str | None) -> Sequence[float]:
    """Return what each item counts for: its number in the weight field, or 1 if there is no such field."""
    return amounts_in(items, field) if field else [1] * len(items)


def totals_by_home(homes: Sequence[str | None], amounts: Sequence[float]) -> dict[str, int | float]:
    """Add up the items' amounts for each survivor. In decimal, so that 0.1 and 0.2 make 0.3 and integers stay so."""
    groups = grouped(
        (home, Decimal(str(amount))) for home, amount in zip(homes, amounts, strict=True) if home is not None
    )
    totals = {home: sum(group) for home, group in groups.items()}
    return {home: int(total) if total == int(total) else float(total) for home, total in totals.items()}


def totals_by_survivor(decisions: Sequence[Decision], amounts: Sequence[float]) -> dict[str, int | float]:
    """Add up each item's amount for its survivor, and for the others that it supports."""
    counted = [(home, amount) for each, amount in zip(decisions, amounts, strict=True) for home in each.supported]
    return totals_by_home([home for home, _ in counted], [amount for _, amount in counted])


def cell_of(item: Any, field: str) -> Any:
    record = item if isinstance(item, dict) else plain(item)
    return plain(value_at(record, field)) if isinstance(record, dict) else None


def _is_empty(cell: Any) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())  # pandas leaves NaN


def _number(cell: Any) -> float | None:
    number = as_number(text_in(cell, with_numbers=True))
    return number if number is not None and abs(number) != float("inf") else None
