"""Finds the passages that items share word for word around content of their own: forms, footers, quoted sources."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, filterfalse, pairwise

from twopass.evidence.text.english import STOP_WORDS
from twopass.evidence.text.passages import Passages, in_a_line, passages_of
from twopass.evidence.text.words import stem, words_in
from twopass.grouping import are_at_least

Text = tuple[str, str]
"""A heading and a body."""
_Cut = tuple[Passages, Passages]

_LABEL_ENDS = tuple(sign.encode() for sign in ":]：")
_MANY, _BULK, _OWN_WORDS, _HOLDERS_SAMPLED = 3, 8, 2, 6


def without_templates(texts: Sequence[Text]) -> list[Text]:
    """One that is nothing but template stays whole."""
    headings, bodies = (passages_of([text[side] for text in texts]) for side in (0, 1))
    distinct: dict[_Cut, int] = {}
    rows = [distinct.setdefault(cut, len(distinct)) for cut in zip(headings, bodies, strict=True)]
    passages = list(distinct)
    holders = _templates_in(passages)
    templates, filled_in = set(holders), set(chain.from_iterable(holders.values()))
    return [
        (row in filled_in and _without(templates, *passages[row])) or text
        for row, text in zip(rows, texts, strict=True)
    ]


def _templates_in(passages: list[_Cut]) -> dict[bytes, list[int]]:
    """With the rows that hold them."""
    holders, stems = _shared_passages(passages), _Stems()
    alone = {(heading + body)[0] for heading, body in passages if len(heading) + len(body) == 1}  # an item is content

    @cache
    def have_their_own(one: int, other: int, as_a_pair: bool) -> bool:
        """Near-copies share passages too, but the rest of one has few words that the rest of the other lacks."""
        # Two that share a body under different headings, or only a sentence, are one idea told twice.
        ours, theirs = ({*passages[row][1], *(() if as_a_pair else passages[row][0])} for row in (one, other))
        if as_a_pair and len(stems.of(ours & theirs)) < _BULK:
            return False
        rest, other_rest = stems.of(ours - theirs), stems.of(theirs - ours)
        return all(len(a - b) >= max(_OWN_WORDS, len(a) / 2) for a, b in ((rest, other_rest), (other_rest, rest)))

    def is_the_point(passage: bytes, row: int, rows: list[int]) -> bool:
        """One opening sentence that several share is a proposal, and what follows it their reasons."""
        heading, body = passages[row]
        return (
            not heading and body[0] == passage and not any(holders.get(later, [])[:2] == rows[:2] for later in body[1:])
        )

    def is_template(passage: bytes, rows: list[int]) -> bool:
        if not passage.endswith(_LABEL_ENDS) and all(is_the_point(passage, row, rows) for row in rows[:2]):
            return False
        sample = rows[:_HOLDERS_SAMPLED]
        votes = (pair for pair in pairwise(sample) if have_their_own(*pair, len(rows) < _MANY))
        return passage not in alone and are_at_least(len(sample) // 2, votes)  # half of the pairs

    return {passage: rows for passage, rows in holders.items() if is_template(passage, rows)}


def _shared_passages(texts: list[_Cut]) -> dict[bytes, list[int]]:
    first_holder: dict[bytes, int] = {}
    holders: dict[bytes, list[int]] = {}
    for row, (heading, body) in enumerate(texts):
        # A whole heading names its item, however many others have that name.
        for passage in {*heading, *body} if len(heading) > 1 else set(body):
            if (first := first_holder.setdefault(passage, row)) != row:
                holders.setdefault(passage, [first]).append(row)
    return holders


class _Stems(dict[bytes, tuple[str, ...]]):
    """By chunk. It is looked up several times sooner than a cached function is called."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        words = chain.from_iterable(map(words_in, chunk.decode().lower().split()))
        return self.setdefault(chunk, tuple([stem(word) for word in words if word not in STOP_WORDS]))

    def of(self, passages: Iterable[bytes]) -> set[str]:
        return set(chain.from_iterable(map(self.__getitem__, b" ".join(passages).lower().split())))


def _without(templates: set[bytes], heading: Passages, body: Passages) -> Text | None:
    own_heading = in_a_line(heading if len(heading) == 1 else filterfalse(templates.__contains__, heading))
    own_body = b"\n".join(filterfalse(templates.__contains__, body)).decode()
    return (own_heading, own_body) if own_heading or own_body else None
