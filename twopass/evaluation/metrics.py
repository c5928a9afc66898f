"""Ratios of pooled counts, with bootstrap intervals over lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, FiniteFloat

from twopass.evaluation.scoring import Tally

_RESAMPLES = 2_000


class Ratio(NamedTuple):
    """A weighted sum of counts over another."""

    above: dict[str, int]
    below: dict[str, int]

    def terms(self, counts: Tally) -> tuple[int, int]:
        above, below = (sum(weight * counts[name] for name, weight in side.items()) for side in self)
        return above, below


def share(part: str, whole: str) -> Ratio:
    return Ratio({part: 1}, {whole: 1})


METRICS = {
    "f1": Ratio({"right_pairs": 2}, {"merged_pairs": 1, "true_pairs": 1}),
    "caught": Ratio({"redundant": 1, "redundant_left": -1}, {"redundant": 1}),
    "lost": share("lost", "losable"),
    "precision": share("right_absorptions", "absorptions"),
    "survival": share("survivors", "items"),
    "direction_errors": share("reversed", "directed"),
    "across_sides": share("across_sides", "sided"),
    "irrelevant_removed": share("irrelevant_gone", "irrelevant"),
    "priority_accuracy": share("ranked_right", "ranked"),
    "always_primary": share("truly_primary", "ranked"),
    "stability": Ratio({"stable_pairs": 2}, {"compared_pairs": 1}),
}


class Figure(BaseModel):
    """A value and its 95% interval. One list alone gives no interval."""

    value: FiniteFloat
    low: float | None = None
    high: float | None = None


def pooled(counts: Iterable[Tally]) -> Tally:
    total: Tally = Counter()
    for each in counts:
        total.update(each)
    return total


def figure(ratio: Ratio, by_list: Sequence[Tally], minus: Sequence[Tally] | None = None) -> Figure | None:
    """Work out a ratio with its interval, or its difference from `minus` on the same lists. None if undefined.

    Whole lists are resampled, because the runs on one list are not independent.
    """
    size = len(by_list)
    if not size:
        return None
    draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, _RESAMPLES)
    times_drawn = np.vstack([np.ones(size), draws])

    def values(counts: Sequence[Tally]) -> np.ndarray:
        above, below = (times_drawn @ np.array([ratio.terms(each) for each in counts])).T
        return np.asarray(above / np.where(below > 0, below, np.nan))

    value, *resampled = values(by_list) - (0 if minus is None else values(minus))
    if np.isnan(value):
        return None
    low, high = np.nanpercentile(resampled, [2.5, 97.5]) if size > 1 else (None, None)
    return Figure(value=value, low=low, high=high)
