"""The models that one list is read with, and which ones suit it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from twopass.evidence.compute import CPU, HERE, Compute
from twopass.evidence.documents import Document
from twopass.evidence.encoders import Encoder
from twopass.evidence.neural.catalogue import ENGLISH, ENTAILMENT, MULTILINGUAL, HubModel
from twopass.evidence.neural.networks import Entailment, EntailmentNetwork, SentenceEncoder
from twopass.evidence.text.spelling import is_english
from twopass.evidence.weights import Weights, shipped_weights
from twopass.evidence.wordllama import WordLlama

_FOREIGN_SHARE, _SAMPLED = 0.3, 300
_QUANTIZED_FROM = 2_000


@dataclass(frozen=True)
class Toolkit:
    encoder: Encoder
    """Reads every item."""
    weights: Weights
    """As fitted for these encoders."""
    sentences: Encoder | None = None
    """Also reads the short items."""
    entailment: Entailment | None = None
    is_multilingual: bool = False
    unseen: int = 0
    """The items of a pool that the run does not hold. They make it a longer list all the same."""
    executor: Executor | None = None
    """Where the words of pairs are compared."""

    @property
    def names(self) -> list[str]:
        return [model.name for model in (self.encoder, self.sentences, self.entailment) if model]


def models_for(documents: Sequence[Document], *, has_encoder: bool) -> list[HubModel]:
    """What standard effort needs for this list. Long English items need nothing."""
    short = [document for document in documents if document.is_short]
    if len(documents) < 2:
        return []
    if not is_foreign(documents):
        return [] if len(short) < 2 else [ENTAILMENT] if has_encoder else [ENGLISH, ENTAILMENT]
    has_english = sum(is_english(document.text) for document in _sample(short)) > max(1, len(_sample(short)) / 4)
    return [*([] if has_encoder else [MULTILINGUAL]), *([ENTAILMENT] if has_english else [])]


def is_mostly_short(documents: Sequence[Document]) -> bool:
    sample = _sample(documents)
    return 2 * sum(document.is_short for document in sample) >= len(sample)


def is_foreign(documents: Sequence[Document]) -> bool:
    sample = _sample(documents)
    return sum(not is_english(document.text) for document in sample) > _FOREIGN_SHARE * len(sample)


def toolkit_of(
    folders: Mapping[HubModel, Path], own: Encoder | None = None, compute: Compute = HERE, items: int = 0
) -> Toolkit:
    """No weights were fitted for a user's `own` encoder, so it borrows those of the one that works alone."""

    def parts(model: HubModel) -> tuple[HubModel, Path, Compute]:
        is_worth_rounding = items >= _QUANTIZED_FROM and compute.provider == CPU
        return model.quantized() if is_worth_rounding else model, folders[model], compute

    entailment = EntailmentNetwork(*parts(ENTAILMENT)) if ENTAILMENT in folders else None
    toolkit = partial(Toolkit, entailment=entailment, executor=compute.executor)
    if own or MULTILINGUAL in folders:
        encoder = own or SentenceEncoder(*parts(MULTILINGUAL))
        return toolkit(encoder, shipped_weights("multilingual"), is_multilingual=True)
    if ENGLISH in folders:
        return toolkit(WordLlama(), shipped_weights("english"), SentenceEncoder(*parts(ENGLISH)))
    return toolkit(WordLlama(), shipped_weights("table"))


def _sample(documents: Sequence[Document]) -> Sequence[Document]:
    return documents[:: len(documents) // _SAMPLED + 1]
