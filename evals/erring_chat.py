"""A simulated judge that makes mistakes at given rates, to show which of them the graph mends."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from twopass.evaluation.cases import Case
from twopass.evaluation.simulated import SimulatedChat, TrueVerdicts
from twopass.models.content import text_of

_LOOKALIKES = 3


@dataclass(frozen=True)
class ErrorRates:
    """Chances for each item."""

    omitted: float = 0
    missed: float = 0
    """A redundant item is kept."""
    misplaced: float = 0
    """An item goes into one that looks like it, but is no duplicate."""
    looped: float = 0
    """A group's survivor goes into one of its own members."""
    removed: float = 0
    stubborn: bool = False
    """The same item draws the same error every time, so asking again cannot help by luck."""


class ErringChat(SimulatedChat):
    def __init__(self, case: Case, rates: ErrorRates, seed: int = 0) -> None:
        super().__init__(case)
        self._rates, self._seed = rates, seed
        self._redundant = {
            item for group in case.labels.groups for item in sorted(group, key=self._narrow.__contains__)[1:]
        }

    def _verdicts(self, asked: Sequence[str], shown: Sequence[str], prompt: str, *, may_remove: bool) -> TrueVerdicts:
        rates, verdicts, in_question = self._rates, TrueVerdicts(), set(asked)
        chances = {item: random.Random(f"{self._seed} {item} {'' if rates.stubborn else prompt}") for item in shown}
        draws = {item: [chance.random() for _ in range(5)] for item, chance in chances.items()}
        # A missed duplicate is missed from either side, so turning the question round does not find it.
        noticed = {item for item in shown if not (draws[item][3] < rates.missed and item in self._redundant)}
        for item in asked:
            omits, removes, misplaces, _, loops = draws[item]
            group = self._group_among(item, noticed) if item in noticed else [item]
            verdict = self._verdict(item, group, in_question, may_remove=may_remove)
            if omits < rates.omitted:
                continue
            if verdict[0] == "irrelevant" or (may_remove and removes < rates.removed):
                verdict = ("irrelevant", None)
            elif misplaces < rates.misplaced and (lookalike := self._lookalike(item, chances[item])) in shown:
                verdict = ("subset", lookalike)
            elif verdict[0] == "keep" and len(group) > 1 and loops < rates.looped:
                verdict = ("subset", next(other for other in group if other != item))
            verdicts[item] = verdict
        return verdicts

    def _lookalike(self, item: str, chance: random.Random) -> str | None:
        """Choose one of the items that share most words with this one, and are no duplicates of it."""

        def shared_words(other: str) -> float:
            ours, theirs = (set(text_of(self._contents[each]).lower().split()) for each in (item, other))
            return len(ours & theirs) / len(ours | theirs)

        unrelated = sorted(self._contents.keys() - self._case.partners[item] - {item})
        return chance.choice(sorted(unrelated, key=shared_words)[-_LOOKALIKES:]) if unrelated else None
