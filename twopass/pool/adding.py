"""One add, worked out with no lock held: what is known costs nothing, and the rest goes through the graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from twopass.evidence.documents import whole_text
from twopass.evidence.vectors import Vectors
from twopass.intake.intake import ReadItems
from twopass.models.decisions import Suggestion
from twopass.models.questions import Progress
from twopass.pool.arrivals import Arrival, Batch
from twopass.pool.descriptions import UNDESCRIBED
from twopass.pool.encoding import LocalModels, remembering, vectors_by_text
from twopass.pool.entries import Held, Version
from twopass.pool.heirs import regrouped
from twopass.pool.recall import as_accepted, in_reach, recall
from twopass.pool.removing import erased
from twopass.pool.results import batch_result, with_conflicts
from twopass.pool.settling import Settlement, known_wordings, settle
from twopass.pool.store import Store
from twopass.pool.updating import conflicts_by_model, conflicts_in, retire
from twopass.result import Result
from twopass.runtime import Setup


@dataclass(frozen=True)
class Adding:
    store: Store
    models: LocalModels
    setup: Setup
    on_progress: Callable[[Progress], None] | None

    def add(self, held: Held, batch: Batch) -> tuple[Held, Result]:
        """Return the pool as it is after the batch, and the batch's result."""
        held = erased(held, set(batch.lacking), self.models)
        settled, run = self._settled(held, batch)
        suggestions = _by_id(run.suggestions if run else [], batch, settled)
        held = regrouped(_after(held, batch, settled, run), settled.moved, settled.heirs, self.models)
        header = held.header.model_copy(update={"corrections": held.header.corrections | batch.corrections})
        held = held._replace(header=header, suggestions=[*held.suggestions, *suggestions])

        fresh = {each.id for each in batch.arrivals if each.kind in ("new", "changed")} - settled.waiting
        sent = [each.id for each in batch.arrivals if each.id not in settled.waiting]
        if not batch.supersede:
            sent = [item for item in sent if item in fresh and held.entries[item].decision.survives]
        if batch.supersede and self.setup.chat:
            conflicts = conflicts_by_model(held, sent, self.setup, run.calls if run else [])
        else:
            conflicts = conflicts_in(held, sent, self.models, is_thorough=batch.supersede)
        result = batch_result(header, batch, settled._replace(entries=held.entries), run, suggestions)
        pairs = [(new, old) for new, old in conflicts.pairs if batch.supersede and old not in batch.pinned]
        held, successors = retire(held, pairs, self.models) if pairs else (held, {})
        return held, with_conflicts(result, conflicts, successors, held.entries)

    def _settled(self, held: Held, batch: Batch) -> tuple[Settlement, Result | None]:
        worded = [each for each in batch.arrivals if each.kind in ("new", "changed")]
        ruled = {*batch.corrections.named(), *batch.pinned}
        verdicts = known_wordings((each for each in worded if each.id not in ruled), held.entries)
        stored = {entry.wording: entry.vector for entry in held.entries.values()}
        vectors = {each.name: stored[each.wording] for each in worded if each.name in verdicts}
        run = None
        if unknown := [each for each in batch.arrivals if each.kind != "known" and each.name not in verdicts]:
            encoded = self.models.encode([each.content for each in unknown], held.header.encoding)
            if any(len(vector) != encoded[0].nbytes for vector in stored.values()):
                raise self.store.damaged("a vector has the wrong length")
            vectors |= {each.name: vector.tobytes() for each, vector in zip(unknown, encoded, strict=True)}
            run = self._judged(held, unknown, encoded, batch)
            verdicts |= {decision.id: decision for decision in run.decisions}
        outgrown = [(f.ids[0], f.ids[1]) for f in (run.findings if run else ()) if f.kind == "broader_item"]
        return settle(held.entries, batch.arrivals, verdicts, vectors, outgrown, held.header.batches + 1), run

    def _judged(self, held: Held, arrivals: Sequence[Arrival], vectors: Vectors, batch: Batch) -> Result:
        header, contents = held.header, [each.content for each in arrivals]
        reopened = {each.id for each in arrivals if each.kind in ("undecided", "unranked")}
        settled = {item: entry for item, entry in held.entries.items() if entry.group not in reopened}
        named = {*(each.id for each in arrivals if each.kind == "changed"), *batch.corrections.named()}
        named.update(in_reach(settled, contents, header.fields))
        near = recall(settled, vectors, [content.get("scope", "") for content in contents], named & settled.keys())
        known = vectors_by_text(near, header) | dict(zip(map(whole_text, contents), vectors, strict=True))
        changes: dict[str, Any] = {"preset": header.preset, "rank_by": "", **UNDESCRIBED}
        if held.entries and self.setup.settings.band == "preset":
            changes["band"] = "off"  # how much of a later batch is new says nothing about the judge
        setup = replace(
            self.setup,
            settings=self.setup.settings.model_copy(update=changes),
            reading=ReadItems(header.fields, contents, as_accepted(near, header.fields)),
            adapt_toolkit=lambda toolkit: remembering(toolkit, header.encoding.encoder, known),
        )
        followed = {entry.decision.absorbed_into for entry in held.entries.values()}
        protected = [*batch.corrections.never_remove, *sorted(reopened & followed)]
        name_of = {each.id: each.name for each in arrivals}
        given = {
            "items": [each.record for each in arrivals],
            "context": header.context,
            "pinned": [each.name for each in arrivals if each.kind == "unranked" or each.id in batch.pinned],
            "prefer": [name_of[item] for item in batch.prefer if item in name_of],
            "corrections": batch.corrections.model_copy(update={"never_remove": protected, "texts": {}}),
        }
        from twopass.graph.invocation import Invocation

        return Invocation(given, setup, self.on_progress).run()


def _after(held: Held, batch: Batch, settled: Settlement, run: Result | None) -> Held:
    """Take the settled entries into the pool, and keep the texts that were edited."""
    header, sent = held.header, {each.id: each.record for each in batch.arrivals}
    arrived = header.arrived + sum(each.kind == "new" for each in batch.arrivals)
    changes: dict[str, Any] = {"batches": header.batches + 1, "arrived": arrived}
    if run:
        encoding = header.encoding.model_copy(update={"effort": run.effort})
        changes |= {"judge": run.judge, "models": run.models, "encoding": encoding}
    edited = [each.id for each in batch.arrivals if each.kind == "changed" and each.id not in settled.waiting]
    waiting = {item: record for item, record in held.waiting.items() if item not in sent}
    return held._replace(
        header=header.model_copy(update=changes),
        entries=settled.entries,
        waiting=waiting | {item: sent[item] for item in settled.waiting},
        versions=[*held.versions, *((item, Version(item, held.entries[item].record, "edited")) for item in edited)],
    )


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
