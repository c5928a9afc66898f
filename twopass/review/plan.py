"""Writes a result as a plan: a text that a person can edit."""

import json
import re
from collections.abc import Iterator, Mapping, Set

from twopass.cache import digest
from twopass.intake.items import contents_of
from twopass.models.content import Content, body_of, heading_of, text_of
from twopass.models.decisions import Decision
from twopass.result import Result
from twopass.review.groups import Order, fingerprint, groups_of
from twopass.review.queue import open_suggestions

GROUP, REMOVED, NEW_ONLY = "[group]", "[removed]", "new-only"
BARE_ID = re.compile(r"[\w.:/@+-]+", re.ASCII)

_COMMENT_CHARS = 160
_GUIDE = f"""\
# Edit this plan, then run: twopass apply RESULT PLAN -o NEW_RESULT
#
# In a {GROUP}, every RETRACT goes into the first KEEP. Under {REMOVED}, it goes into nothing.
#   Rescue an item     change RETRACT to KEEP
#   Swap a survivor    exchange KEEP and RETRACT
#   Split a group      add a {GROUP} line, and give each part a KEEP
#   Merge or remove    move the line to another {GROUP} or to {REMOVED}, as a RETRACT
#   Set a priority     write primary or secondary after the ID
#   Settle an item     delete the word unresolved
# Whatever follows a # is ignored.
"""
_ON_SUGGESTIONS = """
# These pairs nearly merged. To settle one, take the # off one of its two lines:
# MERGE puts the first item, with its group, into the second. APART keeps them apart in later runs too."""
ON_THE_PAST = """
# Leave the rest as it is. It tells your edits from what happens to the result before you apply them."""
_SEAL = "# As written: "


def plan_of(result: Result, *, new_only: bool = False, order: Order = "doubt") -> str:
    """Write the plan. `new_only` leaves out what a person has reviewed, except the survivors of new members."""
    contents, first = contents_of(result), preamble(result) + f" {NEW_ONLY}" * new_only
    hidden = {decision.id for decision in result.decisions if new_only and decision.is_reviewed}
    body = [*_groups(result, contents, hidden, order), *_suggestions(result, contents)]
    text = "\n".join([first, *body, ON_THE_PAST, *_past(result, contents, hidden), "", ""])
    return f"{text}{_SEAL}{_seal_of(text)}\n"


def preamble(result: Result) -> str:
    return f"{_GUIDE}\nRESULT {fingerprint(result)}"


def stamp_of(content: Content) -> str:
    """Hash an item's text, to tell it from another item with the same ID."""
    return digest(text_of(content))[:8]


def is_as_written(plan: str) -> bool:
    """Whether this is a plan, of any result, that nobody has changed."""
    text, _, seal = plan.rpartition(_SEAL)
    return seal == f"{_seal_of(text)}\n"


def _groups(result: Result, contents: Mapping[str, Content], hidden: Set[str], order: Order) -> Iterator[str]:
    decisions = {decision.id: decision for decision in result.decisions}

    def retracted(decision: Decision) -> Iterator[str]:
        score = "" if decision.similarity is None else f", similarity {decision.similarity:.3f}"
        yield _line("RETRACT", contents[decision.id])
        yield _note(f"{decision.reason}{score}: {decision.justification}")

    for head, members in groups_of(result, order):
        shown = [member for member in members if member.id not in hidden]
        if head in result.accepted and shown:
            yield from (f"\n{GROUP}", _line("ACCEPTED", contents[head]))
        elif (kept := decisions.get(head)) and (shown or head not in hidden):
            yield f"\n{GROUP:8} # rank {kept.rank}, support {kept.support or 0:,}"
            yield _line("KEEP", contents[head], kept.priority, "unresolved" * (kept.decision == "unresolved"))
            if head in hidden or (len(shown) < len(members)):
                yield _note(_left_out(head in hidden, len(members) - len(shown)))
        for member in shown:
            yield from retracted(member)
    yield f"\n{REMOVED}"
    for decision in result.decisions:
        if decision.decision == "remove" and decision.id not in hidden:
            yield from retracted(decision)


def _left_out(is_reviewed: bool, members: int) -> str:
    return f"{'Reviewed before. ' * is_reviewed}{f'{members:,} reviewed member(s) are not shown.' * bool(members)}"


def _suggestions(result: Result, contents: Mapping[str, Content]) -> Iterator[str]:
    if suggestions := open_suggestions(result):
        yield _ON_SUGGESTIONS
    for suggestion, (kept, other) in suggestions:
        yield f"\n# Alike? {_comment(suggestion.reason)}"
        yield from (f"#   {_comment(f'{item}: {_text(contents[item])}')}" for item in (kept, other))
        yield from (f"# {marker} {_spelled(other)} {_spelled(kept)}" for marker in ("MERGE", "APART"))


def _past(result: Result, contents: Mapping[str, Content], hidden: Set[str]) -> Iterator[str]:
    """Write a WAS line for each item that the plan shows."""
    shown = {item for d in result.decisions if d.id not in hidden for item in (d.id, d.absorbed_into)}
    shown |= {item for _, pair in open_suggestions(result) for item in pair}
    states = {item: ["accepted"] for item in result.accepted} | {
        d.id: [d.decision, _spelled(d.absorbed_into) if d.absorbed_into else d.priority or ""] for d in result.decisions
    }
    for item in filter(shown.__contains__, states):
        yield " ".join(["WAS", _spelled(item), stamp_of(contents[item]), *states[item]]).rstrip()


def _line(marker: str, content: Content, *words: str | None) -> str:
    ruling = " ".join(filter(None, (_spelled(content["id"]), *words)))
    return f"{marker:8} {ruling:28} # {_comment(_text(content))}"


def _note(text: str) -> str:
    return f"{'':9}# {_comment(text)}"


def _spelled(item: str) -> str:
    return item if BARE_ID.fullmatch(item) else json.dumps(item, ensure_ascii=not item.isprintable())


def _text(content: Content) -> str:
    return ": ".join(filter(None, (heading_of(content), body_of(content))))


def _seal_of(text: str) -> str:
    return digest(text)[:12]


def _comment(text: str) -> str:
    """Shorten a text to one line, with nothing in it that an editor would break at or draw out of order."""
    line = " ".join(text.split())
    line = line if len(line) <= _COMMENT_CHARS else line[: _COMMENT_CHARS - 1] + "…"
    return "".join(char if char.isprintable() else " " for char in line)
