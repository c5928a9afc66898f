"""A reviewed result as labels for `twopass eval`."""

from itertools import combinations
from typing import Any

from twopass.result import Result

_NOTE = (
    "Only what set_by_person lists was decided by a person. Every other label is the judge's answer, which a person "
    "may or may not have looked at; scoring the same judge on it flatters that judge."
)


def labels_of(result: Result, *, person_only: bool = False) -> dict[str, Any]:
    """Return the content of `labels.json`. With `person_only`, merges and priorities merely left are not scored."""
    trusted = [d for d in result.decisions if d.source == "person" or not person_only]
    ranked = [d for d in result.decisions if d.priority_source == "person" or not person_only]
    trusted_ids = {decision.id for decision in trusted}
    groups, either_way = [], []
    for head, members in result.groups().items():
        own = [] if head in result.accepted else [head]  # the accepted set is not part of the list
        group = [*own, *(item for item in members if item in trusted_ids)]
        groups += [group] if len(group) > 1 else []
        if left := set(members) - trusted_ids:
            either_way += [list(pair) for pair in combinations([*own, *members], 2) if left.intersection(pair)]
    return {
        "source": _source(result),
        "ids": [decision.id for decision in result.decisions],
        "preset": result.preset,
        "id_field": result.fields.id,
        "text_fields": result.fields.text,
        "groups": groups,
        "either_way": either_way,
        "narrow_into_broad": [[d.id, d.absorbed_into] for d in trusted if d.reason == "subset" and not d.into_accepted],
        "primary": [d.id for d in ranked if d.priority == "primary"],
        "secondary": [d.id for d in ranked if d.priority == "secondary"],
        "irrelevant": [d.id for d in trusted if d.reason == "irrelevant"],
    }


def _source(result: Result) -> dict[str, Any]:
    return {
        "note": _NOTE,
        "judge": result.judge,
        "set_by_person": {
            "decisions": [d.id for d in result.decisions if d.source == "person"],
            "priorities": [d.id for d in result.decisions if d.priority_source == "person"],
            "keep_apart": [list(pair) for pair in result.corrections.keep_apart],
        },
        "unresolved": [d.id for d in result.decisions if d.decision == "unresolved"],
    }
