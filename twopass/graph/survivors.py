"""The survivors once pass 1 is closed, and what a judge is told of them when it ranks them."""

from typing import Any

from twopass.graph.state import State, phase_of
from twopass.intake.amounts import cell_of
from twopass.intake.fields import fact_fields
from twopass.intake.intake import Intake, records_in
from twopass.intake.values import comparable, text_in
from twopass.models.content import Content
from twopass.models.fields import Fields, Role
from twopass.models.verdicts import Priority, Rank, survives
from twopass.standings import supports_of

_FACTS: tuple[Role, ...] = ("quantity", "weight", "flag", "status", "label", "date")
"""A criterion may turn on these. Names, addresses and keys stay at home."""
_FACT_CHARS = 60


def accepted_wordings(intake: Intake) -> dict[str, str]:
    """Map each other wording of an accepted item to that item."""
    return {content["id"]: content["wording_of"] for content in intake["contents"] if "wording_of" in content}


def stand_in(item: str, intake: Intake) -> str:
    """Return the ID under which an item is judged: its own, or for an exact copy, that of its original."""
    return (intake["folded"][item]["absorbed_into"] if item in intake["folded"] else None) or item


def stand_ins(state: State) -> dict[str, str]:
    """Map each survivor to the ID under which it is judged."""
    intake, outcome = state["intake"], state["outcome"]
    return {item: stand_in(item, intake) for item in intake["ids"] if survives(outcome[item])}


def ranks_in(state: State) -> dict[str, Rank]:
    """Gather the priorities so far: the judge's, and over them those of a rule or a person."""
    intake, survivors = state["intake"], stand_ins(state)
    judged, ranks = set(survivors.values()), dict[str, Rank]()
    for attempt in state["attempts"]:
        ranks |= {item: rank for item, rank in attempt.get("ranks", {}).items() if item in judged}
    if len(intake["contents"]) == 1:
        ranks |= dict.fromkeys(judged, Rank(priority="primary", justification="The only item.", source="rule"))
    # A ruling on a survivor comes last, and so beats one on its copy.
    for item, priority in sorted(intake["priorities"].items(), key=lambda ruling: ruling[0] in survivors):
        if (own := stand_in(item, intake)) in judged:
            ranks[own] = Rank(priority=priority, justification="Set by a correction.", source="person")
    return ranks


def priorities_in(state: State) -> dict[str, Priority]:
    """Gather the priority of each accepted item and each survivor that has one."""
    ranked = {item: rank["priority"] for item, rank in ranks_in(state).items()}
    return state["intake"].get("accepted_priorities", {}) | ranked


def categories_in(state: State) -> dict[str, str]:
    """Gather the category of each survivor that has one."""
    if not (field := state["intake"]["fields"].get("category")):
        return {}
    records = _records(state["intake"])
    return {own: name for item, own in stand_ins(state).items() if (name := comparable(cell_of(records[item], field)))}


def as_ranked(state: State) -> list[Content]:
    """Return the contents with each survivor's support, and with its priority for pass 2 or facts for an order."""
    intake, outcome, fields = state["intake"], state["outcome"], state["intake"]["fields"]
    is_ordering = phase_of(state) == "order"
    records = _records(intake) if is_ordering or fields.get("weight") else dict.fromkeys(intake["ids"])
    homes = [item if survives(outcome[item]) else outcome[item]["absorbed_into"] for item in records]
    supports = supports_of(homes, list(records.values()), fields.get("weight"))
    contents = {content["id"]: content for content in intake["contents"]}
    names = fact_fields(Fields(**fields), list(records.values())) if is_ordering else []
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
