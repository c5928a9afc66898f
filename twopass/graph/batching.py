"""Cuts asks into batches."""

import math
import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from twopass.checks.ordering import SET_SIZE
from twopass.evidence.batches import LINKS_AN_ITEM, Compared, uncompared_batches
from twopass.evidence.candidates import Neighbours
from twopass.evidence.themes import side_by_side, themed_batches
from twopass.graph.state import State, phase_of
from twopass.graph.survivors import accepted_wordings
from twopass.intake.intake import Intake
from twopass.judges.lines import item_tokens
from twopass.models.questions import FIXED_AN_ITEM, Ask, Capacity, Node, shown_by
from twopass.runtime import Run

_WORTH_MEETING, _WORTH_MEETING_IN_A_CASCADE = 0.02, 2
"""The pair score from which survivors of different batches are brought together."""
_ARRANGE_ABOVE = 20
"""A batch of more items than this has its likely duplicates put side by side."""


class Batcher:
    """Cuts what a node wants to ask into batches that fit the judge's capacity. Each batch becomes one question."""

    def __init__(self, run: Run, state: State, node: Node) -> None:
        intake, phase = state["intake"], phase_of(state)
        self.may_remove = removable(run, intake)
        self._matcher, self._capacity = run.matcher(intake["contents"]), run.capacity(intake["contents"])
        self._fixed, self._wordings = intake["fixed"], accepted_wordings(intake)
        self._node, self._phase, self._seed = node, phase, len(state["route"])
        self._arranges = run.weighs_evidence and node == "resolve_overlaps"
        self._worth_meeting = _WORTH_MEETING_IN_A_CASCADE if run.settings.cascade else _WORTH_MEETING
        self._tokens: list[int] = []
        if math.isfinite(self._capacity.tokens):
            chars, is_ranking = run.settings.max_item_chars, phase == "priority"
            self._tokens = [item_tokens(content, chars, is_ranking=is_ranking) for content in intake["contents"]]
        if phase == "order":
            self.show_at_most(SET_SIZE)

    @property
    def most_items(self) -> int:
        return self._capacity.items

    def show_at_most(self, items: int) -> None:
        self._capacity = replace(self._capacity, items=min(max(items, 2), self._capacity.items))

    def by_similarity(self, free: Sequence[str], *, with_removals: bool = True) -> list[list[Ask]]:
        """Put similar items into one batch, with the accepted and pinned items that they may go into."""
        capacity = self._capacity
        heads = [item for item in self._fixed if item not in self._wordings]
        fits_whole = self.fits([*free, *heads])
        if self._fixed and not fits_whole:  # leave room for each item's closest fixed item
            capacity = Capacity(capacity.items // 2, capacity.tokens / 2)
        matcher = self._matcher
        rows = themed_batches(matcher, matcher.rows_of(free), capacity, self._tokens)
        batches = self._as_asks(rows, with_removals=with_removals)
        if fits_whole and batches:
            closest = matcher.closest(free, self._fixed, 1).values() if self._wordings else ()
            wordings = dict.fromkeys(other for matches in closest for other, _ in matches if other in self._wordings)
            batches[0][0]["compare_with"] = [*heads, *wordings]
            batches[0][0] = self._with_candidates_that_fit(batches[0][0], beside=free) if wordings else batches[0][0]
        elif self._fixed:
            self._add_closest_fixed(batches, free)
        return batches

    def with_audit(self, batches: list[list[Ask]], audit: list[Ask]) -> list[list[Ask]]:
        """Add a cascade's audit to the batches. On a short list it joins them, and needs no second call."""
        together = [*(ask for batch in batches for ask in batch), *audit]
        return [together] if together and self.fits(shown_by(together)) else batches + self.in_order(audit)

    def across_batches(self, standing: Mapping[str, int], compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        """Batch the similar survivors that were never `compared`.

        `standing` holds each one's group size: the more that two groups hold, the likelier it is that they are one.
        """
        rows, sizes = self._matcher.rows_of(list(standing)), np.zeros(len(self._matcher.ids))
        sizes[rows] = list(standing.values())
        near = self._matcher.neighbours(rows, rows).best(LINKS_AN_ITEM)
        worth = near.scores * sizes[near.rows] * sizes[near.others]
        return self._bring_together(near.where(worth >= self._worth_meeting), compared)

    def related_pairs(self, compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        """Batch the items that are on one subject and were never `compared`."""
        return self._bring_together(self._matcher.related(), compared)

    def regrouped(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """Batch asks anew, in the way that their node does, after `show_at_most` has made the batches smaller."""
        if self._phase == "order":
            return self.shuffled_sets(list({ask["id"]: ask for ask in asks}.values()))
        if self._phase == "priority":  # the items that show where the bar is must not crowd out those that are asked
            return self.in_order([ask | {"compare_with": ask["compare_with"][: self.most_items // 2]} for ask in asks])
        if self._node == "repair":
            return self.in_order(asks)
        to_group = {ask["id"]: ask.get("may_remove", False) for ask in asks if "concern" not in ask}
        batches = self.by_similarity(list(to_group), with_removals=any(to_group.values())) if to_group else []
        return batches + self.in_order([ask for ask in asks if "concern" in ask])

    def in_order(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """Cut the asks, as they come, into as few batches as hold them, of about one size."""
        even = math.ceil(len(asks) / max(math.ceil(len(asks) / self._capacity.items), 1))
        batches: list[list[Ask]] = []
        shown: set[str] = set()
        for ask in map(self._with_candidates_that_fit, asks):
            shown.update((ask["id"], *ask["compare_with"]))
            if not batches or len(batches[-1]) == even or not self.fits(shown):
                batches.append([])
                shown = {ask["id"], *ask["compare_with"]}
            batches[-1].append(ask)
        return _looking_back_only(batches)

    def fair_samples(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """Make each batch a sample of the whole list, since lists often run from the obvious to the odd."""
        if (count := len(batches := self.in_order(asks))) == 1:
            return batches
        return self.in_order([ask for start in range(count) for ask in asks[start::count]])

    def shuffled_sets(self, asks: Sequence[Ask], time: int = 0) -> list[list[Ask]]:
        """Make random sets in which every item shown is asked about. One that is left over is given a companion."""
        chance = random.Random(f"{self._seed} {time}")
        shuffled = chance.sample(list(asks), len(asks))
        sets = [shown_by(batch) for batch in self.in_order(shuffled)]
        for lone in (each for each in sets if len(each) == 1):
            lone += [ask["id"] for ask in shuffled[:2] if ask["id"] not in lone][:1]
        own = {ask["id"]: ask | {"compare_with": []} for ask in asks}
        return [[own.get(i) or Ask(id=i, compare_with=[]) for i in chance.sample(s, len(s))] for s in sets]

    def _with_candidates_that_fit(self, ask: Ask, beside: Sequence[str] = ()) -> Ask:
        others = list(ask["compare_with"])
        while len(others) > 1 and not self.fits({ask["id"], *others, *beside}):
            others.pop()
        return ask | {"compare_with": others}

    def _bring_together(self, near: Neighbours, earlier: Iterable[Sequence[str]]) -> list[list[Ask]]:
        compared = Compared(len(self._matcher.ids))
        compared.add(self._matcher.rows_of(batch).tolist() for batch in earlier)
        return self._as_asks(uncompared_batches(near, compared, self._capacity, self._tokens), with_removals=False)

    def _add_closest_fixed(self, batches: list[list[Ask]], free: Sequence[str]) -> None:
        closest = self._matcher.closest(free, self._fixed, FIXED_AN_ITEM)
        for batch in batches:
            shown = {ask["id"] for ask in batch}
            for place in range(FIXED_AN_ITEM):
                for ask in batch:
                    for other, _ in closest[ask["id"]][place : place + 1]:
                        if place == 0 or self.fits(shown | {other}):
                            shown.add(other)
                            ask["compare_with"].append(other)

    def fits(self, items: Collection[str]) -> bool:
        if len(items) > self._capacity.items:
            return False
        return not self._tokens or sum(self._tokens[self._matcher.row[item]] for item in items) <= self._capacity.tokens

    def _as_asks(self, batches: list[list[int]], *, with_removals: bool) -> list[list[Ask]]:
        ids = self._matcher.ids
        asks = (
            [Ask(id=ids[row], compare_with=[], may_remove=with_removals and self.may_remove(ids[row])) for row in rows]
            for rows in batches
        )
        return list(map(self._with_places, asks))

    def _with_places(self, asks: list[Ask]) -> list[Ask]:
        if not self._arranges or len(asks) <= _ARRANGE_ABOVE:
            return asks
        places = {item: place for place, item in enumerate(side_by_side(self._matcher, shown_by(asks)))}
        return [ask | {"place": places[ask["id"]]} for ask in asks]


def removable(run: Run, intake: Intake) -> Callable[[str], bool]:
    """Return the test of whether the judge may remove an item."""
    protected = set(intake["never_remove"])
    return lambda item: run.settings.allow_removal and item not in protected


def _looking_back_only(batches: list[list[Ask]]) -> list[list[Ask]]:
    """Hide from each batch the items that a later one decides, so that no two batches make a cycle."""
    batch_of = {ask["id"]: number for number, batch in enumerate(batches) for ask in batch}
    return [
        [ask | {"compare_with": [o for o in ask["compare_with"] if batch_of.get(o, 0) <= number]} for ask in batch]
        for number, batch in enumerate(batches)
    ]
