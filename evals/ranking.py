"""Ordering by a criterion.

**Simulated**, through the real graph, prompts and parser. Each of 500 survivors has a true quality drawn from N(0, 1).
The judge sees it with fresh noise of deviation 0.5 in every call, adds 0.3 to the item shown first, and is shown at
most 40 items. The Swiss tournament has the same judge: in each of five rounds, items with about as many wins meet in
pairs, in random order, and ties in the final table go by the opponents' wins. Each figure is of 20 seeds.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from scipy.stats import spearmanr

from evals.noisy_ranker import NoisyRanker
from evals.publish import publish
from twopass import deduplicate
from twopass.evaluation.tables import table

_ITEMS, _SEEDS, _TOP, _SWISS_ROUNDS = 500, 20, 10, 5


def sections(_: Path) -> Iterator[str]:
    rows = []
    for name, rank in (("twopass", _by_twopass), ("A Swiss tournament", _by_swiss)):
        found, agreements, calls = [], [], []
        for seed in range(_SEEDS):
            chance = random.Random(f"qualities {seed}")
            qualities = {f"Idea {number}": chance.gauss(0, 1) for number in range(_ITEMS)}
            order, spent = rank(list(qualities), NoisyRanker(qualities, seed))
            found.append(len(set(order[:_TOP]).intersection(sorted(qualities, key=qualities.__getitem__)[-_TOP:])))
            agreements.append(-spearmanr([qualities[item] for item in order], range(_ITEMS)).statistic)
            calls.append(spent / _ITEMS)
        rows.append([name, f"{fmean(found):.2f}", min(found), f"{fmean(agreements):.2f}", f"{fmean(calls):.2f}"])
    yield table(["Method", "Of the true top 10", "Worst seed", "Rank correlation, all 500", "Calls an item"], rows)


def _by_twopass(items: Sequence[str], judge: NoisyRanker) -> tuple[list[str], int]:
    everyone = list(map(str, range(len(items))))
    settings = {"prioritize": False, "similarity_checks": False, "band": "off", "effort": "fast"}
    result = deduplicate(items, model=judge, rank_by="quality", pinned=everyone, **settings)  # type: ignore[arg-type]
    return result.raise_for_status().top(), len(result.calls)


def _by_swiss(items: Sequence[str], judge: NoisyRanker) -> tuple[list[str], int]:
    chance, wins = random.Random(0), Counter[str]()
    opponents: dict[str, list[str]] = {item: [] for item in items}
    for _ in range(_SWISS_ROUNDS):
        standing = sorted(chance.sample(items, len(items)), key=lambda item: -wins[item])
        for one, other in zip(standing[::2], standing[1::2], strict=True):
            wins[judge.ordered(chance.sample([one, other], 2))[0]] += 1
            opponents[one].append(other)
            opponents[other].append(one)
    table_order = sorted(items, key=lambda item: (-wins[item], -sum(wins[other] for other in opponents[item])))
    return table_order, wins.total()


if __name__ == "__main__":
    publish("ranking", __doc__, sections)
