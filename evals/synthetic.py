"""Long lists, made from the real data."""

import gzip
import json
import random
from pathlib import Path
from typing import Any

from twopass.evaluation.cases import Case
from twopass.evaluation.suites import load_cases
from twopass.models.content import text_of


def real_levers(data: Path) -> list[dict[str, Any]]:
    with gzip.open(data / "levers-13k.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [{name: value for name, value in json.loads(line).items() if name != "plan"} for line in lines]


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
