"""Turns an effort into the models that read a list, and says what they cannot do for it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twopass.errors import InputError
from twopass.evidence.compute import Compute
from twopass.evidence.documents import Document
from twopass.evidence.encoders import Encoder
from twopass.evidence.neural.catalogue import HubModel
from twopass.evidence.neural.hub import Unavailable, folder_of
from twopass.evidence.toolkit import Toolkit, is_foreign, is_mostly_short, models_for, toolkit_of
from twopass.log import logger
from twopass.models.findings import Diagnostic, diagnostic
from twopass.models.settings import Effort, Settings

_SECONDS_UNLESS_ASKED, _SECONDS_IF_ASKED = 6, 30


def toolkit_for(
    documents: Sequence[Document], effort: Effort | None, settings: Settings, own: Encoder | None, compute: Compute
) -> tuple[Toolkit, Effort, list[Diagnostic]]:
    models = [] if effort == "fast" else models_for(documents, has_encoder=own is not None)
    folders, effort, notes = folders_for(models, effort, settings)
    toolkit = toolkit_of(folders, own, compute, len(documents))
    return toolkit, effort, [*notes, *_limits(documents, effort, toolkit)]


def folders_for(
    models: Sequence[HubModel], effort: Effort | None, settings: Settings
) -> tuple[dict[HubModel, Path], Effort, list[Diagnostic]]:
    """With no `effort` it is standard, or fast if the models cannot be had: programs must go on working offline."""
    try:
        patience = _SECONDS_IF_ASKED if effort else _SECONDS_UNLESS_ASKED
        return {model: folder_of(model, settings.models_dir, patience) for model in models}, effort or "standard", []
    except Unavailable as error:
        if effort:
            remedy = "connect once, name a folder that holds it with models_dir, or choose effort fast"
            raise InputError(f"standard effort needs its models: {error}; {remedy}") from None
        logger().warning("effort_fallback", cause=str(error))
        return {}, "fast", [diagnostic("effort_fallback", [], f"Fell back to fast effort: {error}.")]


def _limits(documents: Sequence[Document], effort: Effort, toolkit: Toolkit) -> Iterator[Diagnostic]:
    if len(documents) < 2:
        return
    if effort == "fast" and is_mostly_short(documents):
        message = "At fast effort, paraphrases of short items like these are often missed. Standard effort finds more."
        yield diagnostic("short_items", [], message)
    if effort != "fast" and is_foreign(documents):
        message = (
            f"The list is not in English, so {toolkit.encoder.name} read it. The entailment model knows only English: "
            "opposites in other words can merge, narrow is told from broad by words alone, and near-identical texts "
            "that differ in a word stay apart."
        )
        yield diagnostic("not_english", [], message)
