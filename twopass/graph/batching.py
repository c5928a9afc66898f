"""Fits asks into questions."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence

from twopass.graph.runs import Run
from twopass.intake.intake import Intake
from twopass.judges.prompts import item_tokens
from twopass.models.questions import FIXED_AN_ITEM, Ask
from twopass.similarity.batches import Capacity, Meetings, similar_batches, stranger_batches

_WORTH_MEETING = 0.02
"""The pair score from which survivors of different batches are brought together."""


class Batcher:
    def __init__(self, run: Run, intake: Intake, overflows: Sequence[int] = (), item_chars: int | None = None) -> None:
        self._likeness = run.likeness(intake["cards"])
        self._space = self._likeness.space
        self._fixed = intake["fixed"]
        self._capacity = run.capacity(overflows)
        self._may_overflow = not run.setup.is_local
        limit = item_chars or run.settings.max_item_chars
        self._tokens = [] if run.setup.is_local else [item_tokens(card, limit) for card in intake["cards"]]

    def first_round(self, free: Sequence[str], may_remove: Callable[[str], bool]) -> list[list[Ask]]:
        capacity = self._capacity
        fits_whole = self._fits([*free, *self._fixed])
        if self._fixed and not fits_whole:  # leave room for each item's closest fixed item
            capacity = Capacity(capacity.items // 2, capacity.tokens / 2)
        batches = self._as_asks(
            similar_batches(self._space, self._space.rows_of(free), capacity, self._tokens), may_remove
        )
        if self._fixed and (self._may_overflow or not fits_whole):  # a batch that is halved keeps only these
            self._add_closest_fixed(batches, free)
        if fits_whole and batches:
            batches[0][0]["compare_with"] = list(dict.fromkeys([*batches[0][0]["compare_with"], *self._fixed]))
        return batches

    def cross_round(self, standing: Sequence[str], met: Iterable[Sequence[str]]) -> list[list[Ask]]:
        meetings = Meetings(len(self._space.ids))
        meetings.add(self._space.rows_of(batch).tolist() for batch in met)
        rows = self._space.rows_of(standing)
        near = self._space.neighbours(rows, rows)
        batches = stranger_batches(near, meetings, _WORTH_MEETING, self._capacity, self._tokens)
        return self._as_asks(batches, may_remove=lambda _: False)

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
        closest = self._likeness.closest(free, self._fixed, FIXED_AN_ITEM)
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
        return not self._tokens or sum(self._tokens[self._space.row[item]] for item in items) <= self._capacity.tokens

    def _as_asks(self, batches: list[list[int]], may_remove: Callable[[str], bool]) -> list[list[Ask]]:
        ids = self._space.ids
        return [
            [Ask(id=ids[row], compare_with=[], may_remove=may_remove(ids[row])) for row in rows] for rows in batches
        ]


def removable(run: Run, intake: Intake) -> Callable[[str], bool]:
    protected = set(intake["never_remove"])
    return lambda item: run.settings.allow_removal and item not in protected
