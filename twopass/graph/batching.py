"""Cuts asks into batches."""

import math
import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from twopass.checks.ordering import SET_SIZE
from twopass.evidence.batches import LINKS_AN_ITEM, Compared, uncompared_batches
from twopass.evidence.candidates import Neighbours
from twopass.evidence.matcher import Matcher
from twopass.evidence.themes import side_by_side, themed_batches
from twopass.graph.state import State, phase_of
from twopass.graph.survivors import accepted_wordings
from twopass.judges.lines import item_tokens
from twopass.models.content import length_of
from twopass.models.questions import FIXED_AN_ITEM, Ask, Capacity, Node, packed, shown_by
from twopass.runtime import Run

_WORTH_MEETING = 0.02
"""The pair score from which survivors of different batches are brought together."""
_ARRANGE_ABOVE = 20
"""A batch of more items than this has its likely duplicates put side by side."""
_SURE = 0.85


class Batcher:
    """Cuts what a node wants to ask into batches that fit the judge's capacity. Each batch becomes one question."""

    def __init__(self, run: Run, state: State, node: Node) -> None:
        intake, phase = state["intake"], phase_of(state)
        self._protected = set(intake["never_remove"])
        self._matcher, self._capacity = run.matcher(intake["contents"]), run.capacity(intake["contents"])
        self._fixed, self._wordings = intake["fixed"], accepted_wordings(intake)
        self._node, self._phase, self._seed = node, phase, len(state["route"])
        self._settings, self._contents, self._decided = run.settings, intake["contents"], state["verdicts"]
        self._arranges = run.shows_evidence and node == "resolve_overlaps"
        self._tokens: list[int] = []
        if math.isfinite(self._capacity.tokens):
            chars, is_ranking = run.settings.max_item_chars, phase == "priority"
            self._tokens = [item_tokens(content, chars, is_ranking=is_ranking) for content in intake["contents"]]
        if phase == "overlap":
            self._capacity = replace(self._capacity, items=self._capacity.grouped_items or self._capacity.items)
        if phase == "order":
            self.show_at_most(SET_SIZE)

    @property
    def most_items(self) -> int:
        return self._capacity.items

    def may_remove(self, item: str) -> bool:
        return self._settings.allow_removal and item not in self._protected

    def show_at_most(self, items: int) -> None:
        self._capacity = replace(self._capacity, items=min(items, self._capacity.items))

    def by_similarity(self, free: Sequence[str], *, with_removals: bool = True) -> list[list[Ask]]:
        """Put similar items into one batch, with the accepted and pinned items that they may go into."""
        capacity = self._capacity
        heads = [item for item in self._fixed if item not in self._wordings]
        fits_whole = self.fits([*free, *heads])
        if self._fixed and not fits_whole:  # leave room for each item's closest fixed item
            capacity = Capacity(max(capacity.items // 2, 1), capacity.tokens / 2)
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

    def across_batches(self, standing: Mapping[str, int], compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        """Batch the similar survivors that were never `compared`.

        `standing` holds each one's group size: the more that two groups hold, the likelier it is that they are one.
        """
        rows, sizes = self._matcher.rows_of(list(standing)), np.zeros(len(self._matcher.ids))
        sizes[rows] = list(standing.values())
        near = self._matcher.neighbours(rows, rows).best(LINKS_AN_ITEM)
        worth = near.scores * sizes[near.rows] * sizes[near.others]
        return self._bring_together(near.where(worth >= _WORTH_MEETING), compared)

    def related_pairs(self, compared: Iterable[Sequence[str]]) -> list[list[Ask]]:
        """Batch the items that are on one subject and were never `compared`."""
        return self._bring_together(self._matcher.related(), compared)

    def again(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """Batch what repair asks, or what is asked anew after `show_at_most` has made the batches smaller."""
        if self._phase == "order":
            return self.shuffled_sets(list({ask["id"]: ask for ask in asks}.values()))
        if self._phase == "priority":  # the items that show where the bar is must not crowd out those that are asked
            return self.in_order([ask | {"compare_with": ask["compare_with"][: self.most_items // 2]} for ask in asks])
        if "concern" in asks[0]:
            return self._pair_batches(asks)
        to_group = {ask["id"]: ask.get("may_remove", False) for ask in asks}
        return self.by_similarity(list(to_group), with_removals=any(to_group.values()))

    def can_show(self, ask: Ask) -> bool:
        """Say whether repair can show an ask's items whole. Those that no prompt shortens it always can."""
        lengths = (length_of(self._contents[self._matcher.row[item]]) for item in shown_by([ask]))
        return max(lengths) <= self._settings.max_item_chars or self._whole_tokens(ask) <= self._capacity.tokens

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
        return batches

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

    def _pair_batches(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """Put pairs together as far as they fit. What no other item's text may sway gets a batch of its own."""
        shared = [ask for ask in asks if ask["concern"] == "pair" and self._settings.strategy != "pairs"]
        alone = [[ask] for ask in asks if ask["concern"] != "pair" or self._settings.strategy == "pairs"]
        return packed(shared, self._whole_tokens, Capacity(self.most_items // 2, self._capacity.tokens)) + alone

    def _whole_tokens(self, ask: Ask) -> int:
        contents = (self._contents[self._matcher.row[item]] for item in shown_by([ask]))
        return sum(item_tokens(content, length_of(content)) for content in contents) if self._tokens else 0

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
        return list(map(self._arranged, asks))

    def _arranged(self, asks: list[Ask]) -> list[Ask]:
        """Put likely duplicates side by side, and fold the sure ones into one line."""
        if not self._arranges or len(asks) <= _ARRANGE_ABOVE:
            return asks
        matcher, asked = self._matcher, {ask["id"] for ask in asks}
        places = {item: place for place, item in enumerate(side_by_side(matcher, shown_by(asks)))}
        for ask in asks:
            item, leader = ask["id"], matcher.group_of(ask["id"])[0]
            ask["place"] = places[item]
            if leader != item and leader in asked:
                ask["like"], ask["is_folded"] = leader, item not in self._decided and _is_sure(leader, item, matcher)
        return asks


def _is_sure(leader: str, item: str, matcher: Matcher) -> bool:
    """Say whether the trained reader is sure that two are the same. In a long item it can overlook a detail."""
    score, reading = matcher.evidence([(leader, item)])[0]
    return score >= _SURE and reading.is_graded and not reading.first_is_broader and matcher.is_short(item)
