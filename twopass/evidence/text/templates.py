"""Finds the passages that items share word for word around content of their own: forms, footers, quoted sources."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.words import stem, words_in
from twopass.grouping import are_at_least

Text = tuple[str, str]
"""A heading and a body."""

_ENDS = [(sign, f"{sign} ", f"{sign}\n") for sign in ".!?:]|"] + [(sign, sign, f"{sign}\n") for sign in "。！？："]
_MANY, _BULK, _OWN_WORDS, _HOLDERS_SAMPLED = 3, 8, 2, 6


def without_templates(texts: Sequence[Text]) -> list[Text]:
    """`texts` are distinct. One that is nothing but template stays whole."""
    passages = [(_passages(heading), _passages(body)) for heading, body in texts]
    holders = _shared_passages(passages)
    alone = {heading or body for heading, body in texts if not (heading and body)}  # an item by itself is content

    @cache
    def have_their_own(one: int, other: int, as_a_pair: bool) -> bool:
        """Near-copies share passages too, but the rest of one has few words that the rest of the other lacks."""
        # Two that share a body under different headings, or only a sentence, are one idea told twice.
        ours, theirs = ({*passages[row][1], *(() if as_a_pair else passages[row][0])} for row in (one, other))
        if as_a_pair and len(_words(ours & theirs)) < _BULK:
            return False
        rest, other_rest = _words(ours - theirs), _words(theirs - ours)
        return all(len(a - b) >= max(_OWN_WORDS, len(a) / 2) for a, b in ((rest, other_rest), (other_rest, rest)))

    def is_the_point(passage: str, row: int, rows: list[int]) -> bool:
        """One opening sentence that several share is a proposal, and what follows it their reasons."""
        heading, body = passages[row]
        return (
            not heading and body[0] == passage and not any(holders.get(later, [])[:2] == rows[:2] for later in body[1:])
        )

    def is_template(passage: str, rows: list[int]) -> bool:
        if not passage.endswith((":", "]", "：")) and all(is_the_point(passage, row, rows) for row in rows[:2]):
            return False
        sample = rows[:_HOLDERS_SAMPLED]
        votes = (pair for pair in pairwise(sample) if have_their_own(*pair, len(rows) < _MANY))
        return passage not in alone and are_at_least(len(sample) // 2, votes)  # half of the pairs

    templates = {passage for passage, rows in holders.items() if is_template(passage, rows)}
    filled_in = {row for passage in templates for row in holders[passage]}
    return [(row in filled_in and _without(templates, *passages[row])) or text for row, text in enumerate(texts)]


def _shared_passages(texts: list[tuple[list[str], list[str]]]) -> dict[str, list[int]]:
    """With the rows that hold them."""
    first_holder: dict[str, int] = {}
    holders: dict[str, list[int]] = {}
    for row, (heading, body) in enumerate(texts):
        # A whole heading names its item, however many others have that name.
        for passage in {*heading, *body} if len(heading) > 1 else set(body):
            if (first := first_holder.setdefault(passage, row)) != row:
                holders.setdefault(passage, [first]).append(row)
    return holders


def differing_passages(one: str, other: str) -> tuple[str, str]:
    ours, theirs = _passages(one), _passages(other)
    return " ".join(p for p in ours if p not in theirs), " ".join(p for p in theirs if p not in ours)


def _passages(text: str) -> list[str]:
    for sign, end, line_end in _ENDS:
        if sign in text:
            text = text.replace(end, line_end)
    return list(filter(None, map(str.strip, text.split("\n"))))


def _words(passages: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(_stems_in, " ".join(passages).lower().split())))


@lru_cache(maxsize=50_000)
def _stems_in(chunk: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words_in(chunk) if word not in STOP_WORDS)


def _without(templates: set[str], heading: list[str], body: list[str]) -> Text | None:
    own_heading = " ".join(passage for passage in heading if len(heading) == 1 or passage not in templates)
    own_body = "\n".join(passage for passage in body if passage not in templates)
    return (own_heading, own_body) if own_heading or own_body else None
