"""The review queue.

**Measured**, with the local judge at standard effort and the shipped reader, which was trained on some of
these lists. The queue's order was chosen while looking at these figures, so none is held out. A merge is wrong if
the labels put its two items in different groups and do not call the pair borderline. A suggestion is right if they put
its two in one group. Each list has its own queue, whose first fifth is rounded up, and the counts are
pooled. Suggestions lengthen a queue, so the share is also given for the queue of merges alone.
"""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evals.publish import publish
from twopass import Result, deduplicate
from twopass.evaluation.cases import Case
from twopass.evaluation.metrics import pooled
from twopass.evaluation.scoring import Tally
from twopass.evaluation.suites import load_cases
from twopass.evaluation.tables import table
from twopass.review.queue import queue_of

_SUITES = ("people/uses", "people/uses-whole", "people/reviews", "people/arguments", "lists")
_COLUMNS = ["Queued", "Wrong merges", "In the first fifth", "Of the merges alone", "Suggestions", "Right"]


def sections(data: Path) -> Iterator[str]:
    suites = {name: load_cases([data / name]) for name in _SUITES} | {"starter": load_cases()}
    totals = {
        name: pooled(counts_of(case, deduplicate(**case.inputs, effort="standard")) for case in cases)
        for name, cases in suites.items()
    }
    totals["All"] = pooled(totals.values())
    yield table(["Suite", *_COLUMNS], [[name, *_cells(counts)] for name, counts in totals.items()])


def counts_of(case: Case, result: Result) -> Tally:
    queue = queue_of(result)
    counts, merges = Counter(queued=len(queue)), [query for query in queue if query.kind == "merge"]
    early, early_merges = (set(queries[: math.ceil(len(queries) / 5)]) for queries in (queue, merges))
    for query in queue:
        pair = frozenset((query.kept, query.other))
        if query.kind == "merge" and query.kept not in case.partners[query.other]:
            counts.update(wrong=1, early=int(query in early), early_merges=int(query in early_merges))
        elif query.kind == "suggestion":
            counts.update(suggested=1, right=int(pair in case.true_pairs))
    return counts


def _cells(counts: Tally) -> list[str]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.0%}" if counts[whole] else "-"

    wrong = [f"{counts['wrong']:,}", share("early", "wrong"), share("early_merges", "wrong")]
    return [f"{counts['queued']:,}", *wrong, f"{counts['suggested']:,}", share("right", "suggested")]


if __name__ == "__main__":
    publish("review", __doc__, sections)
