"""Parses an edited plan into a ruling on every item, and refuses by line one that would break a promise."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple, get_args

from twopass.errors import InputError
from twopass.models.decisions import Decision
from twopass.models.verdicts import Outcome, Priority
from twopass.result import Result
from twopass.review.groups import fingerprint
from twopass.review.plan import GROUP, NEW_ONLY, REMOVED

_ID = r'("(?:[^"\\]|\\.)*"|[^\s"#]+)'
_ITEM_LINE = re.compile(rf"(KEEP|RETRACT|ACCEPTED)\s+{_ID}([^#]*)", re.IGNORECASE)
_PAIR_LINE = re.compile(rf"(MERGE|APART)\s+{_ID}\s+{_ID}\s*(?:#.*)?", re.IGNORECASE)
_PRIORITIES: tuple[Priority, ...] = get_args(Priority)


class Ruling(NamedTuple):
    decision: Outcome
    into: str | None = None
    priority: Priority | None = None


class Edits(NamedTuple):
    rulings: dict[str, Ruling]
    """On every item."""
    merged: set[str]
    """The absorbed items that a MERGE line names first. For one that was there already, that is a confirmation."""
    apart: list[tuple[str, str]]


class _PairLine(NamedTuple):
    number: int
    marker: str
    item: str
    other: str


class _ItemLine(NamedTuple):
    number: int
    marker: str
    id: str
    words: set[str]


@dataclass
class _Section:
    is_removed: bool
    lines: list[_ItemLine] = field(default_factory=list)


def read_plan(plan: str, result: Result, name: str) -> Edits:
    reader = _PlanReader(result, name)
    for number, line in enumerate(re.split(r"\r\n?|\n", plan.removeprefix("\ufeff")), 1):
        reader.read(number, line.strip())
    return reader.plan()


class _PlanReader:
    def __init__(self, result: Result, name: str) -> None:
        self._result, self._name = result, name
        self._decisions = {decision.id: decision for decision in result.decisions}
        self._sections: list[_Section] = []
        self._line_of: dict[str, int] = {}
        self._pairs: list[_PairLine] = []
        self._is_new_only = False

    def read(self, number: int, text: str) -> None:
        bare = text.partition("#")[0].lower().split()
        if match := _ITEM_LINE.match(text):
            item = self._unquoted(number, match[2])
            self._add(_ItemLine(number, match[1].upper(), item, set(match[3].lower().split())))
        elif match := _PAIR_LINE.fullmatch(text):
            pair = [self._unquoted(number, spelled) for spelled in match.groups()[1:]]
            if fault := next(filter(None, map(self._unknown, pair)), None):
                raise self._mistake(number, fault)
            self._pairs.append(_PairLine(number, match[1].upper(), *pair))
        elif bare in ([GROUP], [REMOVED]):
            self._sections.append(_Section(is_removed=bare == [REMOVED]))
        elif bare[:1] == ["result"]:
            self._is_new_only = bare[2:] == [NEW_ONLY]
            if bare[1 : 2 if self._is_new_only else None] != [fingerprint(self._result)]:
                raise self._mistake(number, "this plan was made from another result")
        elif bare[:1] in (["merge"], ["apart"]):
            raise self._mistake(number, f"{bare[0].upper()} takes two IDs")
        elif bare:
            raise self._mistake(number, f"expected KEEP ID, RETRACT ID, {GROUP} or {REMOVED}, not {text[:40]!r}")

    def plan(self) -> Edits:
        unlisted = [decision for decision in self._result.decisions if decision.id not in self._line_of]
        if missing := [d.id for d in unlisted if not (self._is_new_only and d.is_reviewed)]:
            others = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
            raise InputError(
                f"{self._name} has no line for {missing[0]!r}{others}; to drop an item, RETRACT it under {REMOVED}"
            )
        rulings = {item: ruling for section in self._sections for item, ruling in self._rulings_in(section).items()}
        rulings |= {decision.id: self._as_before(decision, rulings) for decision in unlisted}
        if rulings and all(ruling.decision == "remove" for ruling in rulings.values()):
            raise self._mistake(max(self._line_of.values()), "every item is removed; KEEP at least one")
        merges, refusals = ([pair for pair in self._pairs if pair.marker == marker] for marker in ("MERGE", "APART"))
        members = {item for item, ruling in rulings.items() if ruling.into}
        for pair in merges:
            rulings |= self._merged(pair, rulings, is_member=pair.item in members)
        for number, _, item, other in refusals:
            if _home(item, rulings) == _home(other, rulings):
                raise self._mistake(number, f"{item!r} and {other!r} are to stay apart, but the plan joins them")
        merged = {pair.item for pair in merges if _home(pair.item, rulings) != pair.item}
        return Edits(rulings, merged, [(pair.item, pair.other) for pair in refusals])

    def _as_before(self, unlisted: Decision, rulings: Mapping[str, Ruling]) -> Ruling:
        """Rule on an item that the plan does not show. A member goes where its survivor goes."""
        if not (head := unlisted.absorbed_into):
            return Ruling(unlisted.decision)
        if head in rulings and rulings[head].decision == "remove":
            advice = f"to remove its group, use a plan that is not {NEW_ONLY}"
            raise self._mistake(self._line_of[head], f"{head!r} also stands for {unlisted.id!r}; {advice}")
        return Ruling("absorb", _home(head, rulings))

    def _merged(self, pair: _PairLine, rulings: Mapping[str, Ruling], *, is_member: bool) -> dict[str, Ruling]:
        """Apply a MERGE line. A member moves alone, and a survivor takes its group along."""
        gone, kept = _home(pair.item, rulings), _home(pair.other, rulings)
        if removed := [item for item in (gone, kept) if item in rulings and rulings[item].decision == "remove"]:
            raise self._mistake(pair.number, f"{removed[0]!r} is removed, so it cannot be merged")
        if gone == kept:
            return {}
        if is_member:
            return {pair.item: Ruling("absorb", kept)}
        if gone in self._result.accepted:
            raise self._mistake(pair.number, f"{gone!r} is in the accepted set, which a plan cannot change")
        return {item: Ruling("absorb", kept) for item, ruling in rulings.items() if gone in (item, ruling.into)}

    def _unquoted(self, number: int, spelled: str) -> str:
        try:
            return str(json.loads(spelled)) if spelled.startswith('"') else spelled
        except ValueError:
            raise self._mistake(number, "an ID in quotes must be a JSON string") from None

    def _add(self, line: _ItemLine) -> None:
        if fault := self._fault_in(line):
            raise self._mistake(line.number, fault)
        self._line_of[line.id] = line.number
        self._sections[-1].lines.append(line)

    def _unknown(self, item: str) -> str | None:
        if item in self._decisions or item in self._result.accepted:
            return None
        close = get_close_matches(item, self._decisions, 1)
        return f"no item has the ID {item!r}" + (f"; did you mean {close[0]!r}?" if close else "")

    def _fault_in(self, line: _ItemLine) -> str | None:
        item, is_accepted = line.id, line.id in self._result.accepted
        if fault := self._unknown(item):
            return fault
        if item in self._line_of:
            return f"{item!r} is already on line {self._line_of[item]}; an item has one line"
        if not self._sections:
            return f"a {GROUP} or {REMOVED} line must come first"
        if is_accepted:
            is_untouched = line.marker == "ACCEPTED" and not line.words and not self._sections[-1].is_removed
            return None if is_untouched else f"{item!r} is in the accepted set, which a plan cannot change"
        if line.marker == "ACCEPTED":
            return f"{item!r} is not in the accepted set; write KEEP or RETRACT"
        if unknown := line.words - {*_PRIORITIES, "unresolved"}:
            return f"{min(unknown)[:40]!r} is not a priority; write primary or secondary, and start a note with #"
        if line.words.issuperset(_PRIORITIES):
            return f"{item!r} has two priorities"
        if "unresolved" in line.words and self._decisions[item].decision != "unresolved":
            return f"{item!r} has a verdict, so it cannot be unresolved"
        return None

    def _rulings_in(self, section: _Section) -> dict[str, Ruling]:
        accepted = [line for line in section.lines if line.marker == "ACCEPTED"]
        if len(accepted) > 1:
            raise self._mistake(accepted[1].number, "two accepted items cannot share a group")
        kept = [line for line in section.lines if line.marker == "KEEP"]
        head = next(iter(accepted or kept), None)
        rulings = {line.id: _kept(line) for line in kept}
        for line in section.lines:
            if line.marker != "RETRACT":
                continue
            if section.is_removed:
                rulings[line.id] = Ruling("remove")
            elif head:
                rulings[line.id] = Ruling("absorb", head.id)
            else:
                advice = f"KEEP one item, or move this line to another group or to {REMOVED}"
                raise self._mistake(line.number, f"{line.id!r} has no survivor to go into; {advice}")
        return rulings

    def _mistake(self, number: int, message: str) -> InputError:
        return InputError(f"{self._name}, line {number}: {message}")


def _home(item: str, rulings: Mapping[str, Ruling]) -> str:
    return (item in rulings and rulings[item].into) or item


def _kept(line: _ItemLine) -> Ruling:
    priority = next((priority for priority in _PRIORITIES if priority in line.words), None)
    return Ruling("unresolved" if "unresolved" in line.words else "keep", priority=priority)
