"""What is settled before any judge is asked: exact copies, pinned items and a person's corrections."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from twopass.errors import InputError
from twopass.models.cards import Card, text_of
from twopass.models.corrections import Corrections
from twopass.models.findings import Doubt, doubt
from twopass.models.validation import explained
from twopass.models.verdicts import Verdict, absorb


def read_corrections(given: Any, cards: Sequence[Card]) -> tuple[Corrections, list[Doubt]]:
    """The corrections that apply to these cards, and a note on the IDs that were not found."""
    with explained("corrections"):
        corrections = Corrections.model_validate(given or {})
    known = {card["id"] for card in cards}
    found = _found_by_text(corrections.texts, cards)
    stale: dict[str, None] = {}

    def locate(ids: Iterable[str]) -> list[str]:
        located = {item: found.get(item) if item in corrections.texts else item for item in ids}
        stale.update({item: None for item, now in located.items() if now not in known})
        return [now for now in located.values() if now is not None and now in known]

    def pairs(given_pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(pair[0], pair[1]) for pair in map(locate, given_pairs) if len(pair) == 2]

    applicable = Corrections(
        must_merge=pairs(corrections.must_merge),
        keep_apart=pairs(corrections.keep_apart),
        never_remove=locate(corrections.never_remove),
        priorities={now: value for item, value in corrections.priorities.items() for now in locate([item])},
    )
    message = f"Corrections that name {len(stale)} item(s) not in this list were skipped."
    return applicable, [doubt("stale_correction", list(stale), message)] if stale else []


def _found_by_text(texts: dict[str, str], cards: Sequence[Card]) -> dict[str, str]:
    if not texts:
        return {}
    holders: dict[str, list[str]] = {}
    for card in cards:
        holders.setdefault(text_of(card), []).append(card["id"])
    # Copies of one text are matched in order, so that a ruling between two copies survives.
    return {item: holders[text].pop(0) for item, text in texts.items() if holders.get(text)}


def fold(cards: Sequence[Card], fixed: Collection[str], corrections: Corrections) -> dict[str, Verdict]:
    """Absorb must-merge pairs and exact copies. Each points at an item that is not itself folded."""
    folds = _Folds(fixed, corrections.keep_apart)
    for item, into in corrections.must_merge:
        if not folds.join(item, into) and not (item in fixed and into in fixed):
            raise InputError(f"corrections: {item!r} must merge with {into!r}, but other rulings hold them apart")
    by_person = {item for pair in corrections.must_merge for item in pair} & folds.parents.keys()

    originals: dict[tuple[str, ...], str] = {}
    for card in sorted(cards, key=lambda card: card["id"] not in fixed):
        # Only spacing is ignored: case can carry meaning (mW, MW), so a judge looks at that.
        text = " ".join(unicodedata.normalize("NFC", text_of(card)).split())
        folds.join(card["id"], originals.setdefault((text, *card["fields"]), card["id"]))

    return {
        item: absorb(folds.head(item), why="Merged by a correction.", source="person")
        if item in by_person
        else absorb(folds.head(item), why="The compared text is an exact copy.", source="rule")
        for item in list(folds.parents)
    }


class _Folds:
    """Disjoint sets that never hold two fixed items or a pair that is to be kept apart."""

    def __init__(self, fixed: Collection[str], keep_apart: Iterable[tuple[str, str]]) -> None:
        self.parents: dict[str, str] = {}
        self._fixed = fixed
        self._rivals: dict[str, set[str]] = {}
        for one, other in keep_apart:
            self._rivals.setdefault(one, set()).add(other)
            self._rivals.setdefault(other, set()).add(one)

    def head(self, item: str) -> str:
        while item in self.parents:
            item = self.parents[item]
        return item

    def join(self, item: str, into: str) -> bool:
        item, into = self.head(item), self.head(into)
        if item == into:
            return True
        if item in self._fixed:
            item, into = into, item
        if item in self._fixed or any(self.head(rival) == into for rival in self._rivals.get(item, ())):
            return False
        self.parents[item] = into
        if item in self._rivals:
            self._rivals.setdefault(into, set()).update(self._rivals[item])
        return True
