"""`Pool`, the public interface to a growing set."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Self, TypeVar

from anyio.from_thread import start_blocking_portal

from twopass.chat.budget import Budget
from twopass.chat.threads import in_thread
from twopass.errors import InputError
from twopass.evidence.wordllama import WordLlama
from twopass.intake.amounts import amounts_in
from twopass.intake.items import as_list, content_of, read_records
from twopass.models.calls import Call
from twopass.models.corrections import Corrections
from twopass.models.questions import Progress
from twopass.models.settings import Settings
from twopass.models.validation import explained
from twopass.pool.adding import Adding
from twopass.pool.arrivals import Batch, arrival_of, fields_for, refuse_misuse
from twopass.pool.asking import Asking, Match
from twopass.pool.descriptions import described, with_gains
from twopass.pool.encoding import LocalModels
from twopass.pool.entries import Header, Held, Version, survivors_in
from twopass.pool.filling import Filling, Goal
from twopass.pool.identity import Mode, read_batch
from twopass.pool.novelty import novelty_of
from twopass.pool.removing import read_where, remove_from
from twopass.pool.store import Store
from twopass.pool.whole import apply_to, ordered, read_whole
from twopass.result import Result
from twopass.runtime import Model, Setup, set_up

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from twopass.pool.generators import Generate

T = TypeVar("T")


class Pool:
    """A growing set of distinct ideas, which can be asked, corrected and made to forget.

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
        self._models = LocalModels(self._setup, self._store.name)
        self._asking = Asking(self._store, self._models)
        try:
            with self._store.reading():
                header = self._store.header()
            if header and reembed:
                self._store.change(self._reembedded)
            elif header:
                self._models.refuse_another(header.encoding)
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
        return novelty_of(read_whole(self._store))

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

    def check(self, item: Any) -> Match:
        """Say whether an item is new, known, or in conflict with a held one, by the local reader. Nothing is stored."""
        return self._asking.check(item)

    def search(self, text: str, k: int = 5, *, where: Mapping[str, Any] | None = None) -> list[Match]:
        """Return the `k` groups that are nearest to a text, counting only the items with the values in `where`."""
        return self._asking.search(text, k, read_where(where or {}))

    def history(self, id: str | int) -> list[Version]:
        """List what an item was edited from and what it superseded, the oldest first, and last the item itself."""
        return self._asking.history(str(id))

    def remove(self, ids: Iterable[str | int] | str | None = None, *, where: Mapping[str, Any] | None = None) -> int:
        """Erase from the file the items that have these IDs, or the values in `where`, and return how many."""
        if (ids is None) == (not where):
            raise InputError("name the items to remove either by their IDs or with where (--where)")
        named = {str(ids)} if isinstance(ids, str | int) else set(map(str, as_list([] if ids is None else ids, "ids")))

        def prepare() -> Callable[[], int]:
            if not (before := self._store.held()):
                return lambda: 0
            after, count = remove_from(before, named, read_where(where or {}), self._models)
            return partial(self._put, after, before, count)

        count = self._store.change(prepare)
        self._store.compact()
        return count

    def add(
        self,
        items: Iterable[Any],
        *,
        sync: bool = False,
        force: bool = False,
        supersede: bool = False,
        corrections: Corrections | Mapping[str, Any] | None = None,
        pinned: Iterable[str] = (),
        prefer: Iterable[str] = (),
    ) -> Result:
        """Add all of a batch or none, and return its result, whose survivors are the new ideas.

        Args:
            sync: The batch is the whole sheet, so the held items that it lacks are removed.
            force: Sync even if that removes most of the pool.
            supersede: A fact retires the older ones that it contradicts, into its `history`.
            corrections, pinned, prefer: As for `deduplicate`. They rule on new items, by their IDs in the pool.
        """
        if force and not sync:
            raise InputError("force (--force) needs sync (--sync)")
        with explained("corrections"):
            rulings = Corrections.model_validate(corrections or {})
        ids = {name: list(map(str, as_list(given, name))) for name, given in (("pinned", pinned), ("prefer", prefer))}
        listed = as_list(items, text_fields=self._setup.settings.text_fields)
        mode: Mode = "forced_sync" if force else "sync" if sync else "add"
        added = self._add(listed, mode, corrections=rulings, supersede=supersede, **ids)
        if sync and any(finding.kind == "lacking_rows" for finding in added.findings):
            self._store.compact()
        return added

    async def aadd(self, items: Iterable[Any], **arguments: Any) -> Result:
        return await in_thread(lambda: self.add(items, **arguments))

    def retry(self) -> Result:
        """Judge again what earlier adds left without a verdict or a priority."""

        def still_open(held: Held) -> Batch:
            records = {item: e.record for item, e in held.entries.items() if held.header.left_open(e.decision)}
            arrivals = [arrival_of(item, r, held.header, held.entries) for item, r in (records | held.waiting).items()]
            return Batch([each.record for each in arrivals], arrivals, [])

        return self._take_in([], still_open)

    def fill(self, generate: Generate, *, until: int, max_rounds: int = 20, patience: int = 3) -> Filling:
        """Add what `generate(survivors)` gives, until the pool holds `until` ideas or `patience` rounds bring none.

        `generate` is a function or a LangChain runnable. It may give items, or a text or a message that lists them.
        """
        from twopass.pool.generators import ask, items_in

        goal, rounds = Goal(until, max_rounds, patience), list[Result]()
        self.retry()
        with start_blocking_portal() as portal:  # one loop for all rounds, as a generator's client may be tied to it
            while not (filling := goal.reached(whole := read_whole(self._store), rounds)):
                reply = ask(generate, whole, self._context or whole.context)
                rounds.append(self._add(portal.call(items_in, reply), "generated"))
        return filling

    async def afill(self, generate: Generate, *, until: int, max_rounds: int = 20, patience: int = 3) -> Filling:
        """`fill` as a coroutine. An async generator runs on the caller's loop."""
        from twopass.pool.generators import ask, items_in

        goal, rounds = Goal(until, max_rounds, patience), list[Result]()
        await in_thread(self.retry)
        while not (filling := goal.reached(whole := await in_thread(partial(read_whole, self._store)), rounds)):
            items = await items_in(await in_thread(partial(ask, generate, whole, self._context or whole.context)))
            rounds.append(await in_thread(partial(self._add, items, "generated")))
        return filling

    def _add(self, items: list[Any], mode: Mode, **wishes: Any) -> Result:
        def read(held: Held) -> Batch:
            refuse_misuse(batch := read_batch(items, held, self._models, mode)._replace(**wishes))
            return batch

        return self._take_in(read_records(items), read)

    def _take_in(self, records: Sequence[Any], read: Callable[[Held], Batch]) -> Result:
        """Judge a batch and store it. If another writer came between, it is judged again with the replies so far."""
        paid: list[Call] = []

        def prepare() -> Callable[[], Result]:
            if not (before := self._store.held()) and not records:
                return partial(read_whole, self._store)
            held = before or Held(self._first_header(records), {}, [], {}, [])
            held = held._replace(header=self._updated_header(held, records))
            after, result = Adding(self._store, self._models, self._for_a_run(paid), self._on_progress).add(
                held, read(held)
            )
            after, result = described(after, held, result, self._for_a_run([*paid, *result.calls]))
            paid.extend([call for call in result.calls if not (call.cached and paid)])
            return partial(self._put, with_gains(after, held), before, result.model_copy(update={"calls": paid}))

        result = self._store.change(prepare)
        with self._store.reading():
            header = self._store.header()
        if header and header.encoding.effort == "standard" and header.encoding.encoder == WordLlama.name:
            self._store.change(self._reembedded)  # it was made without the models, which are here now
        return result

    def _put(self, after: Held, before: Held | None, outcome: T) -> T:
        self._store.put(after, before)
        return outcome

    def _first_header(self, records: Sequence[Any]) -> Header:
        settings = self._setup.settings
        fields, encoding = fields_for(records, None, settings), self._models.choose_encoding()
        return Header(fields=fields, preset=settings.preset, encoding=encoding, is_all_local=True)

    def _updated_header(self, held: Held, records: Sequence[Any]) -> Header:
        """Apply the caller's settings to the header. One that is left at its default is taken from the pool."""
        settings, header = self._setup.settings, held.header
        if settings.preset not in ("ideas", header.preset):
            raise InputError(f"preset was fixed when the pool was made, as {header.preset}")
        fields = fields_for(records, header, settings) if records else header.fields
        if fields.weight and fields.weight != header.fields.weight:
            amounts_in([entry.record for entry in held.entries.values()], fields.weight)
        changes = {"fields": fields, "context": self._context or header.context, "is_prioritized": settings.prioritize}
        changes["is_all_local"] = header.is_all_local and self._setup.judge_name == "local"
        return header.model_copy(update=changes | {"is_id_named": header.is_id_named or bool(settings.id_field)})

    def _reembedded(self) -> Callable[[], None]:
        before, encoding = self._store.held(), self._models.choose_encoding()
        assert before
        header, entries = before.header, before.entries
        contents = [content_of(item, entry.record, header.fields) for item, entry in entries.items()]
        vectors = self._models.encode(contents, encoding) if contents else ()
        fresh = {item: entries[item]._replace(vector=row.tobytes()) for item, row in zip(entries, vectors, strict=True)}
        after = before._replace(header=header.model_copy(update={"encoding": encoding}), entries=fresh)
        return partial(self._store.put, after, before)

    def _for_a_run(self, paid: Sequence[Call] = ()) -> Setup:
        """Give a run its own stop signal, so that an interrupt stops that run and not the pool.

        `paid` are the calls of its earlier tries, which are reused, and count against the limits.
        """
        settings, used = self._setup.settings, Budget.after(paid)
        limits = {"max_calls": (settings.max_calls, used.calls), "max_tokens": (settings.max_tokens, used.tokens)}
        left = {name: max(limit - spent, 0) for name, (limit, spent) in limits.items() if limit is not None}
        return replace(self._setup, settings=settings.model_copy(update=left), stop=Event(), earlier_calls=list(paid))
