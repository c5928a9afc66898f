"""Sorts the rows of one answer into those that can be used and those that cannot."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from twopass.grouping import grouped
from twopass.models.content import Content
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.questions import Answer, Ask, Conflict
from twopass.models.verdicts import Rank, Verdict, Verdicts, members_by_target

_FEWEST_FAULTS, _SHARE_OF_FAULTS = 3, 0.1
_FEWEST_OVERLOOKED, _SHARE_OVERLOOKED = 8, 0.2

Sifted = tuple[dict[str, Verdict], list[Diagnostic]]


def sift_verdicts(rows: Iterable[tuple[str, Verdict]], asks: Sequence[Ask], known: Collection[str]) -> Sifted:
    """Return a usable verdict or a finding for every item asked about, and a finding for each row about no item."""
    rows_by_item = grouped(rows)
    usable: dict[str, Verdict] = {}
    faults = [
        diagnostic("unknown_id", [item], f"There is a row for {item!r}, which is not in the list.")
        for item in rows_by_item
        if item not in known
    ]
    for ask in asks:
        given = rows_by_item.get(ask["id"], [])
        if fault := _fault(ask, given, known):
            faults.append(fault)
        else:
            usable[ask["id"]] = given[0]
    return usable, faults


def contradicts_itself(answer: Answer, faults: Sequence[Diagnostic], asks: Sequence[Ask]) -> bool:
    """Say whether a reply gives many items two places, or a place that cannot be."""
    return _are_many(max(answer.slips, sum(each["kind"] in ("repeated_id", "unknown_id") for each in faults)), asks)


def is_careless(answer: Answer, verdicts: Verdicts, faults: Sequence[Diagnostic], asks: Sequence[Ask]) -> bool:
    """Say whether a reply has too many faults to be trusted, or stops while the list still holds likely duplicates."""
    if _are_many(max(answer.slips, len(faults)), asks):
        return True
    places = {ask["id"]: ask["place"] for ask in asks if "place" in ask and not ask.get("is_folded")}
    groups = (
        [places[i] for i in (head, *others) if i in places] for head, others in members_by_target(verdicts).items()
    )
    last = max((min(group) for group in groups if len(group) > 1), default=math.inf)
    expected_at = [places[ask["id"]] for ask in asks if "like" in ask and ask["id"] in places]
    overlooked = sum(place > last for place in expected_at)
    return overlooked >= max(_FEWEST_OVERLOOKED, _SHARE_OVERLOOKED * len(expected_at))


def broader_than_fixed(rows: Iterable[tuple[str, Verdict]], contents: Mapping[str, Content]) -> Iterator[Diagnostic]:
    """Note each new item into which the judge would put one that must survive. That merge is never made."""
    for item, verdict in rows:
        into = verdict["absorbed_into"] or ""
        if (
            item in contents
            and into in contents
            and contents[item].get("is_fixed")
            and not contents[into].get("is_fixed")
        ):
            yield broader_item(into, contents[item].get("wording_of", item))


def broader_item(item: str, settled: str) -> Diagnostic:
    return diagnostic("broader_item", [item, settled], f"{item!r} covers more than {settled!r}, which is settled.")


def sift_ranks(rows: Iterable[tuple[str, Rank]], asks: Sequence[Ask]) -> dict[str, Rank]:
    """Return the rank of each item asked about whose rows agree."""
    rows_by_item = grouped(rows)
    given = {ask["id"]: rows_by_item.get(ask["id"], []) for ask in asks}
    return {item: ranks[0] for item, ranks in given.items() if len({rank["priority"] for rank in ranks}) == 1}


def sift_conflicts(rows: Iterable[Conflict], shown: set[str]) -> list[Conflict]:
    """Drop the rows that name an item which was not shown."""
    usable = (row for row in rows if shown.issuperset([row.item, *row.rivals]))
    return [row._replace(rivals=[rival for rival in row.rivals if rival != row.item]) for row in usable]


def _are_many(faults: int, asks: Sequence[Ask]) -> bool:
    return faults >= max(_FEWEST_FAULTS, _SHARE_OF_FAULTS * len(asks))


def _fault(ask: Ask, given: list[Verdict], known: Collection[str]) -> Diagnostic | None:
    item = ask["id"]
    if not given:
        return diagnostic("missing", [item], f"{item!r} got no answer.")
    if len(given) > 1 and len({(row["decision"], row["absorbed_into"]) for row in given}) > 1:
        return diagnostic("repeated_id", [item], f"{item!r} got {len(given)} answers that disagree.")
    decision, into = given[0]["decision"], given[0]["absorbed_into"]
    if decision == "unresolved":
        return diagnostic("unsure", [item], f"The answer for {item!r} is neither keep, absorb nor remove.")
    if decision == "remove" and not ask.get("may_remove"):
        return diagnostic("forbidden_removal", [item], f"{item!r} may not be removed.")
    if decision == "absorb" and into == item:
        return diagnostic("self_link", [item], f"{item!r} was absorbed into itself.")
    if decision == "absorb" and into not in known:
        return diagnostic("unknown_id", [item], f"{item!r} was absorbed into {into!r}, which is not in the list.")
    return None
