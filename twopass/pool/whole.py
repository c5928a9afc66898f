"""Reads, reviews and orders a pool as a whole."""

from collections.abc import Callable
from dataclasses import replace

from twopass.cache import digest
from twopass.intake.accepted import Accepted
from twopass.intake.intake import ReadItems
from twopass.intake.items import contents_of
from twopass.models.calibration import Calibration
from twopass.models.corrections import Corrections
from twopass.models.questions import Progress
from twopass.pool.descriptions import UNDESCRIBED
from twopass.pool.entries import Entries, Header
from twopass.pool.results import whole_result
from twopass.pool.store import Store
from twopass.result import Result, with_findings
from twopass.review import apply_plan
from twopass.runtime import Setup


def read_whole(store: Store) -> Result:
    if held := store.held():
        return whole_result(held)
    return Result(status="ok", decisions=[], survivors=[], items=[], calibration=Calibration.of(None, 0, 0))


def apply_to(store: Store, plan: str, name: str = "plan", *, approve_all: bool = False) -> Result:
    with store.writing():
        whole, entries = read_whole(store), store.entries()
        reviewed = apply_plan(whole, plan, name, approve_all=approve_all)
        if header := store.header():
            # A pool's IDs hold for good, so its rulings need no texts to be found by.
            rulings = reviewed.corrections.model_copy(update={"texts": {}})
            store.put_header(header.model_copy(update={"corrections": rulings, "ranked_by": reviewed.ranked_by}))
            unplaced = {} if reviewed.ranked_by else {"rank": None}
            decided = {d.id: entries[d.id]._replace(decision=d.model_copy(update=unplaced)) for d in reviewed.decisions}
            store.put_entries(decided, entries)
            approved = [each for each in reviewed.suggestions if each.approved and each not in whole.suggestions]
            store.put_suggestions([*store.suggestions(), *approved])
        return read_whole(store)


def ordered(store: Store, setup: Setup, on_progress: Callable[[Progress], None] | None) -> Result:
    """Order the survivors by `rank_by`. The order is stored, and made again only if they or the question change."""

    def prepare() -> Callable[[], Result]:
        if not (held := store.held()):
            return lambda: read_whole(store)
        whole = whole_result(held)
        standing = [(d.id, d.support, item) for d, item in zip(whole.decisions, whole.items, strict=True) if d.survives]
        asked = digest(setup.settings.rank_by, setup.settings.criteria, setup.judge_name, whole.context, standing)
        if held.header.ordered == asked and whole.ranked_by:
            return lambda: whole
        run = _order(whole, setup, on_progress)
        changes = {"ranked_by": run.ranked_by, "ordered": asked if run.status == "ok" else None, "is_all_local": False}
        return lambda: _keep_order(store, held.header.model_copy(update=changes), held.entries, run)

    return store.change(prepare)


def _order(whole: Result, setup: Setup, on_progress: Callable[[Progress], None] | None) -> Result:
    """Run the graph with every group given as a ruling, so that it has nothing left to do but order them."""
    kept = {decision.id: item for decision, item in zip(whole.decisions, whole.items, strict=True) if decision.home}
    contents = [content for item, content in contents_of(whole).items() if item in kept]
    only_order = {
        "effort": "fast",
        "prioritize": False,
        "similarity_checks": False,
        "band": "off",
        "survivor": "general",
        **UNDESCRIBED,
    }
    given = {
        "items": list(kept.values()),
        "context": whole.context,
        "pinned": [decision.id for decision in whole.decisions if decision.survives],
        "corrections": Corrections(must_merge=list(whole.redirects().items())),
    }
    settings = setup.settings.model_copy(update=only_order)
    reading = ReadItems(whole.fields, contents, Accepted())
    from twopass.graph.invocation import Invocation

    return Invocation(given, replace(setup, settings=settings, reading=reading), on_progress).run()


def _keep_order(store: Store, header: Header, entries: Entries, run: Result) -> Result:
    places = {
        d.id: {"rank": d.rank if run.ranked_by else None, "rank_justification": d.rank_justification}
        for d in run.decisions
    }
    placed = {
        item: entries[item]._replace(decision=entries[item].decision.model_copy(update=place))
        for item, place in places.items()
    }
    store.put_entries(placed, entries)
    store.put_header(header)
    return with_findings(read_whole(store), run.findings, run.calls).model_copy(update={"route": run.route})
