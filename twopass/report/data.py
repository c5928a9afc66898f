"""What the page's script needs to draw the items and to write a plan."""

from collections.abc import Callable, Iterable
from typing import Any

from twopass.cache import digest
from twopass.intake.amounts import amounts_in
from twopass.intake.items import contents_of
from twopass.models.content import Content, heading_of
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.result.reasons import with_titles
from twopass.review.apply import default_priorities
from twopass.review.groups import fingerprint, groups_of
from twopass.review.plan import NEW_ONLY, ON_THE_PAST, preamble, stamp_of
from twopass.review.queue import Query, queue_of

_REASONS = ("why", "rankWhy", "priorityWhy")
_NO_TEXT = {"heading": "", "fields": (), **dict.fromkeys(_REASONS, "")}


def page_data(result: Result, *, new_only: bool = False) -> dict[str, Any]:
    """Build the page's data, in which groups and the queue name their items by position in `items`.

    With `new_only` it holds no more than the page shows, since the file may be passed on.
    """
    items, queue = _items(result), queue_of(result)
    groups = {head: [member.id for member in members] for head, members in groups_of(result)}
    groups |= {item: [] for item in result.accepted if item not in groups}  # only a suggestion names these
    removed = [decision.id for decision in result.decisions if decision.decision == "remove"]
    if new_only:
        items = _without_reviewed(items, groups, queue)
    else:  # these may quote items that the other page does not hold
        for decision in (decision for decision in result.decisions if decision.survives):
            described = {"name": decision.group_name, "summary": decision.summary, "theme": decision.theme}
            items[decision.id] |= {key: text for key, text in described.items() if text}
    position = {item: number for number, item in enumerate(items)}

    def positions(ids: Iterable[str]) -> list[int]:
        return [position[item] for item in ids if item in position]

    titled = titles_in(items.values())
    for data in items.values():
        data |= {key: titled(data[key]) for key in _REASONS if key in data}
    reasons = {frozenset(each.ids): titled(each.reason) for each in result.suggestions}
    # Once they are applied, edits that moved nothing must not come back from the browser's storage.
    state = digest([d.is_reviewed for d in result.decisions], result.suggestions, result.corrections)[:12]
    state += f":{NEW_ONLY}" * new_only  # stored edits name positions, which differ between the two
    return {
        "fingerprint": (mark := fingerprint(result)),
        "reviewState": state,
        "planName": f"plan-{digest(mark, state)[:6]}",
        "onThePast": ON_THE_PAST,
        "preamble": preamble(result) + f" {NEW_ONLY}" * new_only,
        "isNewOnly": new_only,
        "items": list(items.values()),
        "groups": [positions([head, *members]) for head, members in groups.items()],
        "removed": positions(removed),
        "removedLeftOut": sum(item not in items for item in removed),
        "queue": [
            {"kind": kind, "pair": positions((kept, other)), "why": reasons.get(frozenset((kept, other)))}
            for kind, kept, other, _ in queue
        ],
    }


def titles_in(items: Iterable[dict[str, Any]]) -> Callable[[str], str]:
    """Return a function that names items in a reason by their titles, where the page holds those."""
    return with_titles({each["id"]: each["heading"] or " ".join(dict(each["fields"]).values()) for each in items})


def _items(result: Result) -> dict[str, dict[str, Any]]:
    contents, defaults = contents_of(result), default_priorities(result)
    decisions = {decision.id: decision for decision in result.decisions}
    items = {item: _text(each) | _ruling(decisions.get(item), defaults.get(item)) for item, each in contents.items()}
    if field := result.fields.weight:
        for item, weight in zip(decisions, amounts_in(result.items, field), strict=True):
            items[item]["weight"] = weight
    for item, other in ((d.id, other) for d in result.decisions for other in d.also_supports if other in items):
        items[other]["lent"] = items[other].get("lent", 0) + items[item].get("weight", 1)
    return items


def _without_reviewed(
    items: dict[str, dict[str, Any]], groups: dict[str, list[str]], queue: list[Query]
) -> dict[str, dict[str, Any]]:
    """Keep the new items, the survivors that they went into, and the pairs in the queue.

    Any other survivor stays with no text, so that a new item can be merged into it by its ID. Any other member is
    only counted, in its survivor's `leftOut` and `weight`.
    """
    shown = {item for item, data in items.items() if not data.get("isReviewed")}
    shown |= {item for query in queue for item in (query.kept, query.other)}
    shown |= {head for head, members in groups.items() if not shown.isdisjoint(members)}
    kept = {item: data for item, data in items.items() if item in shown or item in groups}
    for head, members in groups.items():
        if head not in shown:
            kept[head] = items[head] | _NO_TEXT
        if left_out := [member for member in members if member not in kept]:
            weight = sum(items[item].get("weight", 1) for item in (head, *left_out))
            kept[head] = kept[head] | {"leftOut": len(left_out), "weight": weight}
    return kept


def _text(content: Content) -> dict[str, Any]:
    fields = [(name, text) for name, text in content["fields"].items() if name != content.get("heading")]
    return {"id": content["id"], "stamp": stamp_of(content), "heading": heading_of(content), "fields": fields}


def _ruling(decision: Decision | None, default_priority: str | None) -> dict[str, Any]:
    if decision is None:
        return {"decision": "accepted", "isReviewed": True}
    ruling = {
        "decision": decision.decision,
        "reason": decision.reason,
        "why": decision.justification,
        "byPerson": "person" in (decision.source, decision.priority_source),
        "isReviewed": decision.is_reviewed,
        "rank": decision.rank,
        "rankWhy": decision.rank_justification,
        "similarity": decision.similarity,
        "priority": decision.priority,
        "priorityWhy": decision.priority_justification,
        "defaultPriority": default_priority,
    }
    return {name: value for name, value in ruling.items() if value is not None and value is not False}
