"""Changes to the examples: of style, which the reader should look past, and of one word, which it must not."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from spellchecker import SpellChecker

from training.examples import APART, SAME, Example
from twopass.evidence.text.words import stems

_RESTYLED, _COPIED, _EXTENDED, _EDITED = 0.12, 0.07, 0.02, 0.12
"""The share of the examples that each change is tried on."""
_COMMON = 2_000
_LONG_WORD, _NAME = re.compile(r"\b[a-z]{5,}\b"), re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
_LONGER_NAMES = ("New {}", "North {}", "West {}", "Little {}", "{} Junior", "{} Heights", "{} Holdings", "{} Pro")
_MARKUP = ("**{}**", "- {}", "## {}", "<p>{}</p>", '"{}"', "💡 {}", "- [ ] {}", "* *{}*", "<b>{}</b>")
_STYLES: tuple[Callable[[str], str], ...] = (
    str.lower,
    str.lower,
    str.upper,
    str.title,
    lambda text: text.rstrip(".?!。"),
    lambda text: f"{text.rstrip('.')}.",
    lambda text: f"{text.rstrip('.')}!!",
    lambda text: text.replace("-", " "),
    lambda text: text.replace("-", ""),
    lambda text: re.sub(r"(?<=\d),(?=\d{3})", "", text),
)


def with_noise(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Every example with its texts in a random order, and some copies of a text in another style or with an edit."""

    def either_way(example: Example) -> Example:
        return example.reversed() if chance.random() < 0.5 else example

    for example in examples:
        one, other, labels = either_way(example)
        if chance.random() < _COPIED:
            yield either_way(Example(_restyled(one, chance), chance.choice([one, _restyled(one, chance)]), SAME))
        if chance.random() < _EDITED and labels <= APART and (edited := _edited(one, other, chance)):
            yield either_way(Example(one, edited, APART))
        if chance.random() < _EXTENDED:
            shared = chance.choice(examples).one[:150].partition("\n")[0]
            one, other = (f"{text.rstrip('.')} - {shared}" for text in (one, other))
        one, other = (_restyled(text, chance) if chance.random() < _RESTYLED else text for text in (one, other))
        yield Example(one, other, labels)


def _restyled(text: str, chance: random.Random) -> str:
    """With other case or punctuation, with markup, with a list number, or with a typo."""
    kind, words = chance.random(), _LONG_WORD.findall(text)
    if kind < 0.35:
        return chance.choice(_STYLES)(text)
    if kind < 0.5:
        return chance.choice(_MARKUP).format(text)
    if kind < 0.6 or not words:
        return f"{chance.randrange(1, 25)}{chance.choice('..)')} {text}"
    word = chance.choice(words)
    at = chance.randrange(1, len(word) - 1)
    this, following = word[at : at + 2]
    slips = [
        following + this,
        this * 2 + following,
        following,
        *[chance.choice("aeiou") + following] * (this in "aeiou"),
    ]
    typo = word[:at] + chance.choice(slips) + word[at + 2 :]
    return text if typo in _dictionary() else text.replace(word, typo, 1)


def _edited(text: str, other: str, chance: random.Random) -> str | None:
    """With one word of its first line replaced: by a longer name, a word that is spelled alike, or one of `other`."""
    line, kind = text.partition("\n")[0], chance.random()
    if kind < 0.4 and (names := _NAME.findall(line)):
        return text.replace(name := chance.choice(names), chance.choice(_LONGER_NAMES).format(name))
    if not (words := [word for word in _LONG_WORD.findall(line) if word not in other and word in _dictionary()]):
        return None
    word = chance.choice(words)
    found = _dictionary().known(_dictionary().edit_distance_1(word)) if kind < 0.6 else _LONG_WORD.findall(other)
    common = (each for each in found if _dictionary()[each] >= _COMMON)  # a rare word would teach that typos differ
    others = sorted(each for each in common if len({*stems([each, word])}) == 2 and each not in text)
    return text.replace(word, chance.choice(others)) if others else None


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()
