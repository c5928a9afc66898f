"""Which members of a group the evidence ties to its survivor."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from twopass.checks.resolution import Resolution
from twopass.evidence.matcher import Matcher
from twopass.models.verdicts import members_by_target

_UNLIKE = 0.02
"""A pair that scores less is no tie. Two unrelated items score about a third of this."""


def unsupported_members(resolution: Resolution, matcher: Matcher) -> set[str]:
    """Find the members that no chain of similar members ties to their survivor."""
    groups = [
        [survivor, *members]
        for survivor, members in members_by_target(resolution.verdicts).items()
        if not all(matcher.together(survivor, member) for member in members)
    ]
    matcher.evidence([(member, survivor) for survivor, *members in groups for member in members])  # in one batch
    return {member for group in groups for member in _cut_off(group, matcher)}


def _cut_off(group: list[str], matcher: Matcher) -> list[str]:
    survivor, *members = group
    clusters, scores = np.array([matcher.cluster_of(item) for item in group]), matcher.resemblances(group)
    scores[0, 1:] = scores[1:, 0] = list(matcher.scores([(m, survivor) for m in members]).values())
    _, parts = connected_components((scores >= _UNLIKE) | (clusters[:, None] == clusters), directed=False)
    return [item for item, part in zip(group, parts, strict=True) if part != parts[0]]
