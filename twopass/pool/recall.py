"""Finds the part of a pool that a batch is judged against, so that a small add to a large pool stays cheap."""

from collections.abc import Collection, Sequence

import numpy as np

from twopass.evidence.index import nearest
from twopass.evidence.resemblance import NEIGHBOURHOOD
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped
from twopass.intake.accepted import Accepted, KnownGroup
from twopass.intake.items import content_of
from twopass.models.content import Content
from twopass.models.fields import Fields
from twopass.models.reach import are_near, spanned_by
from twopass.pool.entries import Entries, Entry


def holders(entries: Entries) -> dict[str, Entry]:
    """Map each wording to the first entry that has it. A removed entry counts only if no other has it."""
    living_first = sorted(entries.values(), key=lambda entry: entry.decision.home is None)
    return {entry.wording: entry for entry in reversed(living_first)}


def recall(entries: Entries, vectors: Vectors, scopes: Sequence[str], also: Collection[str] = ()) -> Entries:
    """Return each vector's nearest wordings in its scope, the entries named in `also`, and the survivors of all."""
    wordings = [entry.decision.id for entry in holders(entries).values()]
    wanted = set(also)
    held = grouped((entries[item].scope, item) for item in wordings)
    for scope, rows in grouped((scope, row) for row, scope in enumerate(scopes) if scope in held).items():
        found = nearest(vectors[rows], vectors_of(entries, held[scope]), NEIGHBOURHOOD)
        wanted.update(held[scope][row] for row in np.unique(found[found >= 0]))
    wanted.update([entries[item].group for item in wanted])
    return {item: entry for item, entry in entries.items() if item in wanted}


def in_reach(entries: Entries, contents: Sequence[Content], fields: Fields) -> list[str]:
    """List the whole groups that these may be near. The closest texts may lie far off, and any member can bar one."""
    reaches = grouped((each.get("scope", ""), each["reach"]) for each in contents if "reach" in each)
    spans = {scope: spanned_by(own) for scope, own in reaches.items()}
    groups = {
        entry.group
        for item, entry in entries.items()
        if entry.scope in spans
        and are_near([spans[entry.scope], content_of(item, entry.record, fields).get("reach", {})])
    }
    return [item for item, entry in entries.items() if entry.group in groups]


def around(entries: Entries, items: Sequence[str]) -> Entries:
    """Return these entries with their neighbourhoods, against which resemblance is measured."""
    return recall(entries, vectors_of(entries, items), [entries[item].scope for item in items], items)


def as_accepted(entries: Entries, fields: Fields) -> Accepted:
    members = grouped((entry.decision.absorbed_into, entry) for entry in entries.values())
    accepted = Accepted(is_pool=True)
    for head in members.get(None, ()):
        accepted.add(_group_of(head, members.get(head.group, [])), fields)
    return accepted


def vectors_of(entries: Entries, items: Sequence[str]) -> Vectors:
    return np.frombuffer(b"".join(entries[item].vector for item in items), np.float32).reshape(len(items), -1)


def _group_of(head: Entry, members: Sequence[Entry]) -> KnownGroup:
    return KnownGroup(
        id=head.group,
        item=head.record,
        priority=head.decision.priority,
        wordings=[member.record for member in members],
        merged_by_person=[place for place, member in enumerate(members) if member.decision.source == "person"],
    )
