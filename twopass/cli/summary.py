"""A result as text for a person to read."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from twopass.intake.fields import TEXT
from twopass.intake.items import contents_of
from twopass.models.content import heading_of, text_of
from twopass.models.result import Decision, Result

if TYPE_CHECKING:
    from twopass.dry_run import Estimate

_TITLE_CHARS, _SUGGESTIONS = 90, 5


def summary(result: Result) -> str:
    return "\n".join(map(_printable, _lines(result)))


def estimate_summary(estimate: "Estimate") -> str:
    by_node = ", ".join(f"{node} {count:,}" for node, count in estimate.calls_by_node.items()) or "none needed"
    return (
        f"Estimate for a model, which was not called: {estimate.calls:,} calls ({by_node}), "
        f"{estimate.input_tokens:,} input and {estimate.output_tokens:,} output tokens, without reasoning or retries."
    )


def _lines(result: Result) -> Iterator[str]:
    titles = {item: _title(heading_of(content) or text_of(content)) for item, content in contents_of(result).items()}
    decisions = {decision.id: decision for decision in result.decisions}
    groups = result.groups()

    def absorbed_by(item: str) -> Iterator[str]:
        for member in map(decisions.__getitem__, groups.get(item, ())):
            yield f"{'':11}+ absorbed {titles[member.id]} [{member.id}]"
            by = ", on the evidence" if member.source == "evidence" else ""
            yield f"{'':13}{member.reason}{by}: {member.justification}"

    for decision in sorted((d for d in result.decisions if d.survives), key=_place):
        yield f"{decision.priority or 'kept':11}{titles[decision.id]} [{decision.id}]"
        if decision.decision == "unresolved":
            yield f"{'':11}! {decision.justification}"
        yield from absorbed_by(decision.id)
    for item in result.accepted:
        yield f"{'accepted':11}{titles[item]} [{item}]"
        yield from absorbed_by(item)
    for decision in result.decisions:
        if decision.decision == "remove":
            yield f"{'removed':11}{titles[decision.id]} [{decision.id}]"
            yield f"{'':13}{decision.reason}: {decision.justification}"
    yield ""
    for suggestion in result.suggestions[:_SUGGESTIONS]:
        one, other = suggestion.ids
        yield f"{'alike?':11}{titles[one]} [{one}] and {titles[other]} [{other}] ({suggestion.score:.2f})"
    if (more := len(result.suggestions) - _SUGGESTIONS) > 0:
        yield f"{'':11}The saved result has {more:,} more suggestion{'s' * (more > 1)}."
    yield from _how_it_was_read(result)
    yield from _totals(result)


def _how_it_was_read(result: Result) -> Iterator[str]:
    fields = result.fields
    parts = {
        "Compared": fields.text if fields.text != [TEXT] or fields.within or fields.left_out else [],
        "Kept apart by": fields.within,
        "Left out": [f"{name} ({role})" for name, role in fields.left_out.items()],
        f"Effort: {result.effort}, with": result.models,
    }
    yield from (f"{label}{':' * (':' not in label)} {', '.join(names)}." for label, names in parts.items() if names)
    yield from (finding.message for finding in result.findings if finding.state == "note" and not finding.ids)


def _totals(result: Result) -> Iterator[str]:
    counts = Counter(decision.decision for decision in result.decisions)
    yield (
        f"{result.status}: {len(result.survivors)} of {len(result.items)} survive; {counts['absorb']} absorbed, "
        f"{counts['remove']} removed, {counts['unresolved']} unresolved. "
        f"Judge: {result.judge}, {len(result.calls)} call{'s' * (len(result.calls) != 1)}."
    )
    calibration = result.calibration
    if calibration.band and calibration.verdict in ("above", "below"):
        look = "a second look was taken" if calibration.second_look else "no second look was taken"
        low, high = calibration.band
        yield f"Survival of {calibration.survival:.0%} is {calibration.verdict} the {low:.0%}-{high:.0%} band; {look}."
    if any(decision.priority_source == "heuristic" for decision in result.decisions):
        yield "Priorities are heuristic. Name a model with --model to have them judged."


def _place(decision: Decision) -> int:
    return ("primary", "secondary", None).index(decision.priority)


def _title(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _TITLE_CHARS else textwrap.wrap(line, _TITLE_CHARS - 1)[0] + "…"


def _printable(line: str) -> str:
    """An item must not be able to move the cursor or start a line of its own."""
    return "".join(" " if unicodedata.category(char) in ("Cc", "Zl", "Zp") else char for char in line)
