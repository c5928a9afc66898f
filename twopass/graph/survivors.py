"""The survivors once pass 1 is closed, and what a judge is told of them when it ranks them."""

from typing import Any

from twopass.graph.state import State
from twopass.intake.amounts import cell_of
from twopass.intake.intake import Intake, records_in
from twopass.intake.values import comparable, text_in
from twopass.models.content import Content
from twopass.models.fields import Role
from twopass.models.verdicts import Priority, survives
from twopass.standings import supports_of

_FACTS: tuple[Role, ...] = ("quantity", "weight", "flag", "status", "label", "date")
"""A criterion may turn on these. Names, addresses and keys stay at home."""
_FACT_CHARS = 60


def stand_in(item: str, intake: Intake) -> str:
    """A copy that the survivor rule chose has no content. It is ranked as the item that it was folded into."""
    return (intake["folded"][item]["absorbed_into"] if item in intake["folded"] else None) or item


def stand_ins(state: State) -> dict[str, str]:
    intake, outcome = state["intake"], state["outcome"]
    return {item: stand_in(item, intake) for item in intake["ids"] if survives(outcome[item])}


def priorities_in(state: State) -> dict[str, Priority]:
    """Of the accepted items that have one, and of the survivors so far."""
    ranked = {item: rank["priority"] for item, rank in state["ranks"].items()}
    return state["intake"].get("accepted_priorities", {}) | ranked


def categories_in(state: State) -> dict[str, str]:
    """Of each survivor that has one."""
    if not (field := state["intake"]["fields"].get("category")):
        return {}
    records = _records(state["intake"])
    return {own: name for item, own in stand_ins(state).items() if (name := comparable(cell_of(records[item], field)))}


def as_ranked(state: State) -> list[Content]:
    """The contents with each survivor's support, and with its priority for pass 2, or its facts for an order."""
    intake, outcome, fields = state["intake"], state["outcome"], state["intake"]["fields"]
    is_ordering = state["phase"] == "order"
    records = _records(intake) if is_ordering or fields.get("weight") else dict.fromkeys(intake["ids"])
    homes = [item if survives(outcome[item]) else outcome[item]["absorbed_into"] for item in records]
    supports = supports_of(homes, list(records.values()), fields.get("weight"))
    contents = {content["id"]: content for content in intake["contents"]}
    names = [name for name, role in fields.get("left_out", {}).items() if role in _FACTS]
    for item, own in stand_ins(state).items():
        contents[own] = contents[own] | {"support": supports[item]}
        if is_ordering:
            contents[own]["facts"] = _facts(records[item], [name for name in names if name != fields.get("weight")])
    for item, priority in {} if is_ordering else priorities_in(state).items():
        contents[item] = contents[item] | {"priority": priority}
    return list(contents.values())


def _records(intake: Intake) -> dict[str, Any]:
    return dict(zip(intake["ids"], records_in(intake), strict=True))


def _facts(record: Any, names: list[str]) -> dict[str, str]:
    cells = {name: cell_of(record, name) for name in names}
    texts = {name: str(c) if isinstance(c, bool) else text_in(c, with_numbers=True) for name, c in cells.items()}
    return {name: text[:_FACT_CHARS] for name, text in texts.items() if text}
