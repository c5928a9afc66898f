"""`check`, `search` and `history`: the questions to a pool, which store nothing and call no chat model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from twopass.checks.suggestions import rounded_down
from twopass.errors import InputError
from twopass.evidence.documents import whole_text
from twopass.evidence.resemblance import NEIGHBOURHOOD
from twopass.evidence.vectors import Vectors
from twopass.intake.items import content_of, has_field, read_records
from twopass.pool.arrivals import names_in, refuse_other_fields, spelled_as, wording_of
from twopass.pool.encoding import LocalModels, vectors_by_text
from twopass.pool.entries import Entries, Header, Version
from twopass.pool.index import SignIndex
from twopass.pool.recall import as_accepted, holders, in_reach, recall, vectors_of
from twopass.pool.removing import as_spelled_in, has_values
from twopass.pool.store import Store
from twopass.pool.updating import replaced_by

Status = Literal["new", "known", "conflicts"]

_SHORTLIST = 4 * NEIGHBOURHOOD
_ASKED = " asked"
"""A name for the item in question. No ID that was read from a file begins with a space."""


@dataclass(frozen=True)
class Match:
    """A survivor of the pool, as the answer to `check` or `search`. An item that is new matches none."""

    status: Status
    id: str | None = None
    item: Any = None
    score: float = 0.0
    """From `check`, the pair score if the item is known, and else the cosine of the two, as from `search`."""
    absorbed: dict[str, Any] = field(default_factory=dict)
    """The rest of its group by ID, which may hold a detail that `item` lacks."""


class Asking:
    def __init__(self, store: Store, models: LocalModels) -> None:
        self._store, self._models, self._index = store, models, SignIndex(store)

    def check(self, item: Any) -> Match:
        """Put the item to the clustering that an add would, against the same wordings."""
        records = read_records([item])
        if not (header := self._header()):
            return Match("new")
        (record,) = spelled_as(header.fields, records)
        refuse_other_fields([record], header.fields)
        if not (content := content_of(_ASKED, record, header.fields))["fields"]:
            raise InputError("the item has no text")
        asked, scope = content["id"], content.get("scope", "")
        vectors = self._models.encode([content], header.encoding)
        held, _ = self._nearest(header, vectors[0], scope, header.arrived if header.fields.near else _SHORTLIST)
        near = recall(held, vectors, [scope], in_reach(held, [content], header.fields))
        if copy := holders(near).get(wording_of(content)):
            return self._match("known", copy.group, near, 1.0)
        if not near:
            for name in (*header.fields.within, *header.fields.near):
                if not has_field([record], name):
                    remedy = "send an object with that field, which may be null"
                    raise InputError(f"nothing can be compared with an item that has no {name!r}; {remedy}")
            return Match("new")
        accepted = as_accepted(near, header.fields).contents
        known = vectors_by_text(near, header) | {whole_text(content): vectors[0]}
        matcher = self._models.matcher([*(each | {"is_fixed": True} for each in accepted), content], header, known)
        home = matcher.group_of(asked)[0]
        head = next((each.get("wording_of", home) for each in accepted if each["id"] == home), None)
        # A survivor is never replaced, so an item that covers more than it is new.
        if head and not all(matcher.is_broader(asked, other) for other in (home, head)):
            return self._match("known", head, near, rounded_down(matcher.scores([(home, asked)])[home, asked]))
        if older := replaced_by(asked, record, vectors[0], near, header.fields, matcher):
            return self._match("conflicts", older[0], near, _cosines(near, vectors[0])[older[0]])
        return Match("new")

    def search(self, text: str, k: int, where: Mapping[str, Any]) -> list[Match]:
        """Rank the groups by their closest wording. The shortlist grows until it holds `k` that are wanted."""
        if not isinstance(text, str) or not text.strip() or k < 1:
            raise InputError("search needs a text to look for, and a k of at least 1")
        if not (header := self._header()):
            return []
        fields, count, has_more = header.fields, max(_SHORTLIST, 4 * k), True
        (where,) = spelled_as(fields, [dict(where)])
        is_one_scope = fields.within and where.keys() >= set(fields.within) and not (fields.labelled or fields.near)
        scope = content_of("", {fields.text[0]: text, **where}, fields).get("scope") if is_one_scope else None
        (vector,) = self._models.encode([content_of("", text, fields)], header.encoding)
        found: dict[str, tuple[str, float]] = {}
        while has_more and len(found) < k:
            near, has_more = self._nearest(header, vector, scope, count)
            found, count = {}, 4 * count
            for item, score in sorted(_cosines(near, vector).items(), key=lambda each: -each[1]):
                if (home := near[item].decision.home) and has_values(near[item].record, where):
                    found.setdefault(home, (home if has_values(near[home].record, where) else item, score))
        if not found and where.keys() - set(names_in(fields)):  # only the whole pool tells if a name is misspelt
            with self._store.reading():
                records = [entry.record for entry in self._store.entries().values()]
            if (respelled := as_spelled_in(records, where)) != where:
                return self.search(text, k, respelled)
        return [self._match("known", item, near, score, where) for item, score in list(found.values())[:k]]

    def history(self, item: str) -> list[Version]:
        with self._store.reading():
            versions = self._store.versions()
            if not self._store.entries([item]):
                item = next((heir for heir, version in reversed(versions) if version.id == item), item)
            if not (entry := self._store.entries([item]).get(item)):
                raise InputError(f"{self._store.name} holds no item with the ID {item!r}")
        return [*(version for heir, version in versions if heir == item), Version(item, entry.record, "current")]

    def _match(
        self, status: Status, item: str, near: Entries, score: float, where: Mapping[str, Any] | None = None
    ) -> Match:
        """Give an entry with the rest of its group, of those that have the values in `where`."""
        with self._store.reading():
            group = self._store.entries([near[item].group], with_members=True)
        others = {other: e.record for other, e in group.items() if other != item and has_values(e.record, where or {})}
        return Match(status, item, near[item].record, score, others)

    def _header(self) -> Header | None:
        with self._store.reading():
            return self._store.header()

    def _nearest(self, header: Header, vector: Vectors, scope: str | None, count: int) -> tuple[Entries, bool]:
        with self._store.reading():
            return self._index.nearest(self._store.header() or header, vector, scope, count)


def _cosines(entries: Entries, vector: Vectors) -> dict[str, float]:
    cosines = vectors_of(entries, list(entries)) @ vector if entries else np.zeros(0)
    return {item: round(cosine, 3) for item, cosine in zip(entries, cosines.clip(0, 1).tolist(), strict=True)}
