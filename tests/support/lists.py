"""Long lists of invented words, whose groups are known."""

import random
from itertools import product

from twopass.evaluation.cases import Case, Labels

WORDS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", "bdklmnrst", "aeiou", "lnrst")]


def invented(groups, size=2, seed=0, words=30):
    """Each group is one bag of words in `size` wordings, which stand far apart in the list."""
    chance = random.Random(seed)
    bags = [chance.sample(WORDS, words * 4 // 3) for _ in range(groups)]
    items = [
        {"id": f"{group}-{wording}", "text": " ".join(chance.sample(bag, words))}
        for wording in range(size)
        for group, bag in enumerate(bags)
    ]
    labels = Labels(
        groups=[[f"{group}-{wording}" for wording in range(size)] for group in range(groups)],
        primary=[item["id"] for item in items if int(item["id"].partition("-")[0]) % 2],
    )
    return Case.of("invented", items, "", labels)


def groups_of(case):
    """The group of each text of an invented list."""
    return {item["text"]: item["id"].partition("-")[0] for item in case.inputs["items"]}


def homes(result):
    """The group of each survivor of an invented list. Asserts that no item left its own."""
    assert all(item.partition("-")[0] == into.partition("-")[0] for item, into in result.redirects().items())
    return sorted(int(decision.id.partition("-")[0]) for decision in result.decisions if decision.survives)
