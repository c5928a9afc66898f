"""A result as a text that a person can edit."""

import json
import re
from collections.abc import Iterator

from twopass.intake.items import contents_of
from twopass.models.content import Content, body_of, heading_of
from twopass.models.result import Decision, Result
from twopass.review.groups import fingerprint, groups_of

GROUP, REMOVED = "[group]", "[removed]"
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
# The least certain merges come first. Whatever follows a # is ignored.
"""


def plan_of(result: Result) -> str:
    return "\n".join([preamble(result), *_lines(result), ""])


def preamble(result: Result) -> str:
    return f"{_GUIDE}\nRESULT {fingerprint(result)}"


def _lines(result: Result) -> Iterator[str]:
    contents, decisions = contents_of(result), {decision.id: decision for decision in result.decisions}

    def retracted(decision: Decision) -> Iterator[str]:
        score = "" if decision.similarity is None else f", similarity {decision.similarity:.3f}"
        yield _line("RETRACT", contents[decision.id])
        yield f"{'':9}# {_comment(f'{decision.reason}{score}: {decision.justification}')}"

    for head, members in groups_of(result):
        yield f"\n{GROUP}"
        if head in result.accepted:
            yield _line("ACCEPTED", contents[head])
        else:
            is_open = decisions[head].decision == "unresolved"
            yield _line("KEEP", contents[head], decisions[head].priority, "unresolved" if is_open else None)
        for member in members:
            yield from retracted(member)
    yield f"\n{REMOVED}"
    for decision in result.decisions:
        if decision.decision == "remove":
            yield from retracted(decision)


def _line(marker: str, content: Content, *words: str | None) -> str:
    item = content["id"]
    spelled = item if BARE_ID.fullmatch(item) else json.dumps(item, ensure_ascii=not item.isprintable())
    ruling = " ".join(filter(None, (spelled, *words)))
    return f"{marker:8} {ruling:28} # {_comment(': '.join(filter(None, (heading_of(content), body_of(content)))))}"


def _comment(text: str) -> str:
    """One line, with nothing in it that an editor would break at or draw out of order."""
    line = " ".join(text.split())
    line = line if len(line) <= _COMMENT_CHARS else line[: _COMMENT_CHARS - 1] + "…"
    return "".join(char if char.isprintable() else " " for char in line)
