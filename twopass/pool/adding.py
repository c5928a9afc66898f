"""One add, inside the store's transaction: what is known costs nothing, and the rest goes through the graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from twopass.evidence.documents import whole_text
from twopass.evidence.vectors import Vectors
from twopass.graph.invocation import Invocation
from twopass.intake.intake import ReadItems
from twopass.models.decisions import Suggestion
from twopass.models.questions import Progress
from twopass.pool.arrivals import Arrival, Batch
from twopass.pool.encoding import encode, encoder_of, remembering
from twopass.pool.entries import Entries, Header
from twopass.pool.recall import recall
from twopass.pool.results import batch_result
from twopass.pool.settling import Settlement, known_wordings, settle
from twopass.pool.store import Store
from twopass.result import Result
from twopass.runtime import Setup


@dataclass(frozen=True)
class Adding:
    store: Store
    header: Header
    entries: Entries
    setup: Setup
    on_progress: Callable[[Progress], None] | None

    def add(self, batch: Batch) -> Result:
        worded = [each for each in batch.arrivals if each.kind in ("new", "changed")]
        ruled = {*batch.corrections.named(), *batch.pinned}
        verdicts = known_wordings((each for each in worded if each.id not in ruled), self.entries)
        stored = {entry.wording: entry.vector for entry in self.entries.values()}
        vectors = {each.name: stored[each.wording] for each in worded if each.name in verdicts}
        run = None
        if unknown := [each for each in batch.arrivals if each.kind != "known" and each.name not in verdicts]:
            encoder = encoder_of(self.header.encoding, self.setup, self.store.name)
            encoded = encode([each.content for each in unknown], encoder)
            if any(len(vector) != encoded[0].nbytes for vector in stored.values()):
                raise self.store.damaged("a vector has the wrong length")
            vectors |= {each.name: vector.tobytes() for each, vector in zip(unknown, encoded, strict=True)}
            run = self._judged(unknown, encoded, batch)
            verdicts |= {decision.id: decision for decision in run.decisions}
        outgrown = [(f.ids[0], f.ids[1]) for f in (run.findings if run else ()) if f.kind == "broader_item"]
        settled = settle(self.entries, batch.arrivals, verdicts, vectors, outgrown)
        suggestions = _by_id(run.suggestions if run else [], batch, settled)
        return batch_result(self._save(batch, settled, run, suggestions), batch, settled, run, suggestions)

    def _judged(self, arrivals: Sequence[Arrival], vectors: Vectors, batch: Batch) -> Result:
        header, contents = self.header, [each.content for each in arrivals]
        reopened = {each.id for each in arrivals if each.kind in ("undecided", "unranked")}
        settled = {item: entry for item, entry in self.entries.items() if entry.group not in reopened}
        named = {*(each.id for each in arrivals if each.kind == "changed"), *batch.corrections.named()}
        recalled = recall(
            settled, header.fields, vectors, [content.get("scope", "") for content in contents], named & settled.keys()
        )
        known = recalled.vectors | dict(zip(map(whole_text, contents), vectors, strict=True))
        changes: dict[str, Any] = {"preset": header.preset, "rank_by": ""}
        if self.entries and self.setup.settings.band == "preset":
            changes["band"] = "off"  # how much of a later batch is new says nothing about the judge
        setup = replace(
            self.setup,
            settings=self.setup.settings.model_copy(update=changes),
            reading=ReadItems(header.fields, contents, recalled.accepted),
            adapt_toolkit=lambda toolkit: remembering(toolkit, header.encoding.encoder, known),
        )
        followed = {entry.decision.absorbed_into for entry in self.entries.values()}
        protected = [*batch.corrections.never_remove, *sorted(reopened & followed)]
        name_of = {each.id: each.name for each in arrivals}
        given = {
            "items": [each.record for each in arrivals],
            "context": header.context,
            "pinned": [each.name for each in arrivals if each.kind == "unranked" or each.id in batch.pinned],
            "prefer": [name_of[item] for item in batch.prefer if item in name_of],
            "corrections": batch.corrections.model_copy(update={"never_remove": protected, "texts": {}}),
        }
        return Invocation(given, setup, self.on_progress).run()

    def _save(self, batch: Batch, settled: Settlement, run: Result | None, suggestions: list[Suggestion]) -> Header:
        changes: dict[str, Any] = {}
        if run:
            encoding = self.header.encoding.model_copy(update={"effort": run.effort})
            changes = {"judge": run.judge, "models": run.models, "encoding": encoding}
        header = self.header.model_copy(
            update=changes | {"corrections": self.header.corrections.without(settled.moved) | batch.corrections}
        )
        self.store.put_header(header)
        self.store.put_entries(settled.entries, self.entries)
        sent = {each.id: each.record for each in batch.arrivals}
        changed = [each.id for each in batch.arrivals if each.kind == "changed" and each.id not in settled.waiting]
        self.store.put_versions((item, self.entries[item].record) for item in changed)
        still_waiting = {item: record for item, record in self.store.waiting().items() if item not in sent}
        self.store.put_waiting(still_waiting | {item: sent[item] for item in settled.waiting})
        self.store.drop_suggestions_about(settled.moved)
        self.store.put_suggestions(suggestions)
        return header


def _by_id(suggestions: Sequence[Suggestion], batch: Batch, settled: Settlement) -> list[Suggestion]:
    """Name the suggestions' items by ID, and drop those about a text that is no longer, or not yet, in the pool."""
    changed = [each for each in batch.arrivals if each.kind == "changed"]
    gone = {*settled.moved, *(each.name for each in changed if each.id in settled.waiting)}
    ids: Mapping[str, str] = {each.name: each.id for each in changed}
    return [
        each.model_copy(update={"ids": tuple(ids.get(name, name) for name in each.ids)})
        for each in suggestions
        if gone.isdisjoint(each.ids)
    ]
