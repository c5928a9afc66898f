"""A result in the order in which a person should check it."""

import math
from typing import Literal, NamedTuple

from twopass.cache import digest
from twopass.intake.items import contents_of
from twopass.models.content import text_of
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.review.queue import doubt_of


class Group(NamedTuple):
    head: str
    """A survivor, or an item of the accepted set."""
    members: list[Decision]


Order = Literal["doubt", "rank", "support"]


def groups_of(result: Result, order: Order = "doubt") -> list[Group]:
    """List the groups. By doubt, the least certain merges come first, then unresolved items, then other survivors."""
    decisions = {decision.id: decision for decision in result.decisions}
    merges = [
        Group(head, sorted(map(decisions.__getitem__, ids), key=lambda member: -doubt_of(member)))
        for head, ids in result.groups().items()
    ]
    heads = {group.head for group in merges}
    alone = [decision for decision in result.decisions if decision.survives and decision.id not in heads]
    groups = [
        *sorted(merges, key=lambda group: -doubt_of(group.members[0])),
        *(Group(d.id, []) for d in sorted(alone, key=lambda d: (d.decision == "keep", d.rank or 0))),
    ]

    def standing(group: Group) -> tuple[float, ...]:
        if not (head := decisions.get(group.head)):
            return (math.inf,)
        return -(head.support or 0) * (order == "support"), head.rank or 0

    return groups if order == "doubt" else sorted(groups, key=standing)


def fingerprint(result: Result) -> str:
    """Hash a result, to tell whether it has changed since a plan was written."""
    rulings = [(d.id, d.decision, d.absorbed_into, d.priority) for d in result.decisions]
    return digest(rulings, {item: text_of(content) for item, content in contents_of(result).items()})[:12]
