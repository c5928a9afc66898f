"""Tells what a person decided from what only came along. A plan shows just where everything ended up."""

from collections import Counter
from collections.abc import Iterator, Mapping

from twopass.result import Result
from twopass.review.parse import Edits, Ruling


def touched_in(plan: Edits, result: Result) -> set[str]:
    changed = {d.id for d in result.decisions if plan.rulings[d.id][:2] != (d.decision, d.absorbed_into)}
    carried = {item for group in result.groups().items() for item in _carried(*group, plan.rulings)}
    return (changed - carried) | plan.merged


def _carried(head: str, members: list[str], rulings: Mapping[str, Ruling]) -> Iterator[str]:
    """Yield the members that only followed their survivor, or stayed together under one of their own when it went."""
    if head in rulings and rulings[head].decision in ("absorb", "remove"):
        mates = set(members)
        heirs = Counter(into for item in members if (into := rulings[item].into) in mates)
        heir = next(iter(heirs.most_common(1)), [None])[0] if rulings[head].into not in mates else None
        yield from (item for item in members if (into := rulings[item].into) and into in (rulings[head].into, heir))
