"""A result in the order in which a person should check it."""

from typing import NamedTuple

from twopass.cache import digest
from twopass.intake.items import contents_of
from twopass.models.content import text_of
from twopass.models.result import Decision, Result


class Group(NamedTuple):
    head: str
    """A survivor, or an item of the accepted set."""
    members: list[Decision]


def groups_of(result: Result) -> list[Group]:
    """The merges, least certain first; then the unresolved items; then the other survivors, primary first."""
    decisions = {decision.id: decision for decision in result.decisions}
    merges = [
        Group(head, sorted(map(decisions.__getitem__, ids), key=_certainty)) for head, ids in result.groups().items()
    ]
    heads = {group.head for group in merges}
    alone = [decision for decision in result.decisions if decision.survives and decision.id not in heads]
    return [
        *sorted(merges, key=lambda group: _certainty(group.members[0])),
        *(Group(d.id, []) for d in sorted(alone, key=lambda d: (d.decision == "keep", d.priority != "primary"))),
    ]


def fingerprint(result: Result) -> str:
    """Ties a plan to its result. Against another, every difference would pass for a person's edit."""
    rulings = [(d.id, d.decision, d.absorbed_into, d.priority) for d in result.decisions]
    return digest(rulings, {item: text_of(content) for item, content in contents_of(result).items()})[:12]


def _certainty(decision: Decision) -> float:
    return 2 if decision.similarity is None else decision.similarity  # a person's merge has no score, and no doubt
