"""The recipe of much research code as a baseline: all-MiniLM-L6-v2 and a cosine threshold."""

from pathlib import Path

from twopass.evaluation.cases import Case
from twopass.evaluation.trials import GivenDecision, SystemOutput
from twopass.evidence.neural.catalogue import MINILM
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.models.content import text_of

DEFAULT_THRESHOLD = 0.75
"""That of `community_detection` in sentence-transformers."""


def minilm(case: Case, threshold: float, models_dir: Path | None = None) -> SystemOutput:
    """Absorb each item into the closest earlier survivor, if their cosine reaches the threshold."""
    encoder = SentenceEncoder(MINILM, folder_of(MINILM, models_dir, patience=30))
    vectors, ids = encoder.encode(list(map(text_of, case.contents))), case.ids
    kept: list[int] = []
    rows = []
    for row, item in enumerate(ids):
        cosines = vectors[kept] @ vectors[row]
        if kept and cosines.max() >= threshold:
            rows.append(GivenDecision(id=item, decision="absorb", absorbed_into=ids[kept[cosines.argmax()]]))
        else:
            kept.append(row)
            rows.append(GivenDecision(id=item, decision="keep"))
    return SystemOutput(rows=rows)
