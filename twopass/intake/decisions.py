"""Decisions made elsewhere, which stand in for pass 1."""

from collections.abc import Mapping
from typing import Any

from twopass.errors import InputError
from twopass.grouping import grouped
from twopass.intake.items import as_list
from twopass.intake.limits import check_size
from twopass.models.plain import plain
from twopass.models.verdicts import Verdict, absorb, keep, remove, unresolved


def read_decisions(decisions: Any, heads: Mapping[str, str]) -> list[tuple[str, Verdict]]:
    """Turn the caller's rows into verdicts. Broken ones pass through, for the graph to check and repair.

    `heads` maps each item that was folded away to the item that stands for it.
    """
    rows = plain(as_list(decisions, "decisions"))
    usable = [row for row in rows if isinstance(row, dict) and row.get("id") is not None]
    if rows and not usable:
        raise InputError("no row of the decisions has an 'id'; a row is {id, decision, absorbed_into}")
    for row in usable:
        check_size(row, f"the decision for {str(row['id'])!r}")
    return _move_to_heads([(str(row["id"]), _verdict(row)) for row in usable], heads)


def _verdict(row: dict[str, Any]) -> Verdict:
    why, reason, into = str(row.get("justification") or ""), row.get("reason"), row.get("absorbed_into")
    match str(row.get("decision")).strip().lower():
        case "keep":
            return keep(why, "given")
        case "absorb":
            target = None if into is None else str(into)
            return absorb(target, "duplicate" if reason == "duplicate" else "subset", why, "given")
        case "remove":
            return remove("too_narrow" if reason == "too_narrow" else "irrelevant", why, "given")
    return unresolved(why, "given")


def _move_to_heads(rows: list[tuple[str, Verdict]], heads: Mapping[str, str]) -> list[tuple[str, Verdict]]:
    """Give each set of folded items one row: a keep if any member has one, else the first that points outside."""
    moved = grouped(
        (heads.get(item, item), verdict | {"absorbed_into": heads.get(into, into)} if into else verdict)
        for item, verdict in rows
        for into in [verdict["absorbed_into"]]
    )
    for head in moved.keys() & heads.values():
        moved[head] = [min(moved[head], key=lambda v: (v["decision"] != "keep", v["absorbed_into"] == head))]
    return [(head, verdict) for head, verdicts in moved.items() for verdict in verdicts]
