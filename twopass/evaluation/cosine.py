"""The recipe of much research code as a baseline: all-MiniLM-L6-v2 and a cosine threshold."""

from pathlib import Path

from twopass.evaluation.cases import Case
from twopass.evaluation.trials import Output, Row
from twopass.evidence.neural.catalogue import MINILM
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.models.content import text_of

DEFAULT_THRESHOLD = 0.75
"""That of `community_detection` in sentence-transformers."""


def minilm(case: Case, threshold: float, models_dir: Path | None = None) -> Output:
    """Each item goes into the closest of the earlier survivors, if that is close enough."""
    encoder = SentenceEncoder(MINILM, folder_of(MINILM, models_dir, patience=30))
    vectors, ids = encoder.encode(list(map(text_of, case.contents))), case.ids
    kept: list[int] = []
    rows = []
    for row, item in enumerate(ids):
        cosines = vectors[kept] @ vectors[row]
        if kept and cosines.max() >= threshold:
            rows.append(Row(id=item, decision="absorb", absorbed_into=ids[kept[cosines.argmax()]]))
        else:
            kept.append(row)
            rows.append(Row(id=item, decision="keep"))
    return Output(rows=rows)
