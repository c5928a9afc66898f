"""Results made to measure, for the tests of review."""

from twopass import Decision, Result
from twopass.models.calibration import Calibration
from twopass.models.decisions import Suggestion
from twopass.models.fields import Fields
from twopass.standings import with_standings


def result_of(*groups, alike=(), texts=None):
    """Each group is a survivor and its members, the least similar first. An item's text is its ID, unless given."""
    decisions = [
        Decision(
            id=item,
            decision="absorb",
            absorbed_into=head,
            reason="subset",
            justification=f"Reason {place}.",
            similarity=round(0.9 - 0.5 / place, 3),
        )
        if place
        else Decision(id=item, decision="keep")
        for head, *members in groups
        for place, item in enumerate([head, *members])
    ]
    items = [{"id": d.id, "text": (texts or {}).get(d.id, d.id)} for d in decisions]
    return with_standings(
        Result(
            status="ok",
            decisions=decisions,
            items=items,
            survivors=[item for item, decision in zip(items, decisions, strict=True) if decision.survives],
            calibration=Calibration.of((0.35, 0.7), len(groups), len(items)),
            fields=Fields(id="id", text=["text"]),
            suggestions=[Suggestion(ids=pair, score=0.9 / n, reason="Close.") for n, pair in enumerate(alike, 1)],
        )
    )


def in_pairs(texts):
    return result_of(*(texts[start : start + 2] for start in range(0, len(texts), 2)))


def by_person(result):
    return {decision.id for decision in result.decisions if decision.source == "person"}
