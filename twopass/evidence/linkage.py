"""Average linkage, cut at a score. SciPy's takes longer to import than a short list takes to judge."""

import numpy as np

from twopass.evidence.vectors import Vectors


def linked_groups(scores: Vectors, least: float) -> list[list[int]]:
    """Joins the two closest groups for as long as their mean score is at least `least`. Lone rows are left out.

    It follows best matches until two are each other's. To join those first gives the same groups.
    """
    means = np.maximum(scores, scores.T, dtype=np.float64)  # rounding may tell the two orders apart
    np.fill_diagonal(means, -np.inf)
    open_groups = {row: [row] for row in np.flatnonzero(means.max(axis=1) >= least).tolist()}
    closed, chain = list[list[int]](), list[int]()
    while open_groups:
        chain = chain or [next(iter(open_groups))]
        last = chain[-1]
        row = means[last]
        best = int(row.argmax())
        if row.item(best) < least or best not in open_groups:
            closed.append(open_groups.pop(chain.pop()))
            means[:, last] = -np.inf
        elif len(chain) > 1 and row.item(chain[-2]) >= row.item(best):
            kept, gone = sorted((chain.pop(), chain.pop()))
            ours, theirs = len(open_groups[kept]), len(open_groups[gone])
            means[kept] = means[:, kept] = (ours * means[kept] + theirs * means[gone]) / (ours + theirs)
            means[:, gone] = -np.inf
            open_groups[kept] += open_groups.pop(gone)
        else:
            chain.append(best)
    return sorted(sorted(group) for group in closed if len(group) > 1)
