"""How many distinct ideas a pool holds, and how likely the next item is to be new.

The local judge keeps an item when in doubt, so its survivors overstate both. Likely repeats are counted as repeats.
"""

from collections import Counter

from twopass.judges.local import LocalJudge
from twopass.result import Result

_LIKELY_REPEAT = 0.2


def idea_sizes(whole: Result) -> list[int]:
    """Count the items of each distinct idea. A group joins another that it likely repeats, but never in a chain."""
    sizes = Counter(decision.home for decision in whole.decisions if decision.home)
    joined: set[str] = set()
    for each in whole.suggestions if whole.judge == LocalJudge.name else ():
        head, repeat = sorted(each.ids, key=lambda item: item not in joined)
        is_free = head in sizes and repeat in sizes and repeat not in joined
        if is_free and each.score >= _LIKELY_REPEAT and not each.approved:
            sizes[head] += sizes.pop(repeat)
            joined.add(head)
    return list(sizes.values())


def novelty_of(whole: Result) -> float:
    """Estimate the chance that the next item is new, as the share of items that nothing repeats (Good–Turing)."""
    return idea_sizes(whole).count(1) / len(whole.decisions) if whole.decisions else 1.0
