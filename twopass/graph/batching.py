"""Fits asks into questions."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from twopass.evidence.batches import Compared, best_few, similar_batches, stranger_batches
from twopass.evidence.candidates import Neighbours
from twopass.graph.state import State
from twopass.intake.intake import Intake
from twopass.judges.llm.prompts import EXCERPT_CHARS, item_tokens
from twopass.models.questions import FIXED_AN_ITEM, Ask, Capacity
from twopass.runtime import Run

_WORTH_MEETING = 0.02
"""The pair score from which survivors of different batches are brought together."""


class Batcher:
    def __init__(self, run: Run, state: State) -> None:
        contents, self._fixed = state["intake"]["contents"], state["intake"]["fixed"]
        self._matcher, declared = run.matcher(contents), run.capacity(contents)
        self._may_overflow = math.isfinite(declared.tokens)
        halved = [max(attempt["overflow"] // 2, 2) for attempt in state["attempts"] if "overflow" in attempt]
        self._capacity = replace(declared, items=min([declared.items, *halved]))
        limit = EXCERPT_CHARS if state["phase"] == "priority" else run.settings.max_item_chars
        self._tokens = [item_tokens(content, limit) for content in contents] if self._may_overflow else []

    def first_round(self, free: Sequence[str], may_remove: Callable[[str], bool]) -> list[list[Ask]]:
        capacity = self._capacity
        fits_whole = self._fits([*free, *self._fixed])
        if self._fixed and not fits_whole:  # leave room for each item's closest fixed item
            capacity = Capacity(capacity.items // 2, capacity.tokens / 2)
        batches = self._as_asks(
            similar_batches(self._matcher.candidates, self._matcher.rows_of(free), capacity, self._tokens), may_remove
        )
        if self._fixed and (self._may_overflow or not fits_whole):  # a batch that is halved keeps only these
            self._add_closest_fixed(batches, free)
        if fits_whole and batches:
            batches[0][0]["compare_with"] = list(dict.fromkeys([*batches[0][0]["compare_with"], *self._fixed]))
        return batches

    def cross_round(self, standing: Sequence[str], compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        rows = self._matcher.rows_of(standing)
        near = best_few(self._matcher.candidates.neighbours(rows, rows))
        return self._bring_together(near.where(near.scores >= _WORTH_MEETING), compared)

    def related_round(self, compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        return self._bring_together(self._matcher.related, compared)

    def _bring_together(self, near: Neighbours, earlier: Iterable[Sequence[str]]) -> list[list[Ask]]:
        compared = Compared(len(self._matcher.ids))
        compared.add(self._matcher.rows_of(batch).tolist() for batch in earlier)
        return self._as_asks(stranger_batches(near, compared, self._capacity, self._tokens), lambda _: False)

    def in_order(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """As few questions as hold these asks, of about one size."""
        even = math.ceil(len(asks) / max(math.ceil(len(asks) / self._capacity.items), 1))
        batches: list[list[Ask]] = []
        shown: set[str] = set()
        for ask in asks:
            shown.update((ask["id"], *ask["compare_with"]))
            if not batches or len(batches[-1]) == even or not self._fits(shown):
                batches.append([])
                shown = {ask["id"], *ask["compare_with"]}
            batches[-1].append(ask)
        return batches

    def _add_closest_fixed(self, batches: list[list[Ask]], free: Sequence[str]) -> None:
        closest = self._matcher.closest(free, self._fixed, FIXED_AN_ITEM)
        for batch in batches:
            shown = {ask["id"] for ask in batch}
            for place in range(FIXED_AN_ITEM):
                for ask in batch:
                    for other, _ in closest[ask["id"]][place : place + 1]:
                        if place == 0 or self._fits(shown | {other}):
                            shown.add(other)
                            ask["compare_with"].append(other)

    def _fits(self, items: Collection[str]) -> bool:
        if len(items) > self._capacity.items:
            return False
        return not self._tokens or sum(self._tokens[self._matcher.row[item]] for item in items) <= self._capacity.tokens

    def _as_asks(self, batches: list[list[int]], may_remove: Callable[[str], bool]) -> list[list[Ask]]:
        ids = self._matcher.ids
        return [
            [Ask(id=ids[row], compare_with=[], may_remove=may_remove(ids[row])) for row in rows] for rows in batches
        ]


def removable(run: Run, intake: Intake) -> Callable[[str], bool]:
    protected = set(intake["never_remove"])
    return lambda item: run.settings.allow_removal and item not in protected
