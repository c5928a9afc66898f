"""Keeps a pool's names, splits, themes and changes of support up to date after an add."""

from dataclasses import replace
from functools import partial

from anyio.from_thread import start_blocking_portal

from twopass.describing import describe
from twopass.intake.amounts import totals_by_survivor, weights_of
from twopass.models.decisions import OTHER_THEME
from twopass.models.findings import HALTS
from twopass.models.settings import Settings, Themes
from twopass.pool.encoding import remembering, vectors_by_text
from twopass.pool.entries import Header, Held, groups_that_lost
from twopass.pool.results import whole_result
from twopass.result import Result, with_findings
from twopass.runtime import Run, Setup
from twopass.standings import Changes

UNDESCRIBED = {"name_groups": False, "split": False, "themes": None}
"""The settings of a run on a part of the pool, since these are worked out for the whole."""
_FIELDS = {"group_name", "summary", "theme", "parts", "also_supports"}


def described(after: Held, before: Held, added: Result, setup: Setup) -> tuple[Held, Result]:
    """Describe the whole pool, and give the batch's result its share of that, with the calls that it took."""
    after = _changed(after, {item: {"summary": None} for item in groups_that_lost(before.entries, after.entries)})
    settings = _as_before(setup.settings, before.header)
    if not (settings.describes and after.entries):
        return after, added
    after = _open_to_themes(_open_to_language(after, settings.language), settings.themes)
    header = after.header.model_copy(update={"name_groups": settings.name_groups, "split": settings.split})
    after, old = after._replace(header=header), before.entries
    fresh = [item for item, entry in after.entries.items() if item not in old or old[item].wording != entry.wording]
    known = vectors_by_text(after.entries, header)
    setup = replace(
        setup,
        settings=settings,
        adapt_toolkit=lambda toolkit: remembering(toolkit, header.encoding.encoder, known),
    )
    with start_blocking_portal() as portal:
        whole = portal.call(partial(describe, whole_result(after), Run(setup, setup.job(None), (0, 0)), fresh))

    changes = {decision.id: decision.model_dump(include=_FIELDS) for decision in whole.decisions}
    decisions = [decision.model_copy(update=changes.get(decision.id, {})) for decision in added.decisions]
    added = added.model_copy(update={"decisions": decisions, "themes": whole.themes})
    findings = [finding for finding in whole.findings if finding.kind in ("undescribed", *HALTS)]
    return _changed(after, changes), with_findings(added, findings, whole.calls)


def with_gains(after: Held, before: Held) -> Held:
    """Record how much support each survivor has gained. An heir goes on from the group that it took over.

    Any other item records its own gain, to take along if a person moves it.
    """
    new, old = _amounts(after), _amounts(before)
    now, then = _supports(after, new), _supports(before, old)
    homes = {item: entry.decision.home or "" for item, entry in before.entries.items()}
    was_in = {item: home for item, home in homes.items() if home == item or home not in now}
    gains = {item: round(support - then.get(was_in.get(item, ""), 0), 9) for item, support in now.items()}
    own = {item: round(amount - old.get(item, 0), 9) or None for item, amount in new.items()}
    return _changed(after, {item: {"change": gains.get(item, own[item])} for item in after.entries})


def _as_before(settings: Settings, header: Header) -> Settings:
    """Go on describing as the pool has, or its counts would follow one rule for some items only."""
    wishes = {name: getattr(settings, name) or getattr(header, name) for name in (*UNDESCRIBED, "language")}
    return settings.model_copy(update=wishes | {"preset": header.preset})


def _open_to_language(held: Held, language: str) -> Held:
    """Forget the names, summaries and themes if another language is wanted."""
    if language.casefold() == held.header.language.casefold():
        return held
    header = held.header.model_copy(update={"language": language, "themes": None})
    return _changed(
        held._replace(header=header), {item: {"group_name": None, "summary": None} for item in held.entries}
    )


def _open_to_themes(held: Held, wanted: Themes) -> Held:
    """Forget the themes if others are wanted, or if too few were found and the pool has since doubled."""
    header, themes = held.header, {entry.decision.theme for entry in held.entries.values()} - {None, OTHER_THEME}
    are_too_few = isinstance(wanted, int) and len(themes) < wanted and len(held.entries) >= 2 * header.themed_at
    if not wanted or (wanted == header.themes and not are_too_few):
        return held
    header = header.model_copy(update={"themes": wanted, "themed_at": len(held.entries)})
    return _changed(held._replace(header=header), {item: {"theme": None} for item in held.entries})


def _amounts(held: Held) -> dict[str, float]:
    records = [entry.record for entry in held.entries.values()]
    return dict(zip(held.entries, weights_of(records, held.header.fields.weight), strict=True))


def _supports(held: Held, amounts: dict[str, float]) -> dict[str, int | float]:
    return totals_by_survivor([entry.decision for entry in held.entries.values()], list(amounts.values()))


def _changed(held: Held, changes: Changes) -> Held:
    changed = {
        item: entry._replace(decision=entry.decision.model_copy(update=changes[item]))
        for item, entry in held.entries.items()
        if any(getattr(entry.decision, name) != value for name, value in changes.get(item, {}).items())
    }
    return held._replace(entries=held.entries | changed)
