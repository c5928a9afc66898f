"""What the page's script needs to draw the items and to write a plan."""

from typing import Any

from twopass.intake.items import contents_of
from twopass.models.content import Content, heading_of
from twopass.models.result import Decision, Result
from twopass.review.apply import default_priorities
from twopass.review.groups import groups_of
from twopass.review.plan import preamble


def page_data(result: Result) -> dict[str, Any]:
    """Groups name their items by position in `items`."""
    contents, defaults = contents_of(result), default_priorities(result)
    position = {item: number for number, item in enumerate(contents)}
    decisions = {decision.id: decision for decision in result.decisions}
    groups = [[position[head], *(position[d.id] for d in members)] for head, members in groups_of(result)]
    return {
        "preamble": preamble(result),
        "items": [
            _text(content) | _ruling(decisions.get(item), defaults.get(item)) for item, content in contents.items()
        ],
        "groups": groups,
        "removed": [position[d.id] for d in result.decisions if d.decision == "remove"],
    }


def _text(content: Content) -> dict[str, Any]:
    fields = [(name, text) for name, text in content["fields"].items() if name != content.get("heading")]
    return {"id": content["id"], "heading": heading_of(content), "fields": fields}


def _ruling(decision: Decision | None, default_priority: str | None) -> dict[str, Any]:
    if decision is None:
        return {"decision": "accepted"}
    ruling = {
        "decision": decision.decision,
        "reason": decision.reason,
        "why": decision.justification,
        "byPerson": decision.source == "person",
        "similarity": decision.similarity,
        "priority": decision.priority,
        "priorityWhy": decision.priority_justification,
        "priorityByPerson": decision.priority_source == "person",
        "defaultPriority": default_priority,
    }
    return {name: value for name, value in ruling.items() if value is not None and value is not False}
