"""Nothing is merged unread: what a merge needs if no chat model, person or judge of the caller's makes it.

A reader sees two items whole and says how they relate; a judge answers the graph's questions about a list. The local
judge, the cascade, the pool and the drop-ins all take their groups from `clustering.py`, which asks this rule.
"""

from typing import NamedTuple

from twopass.evidence.pairs import Evidence
from twopass.evidence.reading.protocol import CONFIRMED, Reading
from twopass.models.settings import Preset

_CONFIRMED_CLAIM = 0.9
"""A claim that is nearly the same is another claim."""


class MergeRule(NamedTuple):
    preset: Preset
    min_score: float

    def allows(self, evidence: Evidence) -> bool:
        """Whether the first of a pair may absorb the second. However high their score, a reader must confirm it."""
        return evidence.score >= self.min_score and self.confirms(evidence.reading)

    def allows_either_way(self, evidence: Evidence) -> bool:
        return self.allows(evidence) or self.allows(evidence.reversed())

    def confirms(self, reading: Reading) -> bool:
        """Whether the reader finds that nothing would be lost. A claim goes only into one that says as much."""
        if reading.splits:
            return False
        return reading.overlap >= CONFIRMED if self.preset == "ideas" else reading.first_covers >= _CONFIRMED_CLAIM
