"""How much of each source each reader trains on."""

import gzip
import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.examples import Example, from_block, from_case, from_pairs
from training.splits import cases_of, split_of
from training.written import blocks
from twopass.effort import Models
from twopass.evaluation.cases import Case, Labels
from twopass.evaluation.suites import load_cases
from twopass.evidence.documents import documents_of
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.neural.catalogue import ENGLISH_READER, MULTILINGUAL_READER, HubModel
from twopass.models.settings import Settings

_ALL = 1_000_000


class Mixture(NamedTuple):
    """The most pairs that each source gives."""

    base: HubModel
    adapted_layers: int
    passes: int
    """Each draws its pairs anew."""
    english: int
    """From the written text in English."""
    other_languages: int
    suites: dict[str, int]
    unlabelled_levers: int
    public: dict[str, int]
    """By a pattern of the files' names, for each file."""


MIXTURES = {
    "english": Mixture(
        ENGLISH_READER,
        adapted_layers=12,
        passes=2,
        english=_ALL,
        other_languages=1_000,
        suites={
            "lists": 700,
            "people/uses": 2_000,
            "people/uses-whole": 5_000,
            "people/reviews": _ALL,
            "people/arguments": 7_000,
            "people/bugs": 600,
        },
        unlabelled_levers=1_300,
        public={"paws-en-*": 2_000, "snli-*": 2_000, "sts*": _ALL},
    ),
    "multilingual": Mixture(
        MULTILINGUAL_READER,
        adapted_layers=8,
        passes=1,
        english=6_000,
        other_languages=_ALL,
        suites={"lists": 100, "people/uses-whole": 1_000, "people/arguments": 1_000, "people/requests-ko": 2_500},
        unlabelled_levers=150,
        public={"pawsx-*": 100, "turku-fi*": 1_000, "jsts*": 400},  # Swedish is kept for measuring
    ),
}

_PARTNERS_AN_ITEM = 3
_LEVER_LISTS, _LEVERS_A_LIST, _UNLIKE = 20, 50, 0.05


def examples_for(mixture: Mixture, data: Path, chance: random.Random) -> Iterator[Example]:
    """One pass over the mixture. `data` holds the public lists and pairs."""

    def sample(examples: Iterable[Example], most: int) -> list[Example]:
        return chance.sample(found := list(examples), min(most, len(found)))

    for is_english, most in ((True, mixture.english), (False, mixture.other_languages)):
        written = (block for block in blocks() if not block.is_held_out and (block.language == "en") == is_english)
        yield from sample((each for block in written for each in from_block(block, chance)), most)
    for suite, most in mixture.suites.items():
        cases = cases_of(data, suite, "train")
        yield from sample((each for case in cases for each in from_case(case, chance, _PARTNERS_AN_ITEM)), most)
    levers = (each for case in _lever_lists(data, chance) for each in from_case(case, chance, _PARTNERS_AN_ITEM))
    yield from sample(levers, mixture.unlabelled_levers)
    for pattern, most in mixture.public.items():
        for path in sorted((data / "pairs").glob(pattern)):
            yield from sample(from_pairs(path), most)


def new_examples(patterns: Sequence[str], suites: Sequence[Path], chance: random.Random) -> Iterator[Example]:
    """From the files of written text whose names match, and from labelled lists of the user's own."""
    for block in (block for pattern in patterns for block in blocks(pattern) if not block.is_held_out):
        yield from from_block(block, chance)
    for case in load_cases(suites) if suites else ():
        yield from from_case(case, chance, _PARTNERS_AN_ITEM)


def _lever_lists(data: Path, chance: random.Random) -> Iterator[Case]:
    """Samples of one plan's unlabelled levers, grouped by resemblance, which is nearly always right on these."""
    with gzip.open(data / "levers-13k.jsonl.gz", "rt", encoding="utf-8") as lines:
        levers = [lever for lever in map(json.loads, lines) if split_of(lever.pop("plan")) == "train"]
    toolkit = Models(Settings.of(effort="fast")).toolkit("fast")
    for _ in range(_LEVER_LISTS):
        case = Case.of("levers", chance.sample(levers, _LEVERS_A_LIST), "", Labels(groups=[]))
        matcher = Matcher(case.ids, documents_of(case.contents), toolkit, MergeRule("ideas", 0.4))
        alike = (
            (case.ids[a], case.ids[b]) for a, b in np.argwhere(np.triu(matcher.resemblances(case.ids), 1) > _UNLIKE)
        )
        doubtful = [pair for pair in alike if not matcher.together(*pair)]
        yield replace(case, labels=Labels(groups=matcher.groups(), either_way=doubtful))
