"""The review queue.

**Measured**, with the local judge at standard effort and the shipped weights, which were fitted on all these lists but
the starter suite. The queue's order was chosen while looking at these figures, so none is held out. A merge is wrong if
the labels put its two items in different groups and do not call the pair borderline. A suggestion is right if they put
its two in one group. Each list has its own queue, whose first fifth is rounded up, and the counts are pooled.
"""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evals.publish import publish
from twopass import Result, deduplicate
from twopass.evaluation.cases import Case
from twopass.evaluation.metrics import pooled
from twopass.evaluation.scoring import Counts
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.review.queue import queue_of

_SUITES = ("people/uses", "people/uses-whole", "people/reviews", "people/arguments", "lists")
_COLUMNS = [
    "Queued",
    "Wrong merges",
    "In the first fifth",
    "The most possible",
    "Right suggestions",
    "In the first half",
]


def sections(data: Path) -> Iterator[str]:
    suites = {name: load_cases([data / name]) for name in _SUITES} | {"starter": load_cases()}
    totals = {
        name: pooled(counts_of(case, deduplicate(**case.inputs, effort="standard")) for case in cases)
        for name, cases in suites.items()
    }
    totals["All"] = pooled(totals.values())
    yield table(["Suite", *_COLUMNS], [[name, *_cells(counts)] for name, counts in totals.items()])


def counts_of(case: Case, result: Result) -> Counts:
    queue = queue_of(result)
    fifth, counts = math.ceil(len(queue) / 5), Counter(queued=len(queue))
    for place, query in enumerate(queue):
        pair = frozenset((query.kept, query.other))
        if query.kind == "merge" and query.kept not in case.partners[query.other]:
            counts.update(wrong=1, wrong_early=int(place < fifth))
        elif query.kind == "suggestion" and pair in case.true_pairs:
            counts.update(missed=1, missed_early=int(2 * place < len(queue)))
    counts["room"] = min(fifth, counts["wrong"])
    return counts


def _cells(counts: Counts) -> list[str]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.0%}" if counts[whole] else "-"

    wrong = [f"{counts['wrong']:,}", share("wrong_early", "wrong"), share("room", "wrong")]
    return [f"{counts['queued']:,}", *wrong, f"{counts['missed']:,}", share("missed_early", "missed")]


if __name__ == "__main__":
    publish("review", __doc__, sections)
