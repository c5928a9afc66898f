"""Parses an edited plan into a ruling on every item, and refuses by line one that would break a promise."""

import json
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple, cast, get_args

from twopass.errors import InputError
from twopass.models.decisions import Decision
from twopass.models.verdicts import Outcome, Priority
from twopass.result import Result
from twopass.review.groups import fingerprint
from twopass.review.plan import GROUP, NEW_ONLY, REMOVED

_ID = r'("(?:[^"\\]|\\.)*"|[^\s"#]+)'
_ITEM_LINE = re.compile(rf"(KEEP|RETRACT|ACCEPTED)\s+{_ID}([^#]*)", re.IGNORECASE)
_PAIR_LINE = re.compile(rf"(MERGE|APART)\s+{_ID}\s+{_ID}\s*(?:#.*)?", re.IGNORECASE)
_APPROVE_LINE = re.compile(rf"APPROVE\s+{_ID}\s*(?:#.*)?", re.IGNORECASE)
_WAS_LINE = re.compile(rf"WAS\s+{_ID}\s+(\w+)\s+(?:absorb\s+{_ID}|(keep|unresolved|remove|accepted)\s*(\w+)?)")
_PRIORITIES: tuple[Priority, ...] = get_args(Priority)


class Ruling(NamedTuple):
    decision: Outcome
    into: str | None = None
    priority: Priority | None = None

    @property
    def place(self) -> "Ruling":
        return self._replace(priority=None)


class Edits(NamedTuple):
    rulings: dict[str, Ruling]
    """On every item."""
    merged: set[str]
    """The absorbed items that a MERGE line names first. For one that was there already, that is a confirmation."""
    apart: list[tuple[str, str]]
    approved: set[str]
    """The items that an APPROVE line names."""
    seen: set[str]
    """The items that the plan's reader can have seen as they are now."""


class Past(NamedTuple):
    """What a plan's WAS lines say of an item."""

    stamp: str
    """A digest of its text."""
    rulings: list[Ruling]
    """The one that the plan began with, then those of earlier downloads from its page. An accepted item has none."""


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


def read_plan(plan: str, result: Result, name: str, unseen: Set[str] | None = None) -> Edits:
    """Read a plan of this very result, or with `unseen` of one rebuilt from its WAS lines and these other items."""
    reader = _PlanReader(result, name, unseen)
    for number, line in _lines(plan):
        reader.read(number, line)
    return reader.plan()


def past_in(plan: str, name: str) -> dict[str, Past]:
    """Read the WAS lines, by ID."""
    past: dict[str, Past] = {}
    for number, line in _lines(plan):
        if match := _WAS_LINE.fullmatch(line):
            item, into = (spelled and _unquoted(spelled, name, number) for spelled in match.group(1, 3))
            rulings = past.setdefault(item, Past(match[2], [])).rulings
            if match[4] != "accepted":
                rulings.append(Ruling(cast(Outcome, match[4] or "absorb"), into, cast(Priority | None, match[5])))
    return past


def _lines(plan: str) -> Iterator[tuple[int, str]]:
    return enumerate(map(str.strip, re.split(r"\r\n?|\n", plan.removeprefix("\ufeff"))), 1)


def _unquoted(spelled: str, name: str, number: int) -> str:
    try:
        return str(json.loads(spelled)) if spelled.startswith('"') else spelled
    except ValueError:
        raise InputError(f"{name}, line {number}: an ID in quotes must be a JSON string") from None


class _PlanReader:
    def __init__(self, result: Result, name: str, unseen: Set[str] | None) -> None:
        self._result, self._name, self._unseen = result, name, unseen
        self._decisions = {decision.id: decision for decision in result.decisions}
        self._sections: list[_Section] = []
        self._line_of: dict[str, int] = {}
        self._pairs: list[_PairLine] = []
        self._approved: set[str] = set()
        self._is_new_only = False

    def read(self, number: int, text: str) -> None:
        bare = text.partition("#")[0].lower().split()
        if match := _ITEM_LINE.match(text):
            item = _unquoted(match[2], self._name, number)
            self._add(_ItemLine(number, match[1].upper(), item, set(match[3].lower().split())))
        elif match := _PAIR_LINE.fullmatch(text):
            pair = [self._known(number, spelled) for spelled in match.groups()[1:]]
            self._pairs.append(_PairLine(number, match[1].upper(), *pair))
        elif match := _APPROVE_LINE.fullmatch(text):
            self._approved.add(self._known(number, match[1]))
        elif bare in ([GROUP], [REMOVED]):
            self._sections.append(_Section(is_removed=bare == [REMOVED]))
        elif bare[:1] == ["result"]:
            self._is_new_only = bare[2:] == [NEW_ONLY]
            if self._unseen is None and bare[1:2] != [fingerprint(self._result)]:
                raise self._mistake(number, "this plan was made from another result")
        elif bare[:1] in (["merge"], ["apart"]):
            raise self._mistake(number, f"{bare[0].upper()} takes two IDs")
        elif bare and not _WAS_LINE.fullmatch(text):
            raise self._mistake(number, f"expected KEEP ID, RETRACT ID, {GROUP} or {REMOVED}, not {text[:40]!r}")

    def plan(self) -> Edits:
        unlisted = [decision for decision in self._result.decisions if decision.id not in self._line_of]
        expected = (d for d in unlisted if d.id not in (self._unseen or ()))
        if missing := [d.id for d in expected if not (self._is_new_only and d.is_reviewed)]:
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
            if home_of(item, rulings) == home_of(other, rulings):
                raise self._mistake(number, f"{item!r} and {other!r} are to stay apart, but the plan joins them")
        merged = {pair.item for pair in merges if home_of(pair.item, rulings) != pair.item}
        apart = [(pair.item, pair.other) for pair in refusals]
        return Edits(rulings, merged, apart, self._approved, {*rulings, *self._result.accepted})

    def _as_before(self, unlisted: Decision, rulings: Mapping[str, Ruling]) -> Ruling:
        """Rule on an item that the plan does not show. A member goes where its survivor goes."""
        if not (head := unlisted.absorbed_into):
            return Ruling(unlisted.decision)
        if head in rulings and rulings[head].decision == "remove":
            advice = f"to remove its group, use a plan that is not {NEW_ONLY}"
            raise self._mistake(self._line_of[head], f"{head!r} also stands for {unlisted.id!r}; {advice}")
        return Ruling("absorb", home_of(head, rulings))

    def _merged(self, pair: _PairLine, rulings: Mapping[str, Ruling], *, is_member: bool) -> dict[str, Ruling]:
        """Apply a MERGE line. A member moves alone, and a survivor takes its group along."""
        gone, kept = home_of(pair.item, rulings), home_of(pair.other, rulings)
        if removed := [item for item in (gone, kept) if item in rulings and rulings[item].decision == "remove"]:
            raise self._mistake(pair.number, f"{removed[0]!r} is removed, so it cannot be merged")
        if gone == kept:
            return {}
        if is_member:
            return {pair.item: Ruling("absorb", kept)}
        if gone in self._result.accepted:
            raise self._mistake(pair.number, f"{gone!r} is in the accepted set, which a plan cannot change")
        return {item: Ruling("absorb", kept) for item, ruling in rulings.items() if gone in (item, ruling.into)}

    def _known(self, number: int, spelled: str) -> str:
        if fault := self._unknown(item := _unquoted(spelled, self._name, number)):
            raise self._mistake(number, fault)
        return item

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


def home_of(item: str, rulings: Mapping[str, Ruling]) -> str:
    return (item in rulings and rulings[item].into) or item


def _kept(line: _ItemLine) -> Ruling:
    priority = next((priority for priority in _PRIORITIES if priority in line.words), None)
    return Ruling("unresolved" if "unresolved" in line.words else "keep", priority=priority)
