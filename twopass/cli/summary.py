"""A result as text for a person to read."""

import json
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from twopass.grouping import grouped
from twopass.intake.fields import TEXT
from twopass.intake.items import contents_of
from twopass.models.content import Content, heading_of, text_of, title_of
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.result.reasons import with_titles

if TYPE_CHECKING:
    from twopass.dry_run import Estimate

_TITLE_CHARS, _SUGGESTIONS = 90, 5
_POOL_NOTES = {
    "changed": "changed",
    "reused_id": "reused ID",
    "conflict": "conflict",
    "superseded": "retired",
    "lacking_rows": "lacking",
}


def summary(result: Result, top: int | None = None) -> str:
    listing = _Listing(result)
    return _printed(
        listing.best(top) if top else listing.all(),
        [""],
        _themes(result),
        listing.suggestions(),
        _notes(result),
        _totals(result),
    )


def add_summary(added: Result, pool: Result, top: int | None = None) -> str:
    """Describe what a batch brought to a pool. Rows that the pool held already are only counted."""
    from twopass.pool.novelty import novelty_of

    known = {item for finding in added.findings if finding.kind == "known_ids" for item in finding.ids}
    changed = [finding for finding in added.findings if finding.kind == "changed"]
    listing = _Listing(added, hidden=known, labels=("new", "known"))
    fresh = [d for d in added.decisions if d.id not in known.union(finding.ids[0] for finding in changed)]
    totals = [
        f"{added.status}: {len(added.survivors):,} new of {len(added.items):,} sent; "
        f"{sum(d.into_accepted for d in fresh):,} went into known ideas, {len(known):,} held already, "
        f"{len(changed):,} changed. {_judge(added)}",
        f"The pool holds {len(pool.survivors):,} ideas from {len(pool.items):,} items. "
        f"The next item is new with a chance of about {novelty_of(pool):.0%}.",
        *_caveats(pool),
    ]
    changes = [f"{_POOL_NOTES[f.kind]:11}{f.message}" for f in added.findings if f.kind in _POOL_NOTES]
    return _printed(
        _Listing(pool).best(top) if top else listing.all(),
        changes,
        [""],
        _themes(pool),
        listing.suggestions(),
        _notes(added),
        totals,
    )


def item_line(label: str, item: str, record: object) -> str:
    """Show one item of a pool, whole, on one line."""
    return _printable(
        f"{label:11}{record if isinstance(record, str) else json.dumps(record, ensure_ascii=False)} [{item}]"
    )


def estimate_summary(estimate: "Estimate") -> str:
    by_node = ", ".join(f"{node} {count:,}" for node, count in estimate.calls_by_node.items()) or "none needed"
    return (
        f"Estimate for a model, which was not called: {estimate.calls:,} calls ({by_node}),\n"
        f"{estimate.input_tokens:,} input and {estimate.output_tokens:,} output tokens, without reasoning or retries."
    )


class _Listing:
    def __init__(
        self, result: Result, hidden: Collection[str] = (), labels: tuple[str, str] = ("", "accepted")
    ) -> None:
        """`labels` are for a survivor, in place of its priority, and for an accepted item."""
        self._result, self._labels = result, labels
        self._titles = {item: _title(content) for item, content in contents_of(result).items()}
        self._titled = with_titles(self._titles)
        self._shown = [decision for decision in result.decisions if decision.id not in hidden]
        self._lenders = grouped((other, decision.id) for decision in self._shown for other in decision.also_supports)
        self._members = grouped((decision.absorbed_into, decision) for decision in self._shown)

    def all(self) -> Iterator[str]:
        for decision in sorted((d for d in self._shown if d.survives), key=_place):
            yield f"{self._labels[0] or decision.priority or 'kept':11}{self._named(decision.id)}"
            if decision.group_name:
                yield f"{'':11}group: {decision.group_name}"
            if decision.summary:
                yield f"{'':11}summary: {decision.summary}"
            if decision.theme:
                yield f"{'':11}theme: {decision.theme}"
            if decision.decision == "unresolved":
                yield f"{'':11}! {self._titled(decision.justification)}"
            yield from self._absorbed_by(decision.id)
            yield from (f"{'':11}+ part of {self._named(item)}" for item in self._lenders.get(decision.id, ()))
        for item in filter(self._members.__contains__, self._result.accepted):
            yield f"{self._labels[1]:11}{self._named(item)}"
            yield from self._absorbed_by(item)
        for decision in (decision for decision in self._shown if decision.decision == "remove"):
            yield f"{'removed':11}{self._named(decision.id)}"
            yield f"{'':13}{decision.reason}: {self._titled(decision.justification)}"

    def best(self, count: int) -> Iterator[str]:
        yield f"Rank Support  By {self._result.ranked_by or 'priority, then support'}"
        for decision in sorted((d for d in self._shown if d.survives), key=lambda d: d.rank or 0)[:count]:
            yield f"{decision.rank:4} {decision.support:7,}  {self._named(decision.id)}"
            if decision.rank_justification:
                yield f"{'':16}{decision.rank_justification}"

    def suggestions(self) -> Iterator[str]:
        for suggestion in self._result.suggestions[:_SUGGESTIONS]:
            yield f"{'alike?':11}{' and '.join(map(self._named, suggestion.ids))} ({suggestion.score:.2f})"
        if (more := len(self._result.suggestions) - _SUGGESTIONS) > 0:
            yield f"{'':11}The saved result has {more:,} more suggestion{'s' * (more > 1)}; its report shows them all."

    def _absorbed_by(self, item: str) -> Iterator[str]:
        for member in self._members.get(item, ()):
            yield f"{'':11}+ absorbed {self._named(member.id)}"
            by = ", on the evidence" if member.source == "evidence" else ""
            yield f"{'':13}{member.reason}{by}: {self._titled(member.justification)}"

    def _named(self, item: str) -> str:
        return f"{self._titles[item]} [{item}]"


def _themes(result: Result) -> Iterator[str]:
    if result.themes:
        yield "Support Groups  Theme"
        yield from (f"{theme.support:7,} {len(theme.survivors):6,}  {theme.name}" for theme in result.themes)
        yield ""


def _printed(*parts: Iterable[str]) -> str:
    return "\n".join(_printable(line) for lines in parts for line in lines)


def _notes(result: Result) -> Iterator[str]:
    fields = result.fields
    parts = {
        "Compared": fields.text if fields.text != [TEXT] or fields.within or fields.left_out else [],
        "Kept apart by": [*fields.within, *(f"{name} (more than {n:g} apart)" for name, n in fields.near.items())],
        "Left out": [f"{name} ({role})" for name, role in fields.left_out.items()],
        f"Effort: {result.effort}, with": result.models,
    }
    yield from (f"{label}{':' * (':' not in label)} {', '.join(names)}." for label, names in parts.items() if names)
    yield from (finding.message for finding in result.findings if finding.state == "note" and not finding.ids)


def _totals(result: Result) -> Iterator[str]:
    counts = Counter(decision.decision for decision in result.decisions)
    yield (
        f"{result.status}: {len(result.survivors)} of {len(result.items)} survive; {counts['absorb']} absorbed, "
        f"{counts['remove']} removed, {counts['unresolved']} unresolved. {_judge(result)}"
    )
    calibration = result.calibration
    if calibration.band and calibration.verdict in ("above", "below"):
        look = "a second look was taken" if calibration.second_look else "no second look was taken"
        survival, low, high = calibration.percentages
        yield f"Survival of {survival} is {calibration.verdict} the {low}-{high} band, the usual range; {look}."
    yield from _caveats(result)


def _judge(result: Result) -> str:
    return f"Judge: {result.judge}, {len(result.calls)} call{'s' * (len(result.calls) != 1)}."


def _caveats(result: Result) -> Iterator[str]:
    if any(decision.priority_source == "heuristic" for decision in result.decisions):
        yield "Priorities are heuristic. Name a model with --model to have them judged."


def _place(decision: Decision) -> int:
    return ("primary", "secondary", None).index(decision.priority)


def _title(content: Content) -> str:
    """Shorten an item to one line. The names of its fields are shown only if they leave room for all the values."""
    line = " ".join(title_of(content).split())
    if len(line) > _TITLE_CHARS:
        line = " ".join((heading_of(content) or text_of(content | {"labelled": []})).split())
    return line if len(line) <= _TITLE_CHARS else textwrap.wrap(line, _TITLE_CHARS - 1)[0] + "…"


def _printable(line: str) -> str:
    """Blank out control characters, so that an item cannot move the cursor or start a line of its own."""
    return "".join(" " if unicodedata.category(char) in ("Cc", "Zl", "Zp") else char for char in line)
