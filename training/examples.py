"""Labelled pairs for the reader, drawn from written blocks, labelled lists and public sentence pairs."""

import gzip
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz
from sklearn.feature_extraction.text import TfidfVectorizer

from training.written import Block, Line
from twopass.evaluation.cases import Case
from twopass.evidence.reading.relations import Relation
from twopass.models.content import text_of

Labels = frozenset[Relation]
"""The relations that would be right. Most sources say only whether two items merge."""

SAME, CONFLICT, DIFFERENT = (frozenset([each]) for each in (Relation.SAME, Relation.CONFLICT, Relation.DIFFERENT))
NARROWER, BROADER = frozenset([Relation.FIRST_ADDS_DETAIL]), frozenset([Relation.SECOND_ADDS_DETAIL])
MERGE = SAME | NARROWER | BROADER
APART = frozenset(Relation) - MERGE

_MARKS = {">": NARROWER, "+": frozenset([Relation.FIRST_ADDS_IDEA]), "!": CONFLICT}
_RIVALS_TRIED, _NEIGHBOURS = 5, 8
_JOINED = 0.2
"""The share of lines that are also joined with another, as an item with two ideas."""


class Example(NamedTuple):
    one: str
    other: str
    labels: Labels

    def reversed(self) -> "Example":
        return Example(self.other, self.one, frozenset(label.reversed() for label in self.labels))


def from_block(block: Block, chance: random.Random) -> Iterator[Example]:
    """Each wording meets another of its line, those of the line that it relates to, and a look-alike."""
    for family in block.families:
        strangers = [line for other in block.families if other is not family for line in other]
        for line in family:
            wordings = chance.sample(line.wordings, len(line.wordings))
            partners = wordings[1:] + wordings[: len(wordings) > 2]
            yield from (Example(one, other, SAME) for one, other in zip(wordings, partners, strict=False))
            for wording in wordings:
                if line.mark:
                    yield from (Example(wording, other, _MARKS[line.mark]) for other in family[0].wordings[:3])
                if strangers and (not line.mark or wording is wordings[0]):
                    rival = _look_alike(wording, strangers, chance)
                    yield Example(wording, rival, DIFFERENT if block.is_marked else APART)
            if block.is_marked and strangers and not line.mark and chance.random() < _JOINED:
                second = chance.choice(chance.choice([each for each in strangers if not each.mark]).wordings)
                first, last = chance.sample([wordings[0], second], 2)
                joiner = chance.choice(
                    [". ", "; ", ", ", "\n", *[" and ", " and ", ". Also, "] * (block.language == "en")]
                )
                yield Example(f"{first.rstrip('.')}{joiner}{last}", chance.choice(wordings), _MARKS["+"])


def _look_alike(text: str, lines: Sequence[Line], chance: random.Random) -> str:
    drawn = [chance.choice(chance.choice(lines).wordings) for _ in range(_RIVALS_TRIED)]
    return max(drawn, key=lambda other: fuzz.token_set_ratio(text.lower(), other.lower()))


def from_case(case: Case, chance: random.Random, per_item: int) -> Iterator[Example]:
    """Each item meets some of its duplicates, and as many of the other items that are spelled most like it."""
    texts = {content["id"]: text_of(content) for content in case.contents}
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit_transform(texts.values())
    ids, labelled = case.ids, dict[frozenset[str], Labels]()
    for item, nearest in zip(ids, np.argsort(-(vectors @ vectors.T).toarray()), strict=True):
        duplicates = sorted(other for other in case.partners[item] if {item, other} not in case.unscored_pairs)
        rivals = [ids[row] for row in nearest if ids[row] != item and ids[row] not in case.partners[item]]
        for others, labels in ((duplicates, MERGE), (rivals[: per_item * 2 if len(ids) > 200 else _NEIGHBOURS], APART)):
            for other in chance.sample(others, min(per_item, len(others))):
                labelled[frozenset((item, other))] = labels
    for pair, labels in labelled.items():
        one, other = sorted(pair)
        yield Example(texts[one], texts[other], labels)


def from_pairs(path: Path) -> Iterator[Example]:
    """The pairs of a public set whose labels say something here."""
    labels_of = next(read for name, read in _PUBLIC_LABELS.items() if path.name.startswith(name))
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for one, other, label in (line.rstrip("\n").split("\t") for line in list(lines)[1:]):
            if labels := labels_of(label):
                yield Example(one, other, labels)


def _by_rating(rating: str) -> Labels | None:
    return MERGE if float(rating) >= 4.2 else APART if 1.5 <= float(rating) <= 2.8 else None


_PUBLIC_LABELS: dict[str, Callable[[str], Labels | None]] = {
    "paws": {"1": SAME, "0": CONFLICT | DIFFERENT}.get,
    "snli": {"entailment": SAME | NARROWER, "neutral": DIFFERENT | BROADER, "contradiction": CONFLICT | DIFFERENT}.get,
    "turku": {"4": SAME, "4<": BROADER, "4>": NARROWER, "2": APART}.get,
    "jsts": _by_rating,
    "sts": _by_rating,
}
