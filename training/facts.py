"""Reads the model-written facts in `facts/` as labelled pairs. Its README describes the format."""

import random
import re
import zlib
from collections.abc import Iterator
from itertools import combinations, permutations, product
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "facts"

_ONE_HELD_OUT_IN, _UNRELATED = 6, 3
_OF_ANOTHER, _JOINED, _WITH_FULL_STOP = 0.4, 0.15, 0.25
_SPEAKERS = ("User", "The user", "She", "He", "Maya", "Tomas", "The customer", "Aisha", "Ben")
_OTHERS = ("Her sister", "His brother", "The user's mother", "User's friend", "Partner", "Their son", "Boss", "Carla")


class Example(NamedTuple):
    newer: str
    older: str
    replaces: bool


class Topic(NamedTuple):
    """One line with the `+` line below it."""

    heading: str
    line: str
    beside: list[str]
    """Facts that hold whichever of the line's does."""

    @property
    def is_held_out(self) -> bool:
        """It is never trained on, so that the threshold can be chosen on it."""
        return zlib.crc32(self.line.encode()) % _ONE_HELD_OUT_IN == 0

    @property
    def voice(self) -> str:
        """Its language, and whether its facts have no subject."""
        return self.heading.removeprefix("# ").partition(":")[0]

    @property
    def facts(self) -> list[str]:
        return [*re.split(r" [|~>] ", self.line), *self.beside]


def topics() -> list[Topic]:
    found: list[Topic] = []
    for path in sorted(FOLDER.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            heading, *lines = block.split("\n")
            for line in lines:
                if line.startswith("+ "):
                    found[-1].beside.extend(line[2:].split(" | "))
                else:
                    found.append(Topic(heading, line, []))
    return found


def examples(chosen: list[Topic], chance: random.Random) -> Iterator[Example]:
    """The pairs within each topic, and a few with other topics, in a voice and a style drawn anew at each call."""
    for topic in chosen:
        for example in (*_within(topic), *_unrelated(topic, chosen, chance)):
            for newer, older, replaces in _varied(example, topic, chance):
                end = "." * (chance.random() < _WITH_FULL_STOP)
                yield Example(newer + end, older + end, replaces)


def _within(topic: Topic) -> Iterator[Example]:
    stages = [[state.split(" | ") for state in stage.split(" ~ ")] for stage in topic.line.split(" > ")]
    rivals = [pair for earlier, later in combinations(stages, 2) for pair in product(later, earlier)]
    rivals += [pair for stage in stages for pair in permutations(stage, 2)]
    yield from (Example(*pair, True) for newer, older in rivals for pair in product(newer, older))
    together = [pair for state in stages[0] for pair in combinations(state, 2)]
    together += [pair for stage in stages for state in stage for pair in product(state, topic.beside)]
    yield from (Example(one, other, False) for pair in together for one, other in permutations(pair))


def _unrelated(topic: Topic, chosen: list[Topic], chance: random.Random) -> Iterator[Example]:
    """Two lines of one block may be rivals, so from its own block a topic meets only the `+` facts."""
    near = [fact for each in chosen if each.heading == topic.heading and each != topic for fact in each.beside]
    far = [
        fact for each in chosen if each.voice == topic.voice and each.heading != topic.heading for fact in each.facts
    ]
    for facts in (near, far):
        for fact in chance.sample(facts, min(len(facts), _UNRELATED)):
            one, other = chance.sample((fact, chance.choice(topic.facts)), 2)
            yield Example(one, other, False)


def _varied(example: Example, topic: Topic, chance: random.Random) -> Iterator[Example]:
    """Facts with no subject get one half of the time.

    An update replaces nothing if it is said of somebody else, or if the older fact also says something that holds.
    """
    if "no subject" not in topic.voice:
        yield example
        return
    newer, older, replaces = example
    speaker = chance.choice(("", chance.choice(_SPEAKERS)))
    yield Example(_after(speaker, newer), _after(speaker, older), replaces)
    if replaces and chance.random() < _OF_ANOTHER:
        one, other = chance.sample((speaker, chance.choice(_OTHERS)), 2)
        yield Example(_after(one, newer), _after(other, older), False)
    if replaces and topic.beside and chance.random() < _JOINED:
        more = chance.choice(topic.beside)

        def joined(fact: str) -> str:
            first, second = chance.sample((fact, more), 2)
            return _after(speaker, _after(f"{first} and", second))

        yield Example(joined(newer), _after(speaker, older), True)
        yield Example(_after(speaker, newer), joined(older), False)


def _after(opening: str, fact: str) -> str:
    return f"{opening} {fact[0].lower()}{fact[1:]}" if opening else fact
