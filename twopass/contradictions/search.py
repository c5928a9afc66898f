"""Pairs related items, and has a judge look at them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings

from twopass.chat.threads import in_thread, wait_for
from twopass.choices import Model, set_up
from twopass.contradictions.inquiry import Inquiry, Pair
from twopass.contradictions.report import Contradictions
from twopass.contradictions.wording import by_wording
from twopass.graph.runs import caller_for, likeness_for
from twopass.intake.fields import choose_fields
from twopass.intake.items import as_list, read_cards, read_records
from twopass.models.settings import Settings
from twopass.similarity.space import Space

_RELATED = 0.25
"""The cosine, with the list's own topic taken out, from which two items speak of the same thing."""


def find_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """The pairs of items that cannot both hold. The arguments are those of `deduplicate`.

    With no model, only contradictions in nearly the same wording are found.
    Bad input raises `InputError`. A judge's failure does not raise: see `Contradictions.status`.
    """
    search = afind_contradictions(items, context, model=model, settings=settings, embeddings=embeddings, **changes)
    return wait_for(search)


async def afind_contradictions(
    items: Iterable[Any],
    context: str = "",
    *,
    model: Model | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> Contradictions:
    """`find_contradictions` as a coroutine."""
    setup = set_up(settings, model, embeddings, **changes)
    settings = setup.settings
    records = read_records(as_list(items))
    cards = read_cards(records, choose_fields(records, settings.id_field, settings.text_fields))
    if len(cards) < 2:
        return Contradictions(skipped=[card["id"] for card in cards], judge=setup.judge_name)

    space = await in_thread(lambda: likeness_for(cards, settings, setup).space)
    related = _related(space)
    if setup.chat:
        with setup.tracing():
            found = await Inquiry(space, context, caller_for(setup.chat, settings), settings).run(related)
    else:
        found = await in_thread(lambda: by_wording(space, related))
    paired = {space.ids[row] for pair in related for row in pair}
    found.skipped = [item for item in space.ids if item not in paired]
    return found


def _related(space: Space) -> dict[Pair, float]:
    """Each pair of near neighbours once, with its cosine. The pair score will not do: it is for duplicates."""
    everything = space.rows_of(space.ids)
    rows, others, _ = space.neighbours(everything, everything)
    pairs = sorted({(min(pair), max(pair)) for pair in zip(rows.tolist(), others.tolist(), strict=True)})
    cosines = {(a, b): float(np.dot(space.vectors[a], space.vectors[b])) for a, b in pairs}
    return {pair: cosine for pair, cosine in cosines.items() if cosine >= _RELATED}
