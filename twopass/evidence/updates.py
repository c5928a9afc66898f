"""Decides whether a newer fact replaces an older one, as "Lives in Berlin" does "Lives in Munich"."""

from collections.abc import Sequence

from twopass.evidence.matcher import Matcher
from twopass.models.verdicts import Pair


def supersedes(matcher: Matcher, pairs: Sequence[Pair]) -> list[bool]:
    """For each pair of a newer and an older item, whether the newer replaces the older."""
    return [reading.is_graded and reading.is_contradiction for reading in matcher.readings(pairs)]
