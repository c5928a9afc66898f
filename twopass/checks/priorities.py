"""The checks on pass 2."""

from collections.abc import Mapping, Sequence

from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.verdicts import Rank

LONG_LIST = 8


def missing_priorities(survivors: Sequence[str], ranks: Mapping[str, Rank]) -> list[Diagnostic]:
    return [
        diagnostic("missing_priority", [item], f"{item!r} got no priority.") for item in survivors if item not in ranks
    ]


def uniform_priorities(survivors: Sequence[str], ranks: Mapping[str, Rank]) -> list[Diagnostic]:
    judged = [item for item in survivors if item in ranks and ranks[item]["source"] in ("judge", "heuristic")]
    labels = {ranks[item]["priority"] for item in judged}
    if len(judged) < LONG_LIST or len(labels) > 1:
        return []
    return [diagnostic("uniform_priority", judged, f"All {len(judged)} survivors were called {labels.pop()}.")]
