"""How many distinct ideas a pool holds, and how likely the next item is to be new.

The local judge keeps an item when in doubt, so its survivors overstate both. Likely repeats are counted as repeats.
"""

from collections import Counter

from scipy.cluster.hierarchy import DisjointSet

from twopass.judges.local import LocalJudge
from twopass.result import Result

_LIKELY_REPEAT = 0.2


def idea_sizes(whole: Result) -> list[int]:
    """Count the items of each distinct idea. Two groups are one if an open suggestion makes that likely."""
    sizes = Counter(decision.home for decision in whole.decisions if decision.home)
    ideas = DisjointSet(sizes)
    for each in whole.suggestions if whole.judge == LocalJudge.name else ():
        if each.score >= _LIKELY_REPEAT and not each.approved:
            ideas.merge(*each.ids)
    return [sum(map(sizes.__getitem__, idea)) for idea in ideas.subsets()]


def novelty_of(whole: Result) -> float:
    """Estimate the chance that the next item is new, as the share of items that nothing repeats (Good–Turing)."""
    return idea_sizes(whole).count(1) / len(whole.decisions) if whole.decisions else 1.0
