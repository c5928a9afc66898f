"""Takes the verdicts on a batch into the pool. What was settled stays so, unless its own text was changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from twopass.models.decisions import Decision
from twopass.models.links import ends_of
from twopass.pool.arrivals import Arrival
from twopass.pool.entries import Entries, Entry
from twopass.pool.heirs import hand_over_groups
from twopass.pool.recall import holders

_PRIORITY = {"priority", "priority_justification", "priority_source"}


class Settlement(NamedTuple):
    entries: Entries
    moved: set[str]
    """The changed items that left their groups."""
    waiting: set[str]
    """The changed items that got no verdict, and so keep their old text and place."""
    heirs: dict[str, str]
    """For each survivor whose text changed, the item that now heads its group. That is itself, if it stayed."""


def known_wordings(arrivals: Iterable[Arrival], entries: Entries) -> dict[str, Decision]:
    """Absorb each arrival that is an exact copy of an entry, and return those decisions by the arrivals' names."""
    holder = holders(entries)
    return {each.name: _as_copy(each.name, holder[each.wording]) for each in arrivals if each.wording in holder}


def settle(
    before: Entries,
    arrivals: Sequence[Arrival],
    verdicts: Mapping[str, Decision],
    vectors: Mapping[str, bytes],
    outgrown: Collection[tuple[str, str]],
    batch: int,
) -> Settlement:
    """Return the entries after a batch's verdicts.

    `verdicts` and `vectors` go by the arrivals' names. `outgrown` pairs a name with a group that it is broader than.
    """
    changed = {each.name: each.id for each in arrivals if each.kind == "changed"}
    waiting = {name for name in changed if verdicts[name].decision == "unresolved"}
    staying = {
        name: group
        for name, item in changed.items()
        if verdicts[name].absorbed_into == (group := before[item].group) or (item == group and (name, item) in outgrown)
    }
    moved = {name: item for name, item in changed.items() if name not in staying and name not in waiting}

    decisions = {item: entry.decision for item, entry in before.items()}
    for item in (changed[name] for name in staying):  # nobody has seen its new text
        decisions[item] = decisions[item].model_copy(update={"approved": False})
    for each in arrivals:
        if each.kind == "unranked":
            decisions[each.id] = decisions[each.id].model_copy(update=verdicts[each.id].model_dump(include=_PRIORITY))
        elif each.kind in ("new", "undecided") or each.name in moved:
            decisions[each.name] = _redirected(verdicts[each.name], staying, waiting)
    decisions, heirs = hand_over_groups(set(moved.values()), _follow_links(decisions))
    heirs = {former: moved.get(heir, heir) for former, heir in heirs.items()}
    heirs |= {group: group for name, group in staying.items() if changed[name] == group}
    by_id = {moved.get(name, name): _renamed(decision, moved) for name, decision in decisions.items()}

    entries = {item: entry._replace(decision=by_id[item]) for item, entry in before.items()}
    for each in (each for each in arrivals if each.name not in waiting):
        vector = vectors.get(each.name) or before[each.id].vector
        scope = each.content.get("scope", "")
        entries[each.id] = Entry(each.record, each.wording, scope, vector, by_id[each.id], batch)
    return Settlement(entries, set(moved.values()), {changed[name] for name in waiting}, heirs)


def _renamed(decision: Decision, ids: Mapping[str, str]) -> Decision:
    changes = {field: ids[name] for field in ("id", "absorbed_into") if (name := getattr(decision, field)) in ids}
    return decision.model_copy(update=changes) if changes else decision


def _as_copy(name: str, of: Entry) -> Decision:
    return Decision(
        id=name,
        decision="absorb",
        absorbed_into=of.group,
        reason=of.decision.reason if of.decision.absorbed_into else "duplicate",
        justification=f"The compared text is an exact copy of {of.decision.id!r}.",
        source="rule",
        similarity=of.decision.similarity if of.decision.absorbed_into else 1,
    )


def _redirected(verdict: Decision, staying: Mapping[str, str], waiting: Collection[str]) -> Decision:
    """Prepare a verdict for storing. An item that went into a changed one goes into the group where that stays."""
    if verdict.absorbed_into in waiting:
        return Decision(id=verdict.id, decision="unresolved", justification="Unresolved, so kept.", source="rule")
    into = staying.get(verdict.absorbed_into or "", verdict.absorbed_into)
    if verdict.priority_source == "rule":  # it was the only item, and will not stay so
        verdict = verdict.model_copy(update={"priority_source": "heuristic"})
    return verdict.model_copy(update={"absorbed_into": into, "rank": None, "support": None, "into_accepted": False})


def _follow_links(decisions: Mapping[str, Decision]) -> dict[str, Decision]:
    """Point each absorbed item at the end of its links. If that item was removed, remove this one too."""
    ends = ends_of({item: decision.absorbed_into for item, decision in decisions.items() if decision.absorbed_into})

    def followed(decision: Decision, head: Decision) -> Decision:
        if head.survives:
            return decision.model_copy(update={"absorbed_into": head.id})
        why = f"Repeats {head.id!r}, which was removed. {decision.justification}"
        return Decision(id=decision.id, decision="remove", reason=head.reason, justification=why, source="rule")

    return {**decisions, **{item: followed(decisions[item], decisions[end]) for item, end in ends.items()}}
