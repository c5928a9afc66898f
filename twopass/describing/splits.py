"""Finds the items that say several things, and the other groups that those things belong to."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import cast

import regex

from twopass.chat.threads import in_thread
from twopass.describing.asking import LINES_A_CALL, Asker, Row, is_text
from twopass.describing.names import shortened
from twopass.evidence.documents import LONG
from twopass.evidence.matcher import Matcher
from twopass.evidence.text.english import REQUESTING_WORDS
from twopass.evidence.text.passages import passages_in
from twopass.evidence.text.words import length_in_words
from twopass.grouping import grouped
from twopass.judges.llm.schemas import rows, schema_of
from twopass.models.content import Content, heading_of, text_of
from twopass.models.verdicts import Pair
from twopass.result import Result
from twopass.runtime import Run
from twopass.standings import Changes

_PARTS = schema_of(rows=rows(item=int, parts=list[str]))
_FITS = schema_of(rows=rows(item=int, same=bool))
_MOST_PARTS, _PART_CHARS, _OPENING_WORDS = 8, 1_000, 8
_CANDIDATES, _WORTH_READING = 3, 0.02
_JOINT = regex.compile(
    r"(?i)[;,、，；]\s*(?:and |also |plus )*|和|以及|"
    r"\s(?:and also|and|as well as|plus|&|\+|und|sowie|et|y|e|en|och|og|и)\s"
)
"""Where a text may hold a second thing. The reader must then confirm each part."""


async def split_items(
    result: Result, contents: dict[str, Content], run: Run, asker: Asker | None, fresh: Set[str]
) -> Changes:
    """Give each item its parts, and the survivors other than its own that stand for one of them.

    What is known stands, so only the pairs with a new part or a fresh survivor are looked at.
    """
    homes = {d.id: d.home for d in result.decisions if d.home is not None}
    known = {d.id: d for d in result.decisions if d.id in homes and d.id not in fresh}
    parts = {item: decision.parts for item, decision in known.items() if decision.parts is not None}
    found = await _parts_of({item: contents[item] for item in homes if item not in parts}, asker)
    parts |= {item: own[:_MOST_PARTS] if len(own) > 1 else [] for item, own in found.items()}

    # An ID has no line break, so these meet none.
    pieces = {f"{item}\n{place}": (item, text) for item, own in parts.items() for place, text in enumerate(own)}
    owners = {piece: item for piece, (item, _) in pieces.items()}
    shown = [contents[item] for item in dict.fromkeys([*homes.values(), *result.accepted])]
    shown += [_piece(piece, text, contents[item]) for piece, (item, text) in pieces.items()]
    linked = dict.fromkeys((i, other) for i, d in known.items() for other in d.also_supports if other not in fresh)
    fits: Mapping[Pair, bool] = {}
    pairs: list[Pair] = []
    if pieces:
        matcher = await in_thread(lambda: run.evidence_for(shown))
        pairs = await in_thread(lambda: _candidates(matcher, owners, homes))
        counted = {piece for survivor, piece in pairs if (owners[piece], survivor) in linked}  # a part has one vote
        pairs = [(to, piece) for to, piece in pairs if piece not in counted and (to in fresh or owners[piece] in found)]
        fits = await (_asked(pairs, shown, asker) if asker else in_thread(lambda: _read(pairs, matcher, parts)))

    best = {piece: survivor for survivor, piece in reversed(pairs) if fits.get((survivor, piece))}
    others = grouped(dict.fromkeys([*linked, *((owners[piece], best[piece]) for piece in owners if piece in best)]))
    to_retry = {owners[piece] for survivor, piece in pairs if (survivor, piece) not in fits}
    return {
        i: {"parts": None if i in to_retry else own, "also_supports": others.get(i, [])} for i, own in parts.items()
    }


async def _parts_of(contents: Mapping[str, Content], asker: Asker | None) -> dict[str, list[str]]:
    points = {item: _point_of(content) for item, content in contents.items()}
    if not asker:
        return {item: _cut(point) for item, point in points.items()}
    said = await asker.rows("parts", points, _PARTS, LINES_A_CALL, _has_parts)
    return {item: [shortened(part, _PART_CHARS) for part in row.get("parts", ())] for item, row in said.items()}


def _has_parts(row: Row) -> bool:
    parts = row.get("parts", [])
    return isinstance(parts, list) and all(map(is_text, parts))


def _point_of(content: Content) -> str:
    """Return what an item asks for. A long one says that in its heading or first sentence, and then explains it."""
    text = text_of(content)
    return text if length_in_words(text) < LONG else heading_of(content) or passages_in(text)[0]


def _cut(text: str) -> list[str]:
    parts = (part.strip(" .!?").strip() for passage in passages_in(text) for part in _JOINT.split(passage))
    return list(filter(None, parts))


def _piece(name: str, text: str, whole: Content) -> Content:
    """Make a part an item of its own, which is held to the same scope and reach as the whole."""
    limits = {key: value for key, value in whole.items() if key in ("scope", "reach")}
    return cast(Content, {"id": name, "fields": {"text": text}, **limits})


def _candidates(matcher: Matcher, owners: Mapping[str, str], homes: Mapping[str, str]) -> list[Pair]:
    """Pair each part with its closest survivors, the best first. Its own item already counts for its own."""
    survivors = [item for item in matcher.ids if item not in owners]
    return [
        (survivor, piece)
        for piece, matches in matcher.closest(list(owners), survivors, _CANDIDATES).items()
        for survivor, score in matches
        if score >= _WORTH_READING and survivor != homes[owners[piece]]
    ]


def _read(pairs: Sequence[Pair], matcher: Matcher, parts: Mapping[str, Sequence[str]]) -> dict[Pair, bool]:
    """Have the reader confirm each part, alone and after the item's first words, which may turn all its parts round.

    "Remove the Gantt view and dark mode" is no vote for dark mode, since "Remove dark mode" conflicts with that.
    """

    def in_context(survivor: str, piece: str) -> Iterator[tuple[str, str]]:
        item, place = piece.rsplit("\n", 1)
        part = parts[item][int(place)]
        stands_alone = place == "0" or part.split()[0].casefold() in REQUESTING_WORDS
        opening = [] if stands_alone else parts[item][0].split()[:-1][:_OPENING_WORDS]
        for count in range(1, len(opening) + 1):
            yield " ".join([*opening[:count], part]), matcher.document(survivor).text

    confirmed = [pair for pair in matcher.allowed(pairs) if matcher.covers(*pair)]
    texts = [(pair, each) for pair in confirmed for each in in_context(*pair)]
    readings = matcher.toolkit.reader.read([each for _, each in texts])
    opposed = {pair: False for (pair, _), reading in zip(texts, readings, strict=True) if reading.is_conflict}
    return dict.fromkeys(pairs, False) | dict.fromkeys(confirmed, True) | opposed


async def _asked(pairs: Sequence[Pair], shown: Sequence[Content], asker: Asker) -> dict[Pair, bool]:
    texts, named = {content["id"]: text_of(content) for content in shown}, {" in ".join(p[::-1]): p for p in pairs}
    lines = {name: [texts[item] for item in pair] for name, pair in named.items()}
    said = await asker.rows("fits", lines, _FITS, LINES_A_CALL, lambda row: isinstance(row.get("same"), bool))
    return {named[name]: row["same"] for name, row in said.items()}
