"""Finds the older facts that a newer one contradicts, and retires them if the caller asks for that."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from anyio.from_thread import start_blocking_portal

from twopass.chat.budget import Budget
from twopass.evidence.index import nearest
from twopass.evidence.matcher import Matcher
from twopass.evidence.updates import supersedes
from twopass.evidence.vectors import Vectors
from twopass.grouping import grouped, parts
from twopass.intake.items import content_of
from twopass.models.calls import Call
from twopass.models.fields import Fields
from twopass.models.findings import Finding
from twopass.models.links import ends_of
from twopass.models.questions import Answer, Ask, Question, shown_by
from twopass.models.reach import are_near
from twopass.models.verdicts import Pair
from twopass.pool.arrivals import owner_of
from twopass.pool.encoding import LocalModels
from twopass.pool.entries import Entries, Held, Version
from twopass.pool.heirs import without
from twopass.pool.recall import vectors_of
from twopass.runtime import Setup, caller_for

_RIVALS, _LEAST_COSINE = 4, 0.2
_MOST_PAIRS_UNASKED, _ASKS_A_QUESTION = 200, 8


class Conflicts(NamedTuple):
    pairs: list[Pair]
    """Of a newer item and an older one."""
    calls: Sequence[Call] = ()
    findings: Sequence[Finding] = ()


def replaced_by(item: str, record: Any, vector: Vectors, near: Entries, fields: Fields, matcher: Matcher) -> list[str]:
    """List the survivors in `near` that an item from outside the pool would replace, the closest first."""
    owner = owner_of(record, fields)
    own = [e.group for e in near.values() if e.decision.home and owner_of(e.record, fields) == owner]
    own = [group for group in own if _are_near(fields, record, near[group].record)]
    rivals = next(_closest(vector[None], near, list(dict.fromkeys(own)), _RIVALS)) if own else []
    return list(compress(rivals, supersedes(matcher, [(item, rival) for rival in rivals])))


def conflicts_in(held: Held, sent: Sequence[str], models: LocalModels, *, is_thorough: bool) -> Conflicts:
    """Have the reader compare each item that was `sent` with its closest older ones.

    Unless it `is_thorough`, only the closest pairs of a long batch are read, since they are merely to be reported.
    """
    pairs = list(_candidates(held, sent))
    if not is_thorough and len(pairs) > _MOST_PAIRS_UNASKED:
        pairs = sorted(pairs, key=lambda pair: -np.vecdot(*vectors_of(held.entries, pair)))[:_MOST_PAIRS_UNASKED]
    if not pairs:
        return Conflicts([])
    matcher = models.matcher_of({item: held.entries[item] for pair in pairs for item in pair}, held.header)
    return Conflicts(list(compress(pairs, supersedes(matcher, pairs))))


def conflicts_by_model(held: Held, sent: Sequence[str], setup: Setup, spent: Sequence[Call]) -> Conflicts:
    """Put the same pairs to the chat model. `spent` are the calls of this add so far."""
    from twopass.judges.llm.judge import LLMJudge  # slow to import

    pairs, header, settings = list(_candidates(held, sent)), held.header, setup.settings
    asks = [Ask(id=item, compare_with=others) for item, others in grouped(pairs).items()]
    cards = {item: content_of(item, held.entries[item].record, header.fields) for item in shown_by(asks)}
    questions = [Question("contradictions", header.context, part, cards) for part in parts(asks, _ASKS_A_QUESTION)]

    async def ask() -> list[Answer]:
        assert setup.chat
        budget = replace(Budget.after(spent), max_calls=settings.max_calls, max_tokens=settings.max_tokens)
        judge = LLMJudge(caller_for(setup.chat, settings, setup.earlier_calls, budget=budget), settings)
        with setup.tracing():
            return await asyncio.gather(*map(judge.find_conflicts, questions))

    with start_blocking_portal() as portal:
        answers = portal.call(ask)
    rivals = {(each.item, rival) for answer in answers for each in answer.conflicts for rival in each.rivals}
    answered = {
        each.item
        for question, answer in zip(questions, answers, strict=True)
        for each in answer.conflicts
        if any(ask["id"] == each.item for ask in question.asks)
    }
    findings = []
    if silent := [ask["id"] for ask in asks if ask["id"] not in answered]:
        cause = next((answer.halt["message"] for answer in answers if answer.halt), "it gave no usable reply")
        message = f"The model did not say what {len(silent):,} item(s) supersede ({cause}). Send them again."
        findings.append(Finding(kind="missing", ids=silent, message=message, state="open"))
    calls = [call for answer in answers for call in answer.calls]
    return Conflicts([pair for pair in pairs if pair in rivals], calls, findings)


def retire(held: Held, pairs: Sequence[Pair], models: LocalModels) -> tuple[Held, dict[str, str]]:
    """Move each older item into the history of the newer one, with all that its owner has in its group.

    Return the pool, and the successor of each item that left. A group that a person has protected stays.
    """
    entries, protected = held.entries, held.header.corrections.never_remove
    groups = grouped(((entry.group, _whose(held, item)), item) for item, entry in entries.items())
    newer = {
        item: new
        for new, old in pairs
        if set(own := groups[entries[old].group, _whose(held, old)]).isdisjoint(protected)
        for item in own
    }
    successors = ends_of(newer)
    versions = [(successors.get(item, item), version) for item, version in held.versions]
    for item in (item for item in entries if item in successors):
        version = successors[item], Version(item, entries[item].record, "superseded")
        versions += [version] * (version not in versions)  # a sheet that is sent again brings its old facts back
    return without(held._replace(versions=versions), successors.keys(), models), successors


def _candidates(held: Held, sent: Sequence[str]) -> Iterator[Pair]:
    """Pair each group that was sent with the closest that are older: held before, or sent earlier in the batch.

    Only facts of one scope and one owner meet, so the first of an owner's items in a group stands for it.
    """
    entries = held.entries
    living = [item for item, entry in entries.items() if entry.decision.home]
    first: dict[object, str] = {}
    for item in sorted(living, key=lambda item: not entries[item].decision.survives):
        first.setdefault((entries[item].group, _whose(held, item)), item)
    stand_ins = (first.get((entries[item].group, _whose(held, item))) for item in sent)
    place = {item: number for number, item in enumerate(stand_ins) if item}
    rivals = grouped((_whose(held, item), item) for item in first.values())
    for whose, newer in grouped((_whose(held, item), item) for item in place).items():
        closest = _closest(vectors_of(entries, newer), entries, rivals[whose], 2 * _RIVALS + 1)
        for item, others in zip(newer, closest, strict=True):
            older = (other for other in others if place.get(other, -1) < place[item])
            near = (
                other for other in older if _are_near(held.header.fields, entries[item].record, entries[other].record)
            )
            yield from [(item, other) for other in near][:_RIVALS]


def _are_near(fields: Fields, *records: Any) -> bool:
    return not fields.near or are_near(content_of("", record, fields).get("reach", {}) for record in records)


def _closest(vectors: Vectors, entries: Entries, among: Sequence[str], count: int) -> Iterator[list[str]]:
    """For each vector, list the closest of `among`, but for those that are on another subject altogether."""
    held = vectors_of(entries, among)
    for vector, rows in zip(vectors, nearest(vectors, held, count), strict=True):
        yield [among[row] for row in rows if row >= 0 and held[row] @ vector >= _LEAST_COSINE]


def _whose(held: Held, item: str) -> tuple[str, ...]:
    entry = held.entries[item]
    return entry.scope, *owner_of(entry.record, held.header.fields)
