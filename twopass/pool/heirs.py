"""What becomes of a group whose survivor leaves, or is edited. Its members were confirmed against the old text only."""

from collections.abc import Mapping, Set

from twopass.checks.suggestions import rounded_down
from twopass.evidence.matcher import Matcher
from twopass.grouping import grouped
from twopass.models.decisions import Decision, Suggestion
from twopass.pool.encoding import LocalModels
from twopass.pool.entries import Entries, Held
from twopass.pool.recall import around

_PRIORITY = {"priority", "priority_source"}
_SPLIT = {"parts", "also_supports"}
"""These are about an item's own text, so they hold whatever becomes of its group."""


def without(held: Held, leavers: Set[str], models: LocalModels) -> Held:
    """Take these entries out of the pool, and pass their groups on."""
    decisions, heirs = hand_over_groups(leavers, {item: entry.decision for item, entry in held.entries.items()})
    entries = {item: held.entries[item]._replace(decision=decision) for item, decision in decisions.items()}
    waiting = {item: record for item, record in held.waiting.items() if item not in leavers}
    return regrouped(held._replace(entries=entries, waiting=waiting), leavers, heirs, models)


def hand_over_groups(
    leavers: Set[str], decisions: Mapping[str, Decision]
) -> tuple[dict[str, Decision], dict[str, str]]:
    """Drop the leavers, and name an heir for each that had members. `regrouped` must then confirm those."""
    left, heirs = {item: decision for item, decision in decisions.items() if item not in leavers}, {}
    orphans = grouped((d.absorbed_into, d) for d in left.values() if d.absorbed_into and d.absorbed_into in leavers)
    for former, members in orphans.items():
        heir = heirs[former] = min(members, key=lambda d: (d.source == "person", d.reason != "duplicate")).id
        left |= {member.id: member.model_copy(update={"absorbed_into": heir}) for member in members}
        inherited = decisions[former].model_dump(include={*_PRIORITY, "group_name", "theme"})
        inherited |= decisions[heir].model_dump(include=_SPLIT)
        why = "Took over its group, whose survivor left it."
        left[heir] = Decision(
            id=heir, decision=decisions[former].decision, justification=why, source="rule", **inherited
        )
        left[heir].priority_justification = left[heir].priority and "That of its group."
    alike = {former: heir for former, heir in heirs.items() if decisions[heir].reason != "subset"}
    for item, decision in left.items():
        if not leavers.isdisjoint(decision.also_supports):
            others = [alike.get(other, other) for other in decision.also_supports if other in left or other in alike]
            left[item] = decision.model_copy(update={"also_supports": others})
    return left, heirs


def regrouped(held: Held, leavers: Set[str], heirs: Mapping[str, str], models: LocalModels) -> Held:
    """Drop the rulings and suggestions about the leavers, and confirm each heir's members or set them free."""
    rulings = held.header.corrections
    merges = [(item, heirs.get(into, into)) for item, into in rulings.must_merge if item not in leavers]
    passed_on = [
        (item, into) for item, into in merges if item != into and (into in heirs.values() or into not in leavers)
    ]
    rulings = rulings.without(leavers).model_copy(update={"must_merge": passed_on, "texts": {}})
    header, entries = held.header.model_copy(update={"corrections": rulings}), dict(held.entries)
    suggestions = [each for each in held.suggestions if leavers.isdisjoint(each.ids)]

    heads = set(heirs.values())
    groups = grouped((e.group, item) for item, e in entries.items() if e.group in heads and item != e.group)
    if groups:
        matcher = models.matcher_of(around(entries, [*groups, *(m for own in groups.values() for m in own)]), header)
        for head, members in groups.items():
            decisions = _confirmed(head, members, entries, dict(passed_on), matcher)
            for decision in decisions:
                kept = (entry := entries[decision.id]).decision.model_dump(include=_SPLIT)
                entries[decision.id] = entry._replace(decision=decision.model_copy(update=kept))
            freed = [(head, decision.id) for decision in decisions if decision.survives]
            suggestions += [
                Suggestion(
                    ids=pair, score=rounded_down(score), reason="They were in one group until its survivor changed."
                )
                for pair, score in matcher.scores(freed).items()
            ]
    return held._replace(header=header, entries=entries, suggestions=suggestions)


def _confirmed(
    head: str, members: list[str], entries: Entries, merges: Mapping[str, str], matcher: Matcher
) -> list[Decision]:
    """Decide on each member again. The first that is refused stands alone, and the others are offered to it in turn."""
    ruled = {entries[item].wording: item for item in members if entries[item].decision.source == "person"}
    waiting = [item for item in members if entries[item].wording not in ruled]
    decisions: dict[str, Decision] = {}
    home = head
    while waiting:
        pairs = [pair for pair in matcher.allowed([(home, item) for item in waiting]) if matcher.covers(*pair)]
        scores = matcher.scores(pairs)
        for item, verdict in matcher.absorptions(pairs, "evidence").items():
            decisions[item] = Decision(id=item, **verdict, similarity=rounded_down(scores[home, item]))
        if waiting := [item for item in waiting if item not in decisions]:
            home = waiting.pop(0)
            decisions[home] = _alone(home, entries[head].decision)
    for item in (item for item in members if item not in decisions):  # a person's merges, and exact copies of those
        into = decisions.get(merges.get(ruled[entries[item].wording], head))
        decisions[item] = entries[item].decision.model_copy(update={"absorbed_into": into.home if into else head})
    return list(decisions.values())


def _alone(item: str, head: Decision) -> Decision:
    why = f"Its group passed to {head.id!r}, which the reader did not find to cover it."
    priority = {"priority": "secondary", "priority_source": "heuristic"} if head.priority else {}
    return Decision(id=item, decision="keep", justification=why, source="evidence", **priority)
