"""Finds the part of a pool that a batch is judged against, so that a small add to a large pool stays cheap."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from twopass.evidence.documents import whole_text
from twopass.evidence.index import nearest
from twopass.evidence.resemblance import NEIGHBOURHOOD
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped
from twopass.intake.accepted import Accepted, KnownGroup
from twopass.intake.items import content_of
from twopass.models.fields import Fields
from twopass.pool.entries import Entries, Entry
from twopass.pool.settling import holders


class Recalled(NamedTuple):
    accepted: Accepted
    vectors: dict[str, Vectors]
    """By text."""


def recall(
    entries: Entries, fields: Fields, vectors: Vectors, scopes: Sequence[str], also: Collection[str]
) -> Recalled:
    """Load each vector's nearest wordings in its scope, the entries named in `also`, and the survivors of all these."""
    wordings = [entry.decision.id for entry in holders(entries).values()]
    wanted = set(also)
    held = grouped((entries[item].scope, item) for item in wordings)
    for scope, rows in grouped((scope, row) for row, scope in enumerate(scopes) if scope in held).items():
        found = nearest(vectors[rows], _vectors(entries, held[scope]), NEIGHBOURHOOD)
        wanted.update(held[scope][row] for row in np.unique(found[found >= 0]))
    wanted.update([entries[item].group for item in wanted])

    near = {item: entry for item, entry in entries.items() if item in wanted}
    members = grouped((entry.decision.absorbed_into, entry) for entry in near.values())
    accepted = Accepted(is_pool=True)
    for head in members.get(None, ()):
        accepted.add(_group_of(head, members.get(head.group, [])), fields)
    known = {
        whole_text(content_of(item, entry.record, fields)): np.frombuffer(entry.vector, np.float32)
        for item, entry in near.items()
    }
    return Recalled(accepted, known)


def _group_of(head: Entry, members: Sequence[Entry]) -> KnownGroup:
    return KnownGroup(
        id=head.group,
        item=head.record,
        priority=head.decision.priority,
        wordings=[member.record for member in members],
        merged_by_person=[place for place, member in enumerate(members) if member.decision.source == "person"],
    )


def _vectors(entries: Entries, items: Sequence[str]) -> Vectors:
    return np.frombuffer(b"".join(entries[item].vector for item in items), np.float32).reshape(len(items), -1)
