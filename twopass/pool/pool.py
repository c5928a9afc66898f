"""`Pool`, the public interface to a growing set."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, Self

from anyio.from_thread import start_blocking_portal
from langchain_core.embeddings import Embeddings

from twopass.cache import digest
from twopass.chat.threads import in_thread
from twopass.errors import InputError
from twopass.intake.amounts import amounts_in
from twopass.intake.items import as_list, content_of, read_records
from twopass.log import logger
from twopass.models.corrections import Corrections
from twopass.models.findings import diagnostic
from twopass.models.questions import Progress
from twopass.models.settings import Settings
from twopass.models.validation import explained
from twopass.pool.adding import Adding
from twopass.pool.arrivals import Batch, arrival_of, fields_for, has_ids, read_batch, refuse_misuse
from twopass.pool.encoding import choose_encoding, encode, encoder_of, refuse_another
from twopass.pool.entries import Entries, Header, novelty_of, survivors_in
from twopass.pool.filling import Filling, Goal
from twopass.pool.store import Store
from twopass.pool.whole import apply_to, ordered, read_whole
from twopass.result import Result
from twopass.runtime import Model, Setup, set_up

Generate = Callable[[list[Any]], Iterable[Any] | Awaitable[Iterable[Any]]]

_REPEATED = "All or most of this batch repeats an earlier one. Its items have no IDs, so they were counted again."
_FEWEST_REPEATS, _MOST = 5, 0.75


class Pool:
    """A growing set of distinct ideas, which remembers every item that it was given.

    Args:
        path: Its SQLite file, which is made if need be. With none, the pool lives in memory.
        context: The goal or question that the items serve. The file remembers it.
        reembed: Encode every item anew, where the file was made with another encoder.
        model, settings, embeddings, on_progress, **changes: As for `deduplicate`.
    """

    def __init__(
        self,
        path: Path | str | None = None,
        context: str = "",
        *,
        model: Model | None = None,
        settings: Settings | None = None,
        embeddings: Embeddings | None = None,
        reembed: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
        **changes: Any,
    ) -> None:
        self._setup, self._context, self._on_progress = (
            set_up(settings, model, embeddings, **changes),
            context,
            on_progress,
        )
        self._store = Store(path)
        try:
            with (self._store.writing if reembed else self._store.reading)():
                if (header := self._store.header()) and reembed:
                    self._reembed(header)
                elif header:
                    refuse_another(header.encoding, self._setup, self._store.name)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def __len__(self) -> int:
        return len(self.survivors)

    @property
    def survivors(self) -> list[Any]:
        """One item for each distinct idea, as JSON data, in the order of arrival."""
        with self._store.reading():
            return survivors_in(self._store.entries())

    @property
    def novelty(self) -> float:
        """The chance that the next item, from the same source, is a new idea."""
        with self._store.reading():
            return novelty_of(entry.decision for entry in self._store.entries().values())

    def result(self) -> Result:
        """Return every item as one result. With `rank_by`, the model orders the survivors if they have changed."""
        return (
            ordered(self._store, self._for_a_run(), self._on_progress)
            if self._setup.settings.rank_by
            else read_whole(self._store)
        )

    def apply(self, plan: str, *, approve_all: bool = False) -> Result:
        """Record the edits in a plan of `result()` as a person's rulings, and perhaps the rest as approved."""
        return apply_to(self._store, plan, approve_all=approve_all)

    def add(
        self,
        items: Iterable[Any],
        *,
        corrections: Corrections | Mapping[str, Any] | None = None,
        pinned: Iterable[str] = (),
        prefer: Iterable[str] = (),
    ) -> Result:
        """Add all of a batch or none, and return its result, whose survivors are the new ideas.

        The other arguments are `deduplicate`'s. They rule on new items, and name them by their IDs in the pool.
        """
        with explained("corrections"):
            rulings = Corrections.model_validate(corrections or {})
        ids = {name: list(map(str, as_list(given, name))) for name, given in (("pinned", pinned), ("prefer", prefer))}
        added = self._add(
            as_list(items, text_fields=self._setup.settings.text_fields), may_edit=True, corrections=rulings, **ids
        )
        if any(finding.kind == "repeated_batch" for finding in added.findings):
            logger().warning("repeated_batch", message=_REPEATED)
        return added

    async def aadd(self, items: Iterable[Any], **rulings: Any) -> Result:
        return await in_thread(lambda: self.add(items, **rulings))

    def retry(self) -> Result:
        """Judge again what earlier adds left without a verdict or a priority."""
        with self._store.writing():
            if not (header := self._store.header()):
                return read_whole(self._store)
            header, entries = self._updated_header(header, []), self._store.entries()
            records = {item: e.record for item, e in entries.items() if e.decision.survives} | self._store.waiting()
            arrivals = [arrival_of(item, record, header, entries) for item, record in records.items()]
            still_open = [each for each in arrivals if each.kind != "known"]
            return self._adding(header, entries).add(Batch([each.record for each in still_open], still_open, []))

    def fill(self, generate: Generate, *, until: int, max_rounds: int = 20, patience: int = 3) -> Filling:
        """Add what `generate(survivors)` gives, until the pool holds `until` ideas or `patience` rounds bring none."""
        goal, rounds = Goal(until, max_rounds, patience), list[Result]()
        self.retry()
        with start_blocking_portal() as portal:  # one loop for all rounds, as a generator's client may be tied to it
            while not (stop := goal.stop(whole := read_whole(self._store), rounds)):
                rounds.append(self._add(as_list(portal.call(_awaited, generate(whole.survivors)))))
        return Filling(stop, len(whole.survivors), rounds)

    async def afill(self, generate: Generate, *, until: int, max_rounds: int = 20, patience: int = 3) -> Filling:
        """`fill` as a coroutine. An async generator runs on the caller's loop."""
        goal, rounds = Goal(until, max_rounds, patience), list[Result]()
        await in_thread(self.retry)
        while not (stop := goal.stop(whole := await in_thread(partial(read_whole, self._store)), rounds)):
            items = as_list(await _awaited(await in_thread(partial(generate, whole.survivors))))
            rounds.append(await in_thread(partial(self._add, items)))
        return Filling(stop, len(whole.survivors), rounds)

    def _add(self, items: list[Any], *, may_edit: bool = False, **rulings: Any) -> Result:
        records = read_records(items)
        with self._store.writing():
            if not (header := self._store.header()) and not items:
                return read_whole(self._store)
            header = self._updated_header(header or self._first_header(records), records)
            entries = self._store.entries()
            batch = read_batch(items, header, entries, len(entries))
            if items and not has_ids(records, header.fields):
                batch = self._counted_once_if_retried(batch, header, entries)
            batch = batch._replace(**rulings)
            refuse_misuse(batch, may_edit=may_edit)
            return self._adding(header, entries).add(batch)

    def _counted_once_if_retried(self, batch: Batch, header: Header, entries: Entries) -> Batch:
        """Give a batch with no IDs those that it had last time, if part of it is undecided. Else it counts again."""
        wordings = [each.wording for each in batch.arrivals]
        earlier = self._store.start_of_batch(key := digest(sorted(wordings)))
        if earlier is not None:
            retried = read_batch(batch.items, header, entries, earlier)
            if (kinds := {each.kind for each in retried.arrivals}) != {"known"} and kinds.isdisjoint(
                ("new", "changed")
            ):
                return retried
        self._store.put_batch(key, len(entries))
        repeats = sum(map({entry.wording for entry in entries.values()}.__contains__, wordings))
        if earlier is not None or repeats >= max(_FEWEST_REPEATS, _MOST * len(wordings)):
            return batch._replace(notes=[*batch.notes, diagnostic("repeated_batch", [], _REPEATED)])
        return batch

    def _first_header(self, records: Sequence[Any]) -> Header:
        settings = self._setup.settings
        fields = fields_for(records, None, settings)
        return Header(fields=fields, preset=settings.preset, encoding=choose_encoding(self._setup))

    def _updated_header(self, header: Header, records: Sequence[Any]) -> Header:
        """Apply the caller's settings to the header. One that is left at its default is taken from the pool."""
        settings = self._setup.settings
        if settings.preset not in ("ideas", header.preset):
            raise InputError(f"preset was fixed when the pool was made, as {header.preset}")
        fields = fields_for(records, header, settings) if records else header.fields
        if fields.weight and fields.weight != header.fields.weight:
            amounts_in([entry.record for entry in self._store.entries().values()], fields.weight)
        changes = {"fields": fields, "context": self._context or header.context, "is_prioritized": settings.prioritize}
        return header.model_copy(update=changes)

    def _reembed(self, header: Header) -> None:
        entries, encoding = self._store.entries(), choose_encoding(self._setup)
        contents = [content_of(item, entry.record, header.fields) for item, entry in entries.items()]
        vectors = encode(contents, encoder_of(encoding, self._setup, self._store.name))
        fresh = {item: entries[item]._replace(vector=row.tobytes()) for item, row in zip(entries, vectors, strict=True)}
        self._store.put_entries(fresh, entries)
        self._store.put_header(header.model_copy(update={"encoding": encoding}))

    def _adding(self, header: Header, entries: Entries) -> Adding:
        self._store.suggestions()  # an add does not read them, and must not build on a damaged pool
        return Adding(self._store, header, entries, self._for_a_run(), self._on_progress)

    def _for_a_run(self) -> Setup:
        """Give a run its own stop signal, so that an interrupt stops that run and not the pool."""
        return replace(self._setup, stop=Event())


async def _awaited(items: Iterable[Any] | Awaitable[Iterable[Any]]) -> Iterable[Any]:
    return await items if inspect.isawaitable(items) else items
