"""Long lists with known groups, made from the real levers."""

import gzip
import json
import random
from pathlib import Path
from typing import Any

from twopass.evaluation.cases import Case, Labels

_GROUP_SIZES = (1, 1, 2, 3, 3)
_WORDS_DROPPED = 0.35


def real_levers(data: Path) -> list[dict[str, Any]]:
    with gzip.open(data / "levers-13k.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [{name: value for name, value in json.loads(line).items() if name != "plan"} for line in lines]


def grouped_list(data: Path, size: int) -> Case:
    """An idea joins the name of one lever to passages from three others. Each of its wordings drops other words."""
    chance, levers = random.Random(size), real_levers(data)
    items: list[dict[str, str]] = []
    groups = []
    while len(items) < size:
        named, *others = chance.sample(levers, 4)
        passages = [others[0]["consequences"], *(option for lever in others[1:] for option in lever["options"][:2])]
        words = " ".join(passages).split()
        group = [str(len(items) + number) for number in range(min(chance.choice(_GROUP_SIZES), size - len(items)))]
        for item in group:
            wording = " ".join(word for word in words if chance.random() > _WORDS_DROPPED)
            items.append({"id": item, "name": named["name"], "text": wording})
        groups.append(group)
    chance.shuffle(items)
    return Case.of(f"synthetic-{size}", items, "", Labels(groups=groups))
