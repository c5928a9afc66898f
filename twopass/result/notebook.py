"""A result as a notebook shows it: a plain table, since notebooks strip scripts and set their own colours."""

from collections.abc import Iterator
from html import escape
from itertools import islice

from twopass.intake.items import contents_of
from twopass.models.content import text_of, title_of
from twopass.models.decisions import Decision
from twopass.models.result import ResultData
from twopass.result.reasons import with_titles

_ROWS, _MEMBERS, _CHARS = 50, 5, 200


def as_html(result: ResultData) -> str:
    count = len(result.accepted) + sum(decision.absorbed_into is None for decision in result.decisions)
    problem = f" {escape(result.problem)}" if result.problem else ""
    more = f"<p>And {count - _ROWS:,} more; <code>twopass report</code> shows them all.</p>" if count > _ROWS else ""
    rows = "".join(islice(_rows(result), _ROWS))
    return (
        f"<p><b>{result.status}</b>: {len(result.survivors):,} of {len(result.items):,} survive. "
        f"Judge: {escape(result.judge)}.{problem}</p>"
        f"<table>{_row('th', 'Outcome', 'Item', 'Absorbed, or why')}{rows}</table>{more}"
    )


def _rows(result: ResultData) -> Iterator[str]:
    decisions, groups = {decision.id: decision for decision in result.decisions}, result.groups()
    contents = contents_of(result)
    titled = with_titles({item: title_of(content) for item, content in contents.items()})

    def shown(item: str) -> str:
        text = " · ".join(text_of(contents[item]).splitlines())
        return f"{_short(text)} <code>{_short(item)}</code>"

    def why(decision: Decision) -> str:
        return f"<i>{decision.reason or decision.decision}: {_short(titled(decision.justification))}</i>"

    def absorbed(item: str) -> list[str]:
        members = groups.get(item, [])
        lines = [f"{shown(member)}<br>{why(decisions[member])}" for member in members[:_MEMBERS]]
        return [*lines, f"and {len(members) - _MEMBERS:,} more"] if len(members) > _MEMBERS else lines

    standing = [decision for decision in result.decisions if decision.absorbed_into is None]
    for decision in sorted(standing, key=lambda d: (d.decision == "keep", d.id not in groups)):
        is_kept = decision.decision == "keep"
        label = (decision.priority or "kept") if is_kept else "unresolved" if decision.survives else "removed"
        notes = absorbed(decision.id) if is_kept else [why(decision), *absorbed(decision.id)]
        yield _row("td", label, shown(decision.id), "<br>".join(notes))
    for item in result.accepted:
        yield _row("td", "accepted", shown(item), "<br>".join(absorbed(item)))


def _short(text: str) -> str:
    return escape(text if len(text) <= _CHARS else text[: _CHARS - 1] + "…")


def _row(tag: str, *cells: str) -> str:
    # The class keeps MathJax from reading "$5 or $10" as a formula.
    start = f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:left;vertical-align:top">'
    return f"<tr>{''.join(f'{start}{cell}</{tag}>' for cell in cells)}</tr>"
