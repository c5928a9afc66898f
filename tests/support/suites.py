"""A small labelled list on disk, and answers to it."""

import json

from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.trials import GivenDecision

ITEMS = [
    {"id": "a", "title": "Night bus", "text": "Run a bus to the café at night.", "category": "transport"},
    {"id": "b", "title": "Night bus service", "text": "Keep buses running all night.", "category": "transport"},
    {"id": "c", "title": "Harbour wall", "text": "Repair the harbour wall.", "category": "upkeep"},
    {"id": "d", "title": "Midwives", "text": "Train more midwives."},
]
LABELS = {"groups": [["a", "b"]], "narrow_into_broad": [["a", "b"]], "primary": ["b", "d"], "secondary": ["a", "c"]}


def write_list(folder, items=ITEMS, labels=LABELS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.json").write_text(json.dumps(items))
    (folder / "labels.json").write_text(json.dumps(labels))
    (folder / "context.txt").write_text("Revive the town.")
    return folder


def town(name="town", items=ITEMS, **labels):
    return Case.of(name, items, "Revive the town.", Labels(**LABELS | labels))


def rows(answer):
    """In "a>b b c! d-", a goes into b, b is kept as primary, c is kept as secondary and d is removed."""
    found = []
    for word in answer.split():
        kind = {">": "absorb", "-": "remove"}.get(word[1:2], "keep")
        priority = {"": "primary", "!": "secondary"}.get(word[1:2])
        found.append(GivenDecision(id=word[0], decision=kind, absorbed_into=word[2:] or None, priority=priority))
    return found


def write_runs(path, *answers, **fields):
    runs = [{"list": "town", "decisions": [row.model_dump() for row in rows(each)], **fields} for each in answers]
    path.write_text("".join(json.dumps(run) + "\n" for run in runs))
    return path
