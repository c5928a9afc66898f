"""The usual ways to deduplicate with a model. Their answers are scored as given, unchecked."""

import json
import re
from collections.abc import Callable
from typing import Any, Literal

from twopass.chat.caller import Caller, Exchange
from twopass.chat.protocol import Request
from twopass.chat.salvage import read_rows
from twopass.evaluation.cases import Case
from twopass.evaluation.trials import GivenDecision, SystemOutput
from twopass.judges.llm.schemas import Schema, rows, schema_of
from twopass.models.calls import Call, Message
from twopass.models.content import heading_of
from twopass.resources import PROMPTS

_SINGLE_CALL = schema_of(
    decisions=rows(id=str, classification=Literal["primary", "secondary", "remove"], justification=str)
)
_GROUPS = schema_of(duplicate_groups=list[list[int]])
_PER_ITEM = schema_of(
    classification=Literal["primary", "secondary", "absorb"], absorbed_into=str | None, justification=str
)


def instructions(baseline: str) -> str:
    return (PROMPTS / "baselines" / f"{baseline}.txt").read_text(encoding="utf-8").strip()


def messages(baseline: str, case: Case, ending: str = "") -> list[Message]:
    lines = [
        f"{number} {_compact(content['fields'])}"
        if baseline == "groups"
        else _compact({"id": content["id"], **content["fields"]})
        for number, content in enumerate(case.contents, 1)
    ]
    user = f"Context: {_compact(case.context.strip())}\n\nItems:\n" + "\n".join(lines) + ending
    return [Message(role="system", content=instructions(baseline)), Message(role="user", content=user)]


async def single_call(case: Case, caller: Caller) -> SystemOutput:
    """One call that says primary, secondary or remove. What absorbed an item is read from the justification."""
    known = set(case.ids)

    def read(reply: str) -> list[GivenDecision]:
        answers = ((str(given.get("id")).strip(), given) for given in read_rows(reply))
        return [row for item, given in answers if item in known and (row := _classified(item, given, case))]

    exchange = await _ask(caller, messages("single_call", case), _SINGLE_CALL, read)
    return _output(case, read(exchange.text), exchange.calls, caller)


async def duplicate_groups(case: Case, caller: Caller) -> SystemOutput:
    """One call that returns groups of numbers. The first of each group survives."""

    def read(reply: str) -> list[GivenDecision]:
        answers = [row["duplicate_groups"] for row in read_rows(reply) if isinstance(row.get("duplicate_groups"), list)]
        ids = {str(number): item for number, item in enumerate(case.ids, 1)}
        found = {item: GivenDecision(id=item, decision="keep") for item in case.ids if answers}
        for group in (group for answer in answers[-1:] for group in answer if isinstance(group, list)):
            members = [ids[number] for number in sorted(ids.keys() & set(map(str, group)), key=int)]
            found |= {item: GivenDecision(id=item, decision="absorb", absorbed_into=members[0]) for item in members[1:]}
        return list(found.values())

    exchange = await _ask(caller, messages("groups", case), _GROUPS, read)
    return _output(case, read(exchange.text), exchange.calls, caller)


async def per_item(case: Case, caller: Caller) -> SystemOutput:
    """One call for each item, which sees the decisions so far."""
    decided: list[GivenDecision] = []
    calls: list[Call] = []
    for item in case.ids:

        def read(reply: str, item: str = item) -> list[GivenDecision]:
            return [row for given in read_rows(reply) if (row := _classified(item, given, case))][-1:]

        so_far = _compact({row.id: row.priority or f"absorbed into {row.absorbed_into}" for row in decided})
        ending = f"\n\nDecisions so far: {so_far}\n\nClassify: {_compact(item)}"
        exchange = await _ask(caller, messages("per_item", case, ending), _PER_ITEM, read)
        decided += read(exchange.text)
        calls += exchange.calls
    return _output(case, decided, calls, caller)


async def _ask(
    caller: Caller, prompt: list[Message], schema: Schema, read: Callable[[str], list[GivenDecision]]
) -> Exchange:
    return await caller.ask(Request(prompt, schema), "baseline", usable=lambda reply: bool(read(reply)))


def _classified(item: str, given: dict[str, Any], case: Case) -> GivenDecision | None:
    label, why = str(given.get("classification")).strip().lower(), str(given.get("justification") or "")
    if label in ("primary", "secondary"):
        return GivenDecision(id=item, decision="keep", priority=label, justification=why)
    if label not in ("remove", "absorb"):
        return None
    stated = given.get("absorbed_into")
    into = _named_in(why, item, case) if stated in (None, "") else str(stated)
    return GivenDecision(id=item, decision="absorb" if into else label, absorbed_into=into, justification=why)


def _named_in(justification: str, item: str, case: Case) -> str | None:
    """The other item whose ID, or else whose heading, stands first in the text. Of two there, the longer is meant."""
    others = [content for content in case.contents if content["id"] != item]
    by_id = {content["id"]: content["id"] for content in others}
    by_heading = {heading_of(content).casefold(): content["id"] for content in reversed(others) if heading_of(content)}
    for names, text in ((by_id, justification), (by_heading, justification.casefold())):
        choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        # ASCII, because Chinese and Japanese put no space around a name.
        if names and (found := re.search(rf"(?<![\w-])(?:{choices})(?![\w%-])", text, re.ASCII)):
            return names[found[0]]
    return None


def _output(case: Case, found: list[GivenDecision], calls: list[Call], caller: Caller) -> SystemOutput:
    """Build a baseline's output. A run that stopped part of the way failed, or its missing rows would count as kept."""
    if caller.halt or not found:
        errors = (call.error for call in reversed(calls) if call.error)
        return SystemOutput(
            status="failed", error=caller.halt["message"] if caller.halt else next(errors, None), calls=calls
        )
    if missing := len(set(case.ids) - {row.id for row in found}):
        return SystemOutput(rows=found, status="degraded", error=f"{missing} item(s) have no row", calls=calls)
    return SystemOutput(rows=found, calls=calls)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
