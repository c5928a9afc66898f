"""What the page's script needs to draw the items and to write a plan."""

from typing import Any

from twopass.cache import digest
from twopass.intake.amounts import amounts_in
from twopass.intake.items import contents_of
from twopass.models.content import Content, heading_of
from twopass.models.result import Decision, Result
from twopass.review.apply import default_priorities
from twopass.review.groups import fingerprint, groups_of
from twopass.review.plan import preamble
from twopass.review.queue import queue_of


def page_data(result: Result) -> dict[str, Any]:
    """Groups and the queue name their items by position in `items`."""
    contents, defaults = contents_of(result), default_priorities(result)
    position = {item: number for number, item in enumerate(contents)}
    decisions = {decision.id: decision for decision in result.decisions}
    items = [_text(content) | _ruling(decisions.get(item), defaults.get(item)) for item, content in contents.items()]
    for number, weight in enumerate(amounts_in(result.items, field) if (field := result.fields.weight) else ()):
        items[number]["weight"] = weight
    groups = {head: [head, *(member.id for member in members)] for head, members in groups_of(result)}
    groups |= {item: [item] for item in result.accepted if item not in groups}  # only a suggestion names these
    reasons = {frozenset(each.ids): each.reason for each in result.suggestions}
    return {
        "fingerprint": fingerprint(result),
        # Once they are applied, edits that moved nothing must not come back from the browser's storage.
        "reviewState": digest([d.is_reviewed for d in result.decisions], result.suggestions, result.corrections)[:12],
        "preamble": preamble(result),
        "items": items,
        "groups": [[position[item] for item in group] for group in groups.values()],
        "removed": [position[d.id] for d in result.decisions if d.decision == "remove"],
        "queue": [
            {"kind": kind, "pair": [position[kept], position[other]], "why": reasons.get(frozenset((kept, other)))}
            for kind, kept, other, _ in queue_of(result)
        ],
    }


def _text(content: Content) -> dict[str, Any]:
    fields = [(name, text) for name, text in content["fields"].items() if name != content.get("heading")]
    return {"id": content["id"], "heading": heading_of(content), "fields": fields}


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
