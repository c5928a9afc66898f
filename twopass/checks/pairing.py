"""Pass 1 for a model that cannot group: the evidence's groups, changed by a yes or no on each doubtful pair."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from twopass.checks.triage import UNMATCHED, by_evidence
from twopass.evidence.matcher import Matcher
from twopass.models.verdicts import Pair, Verdict, keep, unresolved

_FIRM = 0.4
"""A small model says "no" to most true pairs near the threshold. From this score that would not tip the odds."""
_HOMES_TRIED, _NEAR_MISS = 3, 0.2
_FEWEST_ASKED, _ITEMS_PER_PAIR = 15, 4

Answers = Mapping[Pair, bool]


@dataclass(frozen=True)
class Pairing:
    free: Sequence[str]
    linked: dict[str, str]
    doubtful: dict[str, str]
    """Weak links, and near misses of items that stand alone."""

    @classmethod
    def of(cls, free: Sequence[str], fixed: Collection[str], matcher: Matcher, *, trusts_a_no: bool) -> Self:
        linked = {item: leader for item in free if (leader := matcher.group_of(item)[0]) != item}
        open_to_doubt = list(linked.items()) if trusts_a_no else []
        weak = [pair for pair, score in matcher.scores(open_to_doubt).items() if score < _FIRM]
        scores = matcher.scores([*weak, *_near_misses([i for i in free if i not in linked], fixed, matcher)])
        closest_calls = sorted(scores, key=lambda pair: abs(scores[pair] - matcher.rule.min_score))
        return cls(free, linked, dict(closest_calls[: max(_FEWEST_ASKED, len(free) // _ITEMS_PER_PAIR)]))

    def unanswered(self, answers: Answers) -> list[Pair]:
        return [pair for pair in self.doubtful.items() if pair not in answers]

    def verdicts(self, answers: Answers, matcher: Matcher) -> dict[str, Verdict]:
        merges = by_evidence(self.linked | self.doubtful, matcher)
        return {item: self._verdict(item, answers, merges) for item in self.free}

    def _verdict(self, item: str, answers: Answers, merges: dict[str, Verdict]) -> Verdict:
        """A yes or no holds neither a kind nor a reason, so those are the evidence's."""
        if (home := self.doubtful.get(item) or self.linked.get(item)) is None:
            return UNMATCHED
        if is_same := answers.get((item, home)):
            return merges[item] | {"source": "judge"}
        if item not in self.doubtful:
            return merges[item]
        if is_same is None:
            return unresolved(f"No answer on {home!r}, so kept.", "rule")
        return keep(f"Not the same as {home!r}.")


def _near_misses(leaders: Sequence[str], fixed: Collection[str], matcher: Matcher) -> list[Pair]:
    """Of two items only the lesser may go into the other, and only into one that stays. So no links chain."""
    standing = {item: (item in fixed, len(matcher.group_of(item)), -matcher.row[item]) for item in (*fixed, *leaders)}
    alone = [item for item in leaders if len(matcher.group_of(item)) == 1]
    closest = matcher.closest(alone, list(standing), _HOMES_TRIED)
    pairs = [(item, other) for item in alone for other, _ in closest[item] if standing[other] > standing[item]]
    found = sorted(zip(pairs, matcher.evidence(pairs), strict=True), key=lambda each: each[1].score)
    best = {pair[0]: pair for pair, each in found if each.score >= _NEAR_MISS and not each.reading.splits}
    return [(item, other) for item, other in best.values() if other not in best]
