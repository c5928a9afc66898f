"""Long lists, made from the real data."""

import gzip
import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.metrics import pooled
from twopass.evaluation.scoring import Tally, count
from twopass.evaluation.suites import load_cases
from twopass.evaluation.trials import GivenDecision
from twopass.models.content import Content, text_of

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


def one_line_cases(data: Path) -> list[Case]:
    return load_cases([data / "people" / name for name in ("uses-whole", "reviews", "arguments")])


def one_liners(data: Path, size: int) -> list[str]:
    """The distinct short items that people wrote, filled up with halves of two joined together."""
    chance = random.Random(size)
    texts = dict.fromkeys(text_of(each) for case in one_line_cases(data) for each in case.contents)
    words = [text.split() for text in texts]
    while len(texts) < size:
        one, other = chance.sample(words, 2)
        texts[" ".join(one[: (len(one) + 1) // 2] + other[len(other) // 2 :])] = None
    return chance.sample(list(texts), size)


def counts_within(cases: list[Case], group_of: Callable[[Content], int]) -> Tally:
    """Scores the groups of one long list on each labelled list that is part of it."""
    return pooled(count(case, list(_rows(case, group_of))) for case in cases)


def _rows(case: Case, group_of: Callable[[Content], int]) -> Iterator[GivenDecision]:
    firsts: dict[int, str] = {}
    for content in case.contents:
        item, first = content["id"], firsts.setdefault(group_of(content), content["id"])
        yield (
            GivenDecision(id=item, decision="keep")
            if item == first
            else GivenDecision(id=item, decision="absorb", absorbed_into=first)
        )
