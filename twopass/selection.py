"""A diverse sample of a list: exactly `budget` items, spread over its topics."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, Generic, TypeVar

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
from twopass.models.content import Content
from twopass.models.settings import Settings
from twopass.runtime import Context, set_up

Item = TypeVar("Item")

_LINKED_AT_MOST = 2_000
"""Linkage takes quadratic time, so a longer list is clustered by a sample of this size."""


@dataclass(frozen=True)
class Cluster(Generic[Item]):
    items: list[Item]
    chosen: list[Item]

    @property
    def size(self) -> int:
        return len(self.items)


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
    """Choose `budget` of the caller's own objects, in input order. The choice depends on `seed`, not on that order.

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
    given, sampling = as_list(items), _Sampling(budget, seed, clusters, Settings.of(settings, **changes), embeddings)
    contents = sampling.read(given)
    if budget == 0 or len(given) <= budget:
        return given[:budget]
    return [given[position] for position in sorted(sampling.chosen(sampling.queues(given, contents)))]


def diverse_clusters(
    items: Iterable[Item],
    budget: int,
    *,
    seed: int = 0,
    clusters: int | None = None,
    settings: Settings | None = None,
    embeddings: Embeddings | None = None,
    **changes: Any,
) -> list[Cluster[Item]]:
    """Return the clusters behind `select_diverse`'s choice with the same arguments, the largest first."""
    given, sampling = as_list(items), _Sampling(budget, seed, clusters, Settings.of(settings, **changes), embeddings)
    queues = sampling.queues(given, sampling.read(given))
    chosen = sampling.chosen(queues)
    return [Cluster([given[p] for p in own], [given[p] for p in own if p in chosen]) for own in map(sorted, queues)]


@dataclass(frozen=True)
class _Sampling:
    budget: int
    seed: int
    clusters: int | None
    settings: Settings
    embeddings: Embeddings | None

    def __post_init__(self) -> None:
        _check_count("budget", self.budget, least=0)
        if self.clusters is not None:
            _check_count("clusters", self.clusters, least=1)

    def read(self, items: list[Any]) -> list[Content]:
        records = read_records(items)
        fields = choose_fields(records, self.settings.id_field, self.settings.text_fields)
        fields.text.sort()  # they are found in input order
        return read_contents(records, fields)

    def queues(self, items: list[Any], contents: list[Content]) -> list[list[int]]:
        """Cluster the items, and list each cluster's positions in the order in which they are chosen."""
        if len(items) < 2:
            return [[0]] * len(items)
        records = read_records(items)
        positions = sorted(range(len(items)), key=lambda position: json.dumps(records[position], sort_keys=True))
        random.Random(self.seed).shuffle(positions)
        setup = set_up(self.settings, embeddings=self.embeddings, judge=LocalJudge)
        run = Context(setup).run(setup.job(None))
        matcher = run.matcher([contents[position] for position in positions])
        directions = matcher.directions(matcher.rows_of(matcher.ids))
        topics = _topics(directions, self.clusters or min(self.budget or 1, math.ceil(math.sqrt(len(items)))))
        queues = [_repeats_last(rows, matcher) for rows in sorted(topics, key=len, reverse=True)]
        run.finish()
        return [[positions[row] for row in rows] for rows in queues]

    def chosen(self, queues: list[list[int]]) -> set[int]:
        turns = (position for position in chain.from_iterable(zip_longest(*queues)) if position is not None)
        return set(islice(turns, self.budget))


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")


def _topics(vectors: Vectors, count: int) -> list[list[int]]:
    """Cluster the first rows, a random sample, by Ward's method. Each other row joins its nearest of those."""
    sample, rest = vectors[:_LINKED_AT_MOST], vectors[_LINKED_AT_MOST:]
    labels = fcluster(linkage(sample, "ward"), count, "maxclust")
    labelled = enumerate(chain(labels, labels[nearest(rest, sample, 1).ravel()]))
    return list(grouped((label, row) for row, label in labelled).values())


def _repeats_last(rows: list[int], matcher: Matcher) -> list[int]:
    """Reorder the rows so that one of each group of duplicates comes before a second of any."""
    seen: Counter[int] = Counter()
    turn = {}
    for row in rows:
        group = matcher.cluster_of(matcher.ids[row])
        seen[group] += 1
        turn[row] = seen[group]
    return sorted(rows, key=turn.__getitem__)
