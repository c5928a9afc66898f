"""The recipe of much research code as a baseline: all-MiniLM-L6-v2 and a cosine threshold."""

from functools import lru_cache
from pathlib import Path

from twopass.evaluation.cases import Case
from twopass.evaluation.trials import Output, Row
from twopass.evidence.neural.catalogue import ENGLISH
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.evidence.vectors import Vectors
from twopass.models.content import text_of

DEFAULT_THRESHOLD = 0.75
"""That of `community_detection` in sentence-transformers."""


def minilm(case: Case, threshold: float, models_dir: Path | None = None) -> Output:
    """Each item goes into the closest of the earlier survivors, if that is close enough."""
    vectors, ids = _encoded(tuple(map(text_of, case.contents)), models_dir), case.ids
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


@lru_cache(maxsize=256)
def _encoded(texts: tuple[str, ...], models_dir: Path | None) -> Vectors:
    """Kept, since a sweep of thresholds reads each list many times."""
    return SentenceEncoder(ENGLISH, folder_of(ENGLISH, models_dir, patience=30)).encode(texts)
