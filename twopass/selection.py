"""A diverse sample of a list: exactly `budget` items, spread over its topics."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any, TypeVar

from langchain_core.embeddings import Embeddings
from scipy.cluster.hierarchy import fcluster, linkage

from twopass.errors import InputError
from twopass.evidence.index import nearest
from twopass.evidence.matcher import Matcher
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped
from twopass.intake.fields import choose_fields
from twopass.intake.items import as_list, read_contents, read_records
from twopass.judges.local import LocalJudge
from twopass.models.settings import Settings
from twopass.runtime import Context, set_up

Item = TypeVar("Item")

_LINKED_AT_MOST = 2_000
"""Linkage takes quadratic time, so a longer list is clustered by a sample of this size."""


def select_diverse(
    items: Iterable[Item],
    budget: int,
    *,
    seed: int = 0,
    clusters: int | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> list[Item]:
    """The caller's own objects, in input order. The choice depends on `seed` but not on that order.

    The clusters take turns, the largest first. No model is asked, and if all items fit, nothing is embedded.

    Args:
        items: As for `deduplicate`.
        budget: How many to choose.
        seed: Another seed gives another sample of the same clusters.
        clusters: How many topics to spread over. By default, the square root of the count, and at most `budget`.
        settings: Read from `TWOPASS_` variables if not given.
        embeddings: Any LangChain embeddings, in place of the default.
        **changes: Any field of `Settings`, such as `text_fields`.
    """
    _check_count("budget", budget, least=0)
    if clusters is not None:
        _check_count("clusters", clusters, least=1)
    settings = Settings.of(settings, **changes)
    given = as_list(items)
    records = read_records(given)
    fields = choose_fields(records, settings.id_field, settings.text_fields)
    fields.text.sort()  # they are found in input order
    contents = read_contents(records, fields)
    if budget == 0 or len(given) <= budget:
        return given[:budget]

    positions = sorted(range(len(given)), key=lambda position: json.dumps(records[position], sort_keys=True))
    random.Random(seed).shuffle(positions)
    setup = set_up(settings, embeddings=embeddings, judge=LocalJudge)
    matcher = Context(setup).run(setup.job(None)).matcher([contents[position] for position in positions])
    topics = _topics(matcher.vectors, clusters or min(budget, math.ceil(math.sqrt(len(given)))))
    queues = [_repeats_last(rows, matcher) for rows in sorted(topics, key=len, reverse=True)]
    turns = [row for row in chain.from_iterable(zip_longest(*queues)) if row is not None]
    return [given[position] for position in sorted(positions[row] for row in turns[:budget])]


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")


def _topics(vectors: Vectors, count: int) -> list[list[int]]:
    """Ward's clusters of the first rows, which the shuffle has made a fair sample. The rest join their nearest."""
    sample, rest = vectors[:_LINKED_AT_MOST], vectors[_LINKED_AT_MOST:]
    labels = fcluster(linkage(sample, "ward"), count, "maxclust")
    labelled = enumerate(chain(labels, labels[nearest(rest, sample, 1).ravel()]))
    return list(grouped((label, row) for row, label in labelled).values())


def _repeats_last(rows: list[int], matcher: Matcher) -> list[int]:
    """One of each group of duplicates comes before a second of any."""
    seen: Counter[int] = Counter()
    turn = {}
    for row in rows:
        group = matcher.cluster_of(matcher.ids[row])
        seen[group] += 1
        turn[row] = seen[group]
    return sorted(rows, key=turn.__getitem__)
