"""Reads a model's reply as verdicts and ranks. A row that makes no sense is left out, and repair asks again."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, get_args

from twopass.chat.salvage import read_list, read_rows
from twopass.checks.answers import sift_conflicts
from twopass.judges.llm.prompts import folded_in, numbers_for
from twopass.models.questions import Answer, Conflict, Question
from twopass.models.verdicts import TRAITS, Pair, Priority, Rank, Verdict, absorb, keep, remove, unresolved

MAX_WORDS = 25
_MAX_CHARS = 400
_UNEXPLAINED = {"primary": "", "secondary": "Not among the items that matter most."}

Row = dict[str, Any]
Rows = list[tuple[str, Verdict]]


class ReplyReader:
    """Reads the replies to one question. Groups and rows are both read, since a model with no schema picks its own."""

    def __init__(self, question: Question) -> None:
        self._question, self._folded = question, folded_in(question)
        self._ids = {str(number): item for item, number in numbers_for(question).items()}
        self._asks = {ask["id"]: ask for ask in question.asks}

    def verdicts(self, reply: str) -> Answer:
        given = read_rows(reply)
        if self._question.is_of_pairs and (answers := self._pair_answers(reply, given)):
            return Answer(verdicts=answers)
        if self._question.is_of_pairs and len(self._asks) > 1:  # its numbers are those of pairs, which no row can mean
            return Answer()
        rows = [row for each in given for row in _as_rows(each) if "item" in row]
        rows += [{"item": number, "verdict": "keep"} for number in read_list(reply, "alone")]
        verdicts = [(self.id_of(row["item"]), verdict) for row in rows if (verdict := self._verdict(row))]
        verdicts = verdicts or self._grouped(reply, given)
        verdicts += self._unfolded(verdicts, mixed=set(map(self.id_of, read_list(reply, "mixed"))))
        described = given if verdicts else []  # profiles alone are no answer
        return Answer(
            verdicts=verdicts,
            slips=self._slips(reply) if verdicts else 0,
            profiles={
                self.id_of(row.get("item")): profile
                for row in described
                if (profile := {trait: _shortened(row[trait]) for trait in TRAITS if row.get(trait)})
            },
            group_names={
                self.id_of(r.get("representative")): _shortened(r["name"]) for r in described if r.get("name")
            },
        )

    def ranks(self, reply: str) -> Answer:
        rows = [row for row in read_rows(reply) if "item" in row and "priority" in row]
        listed = [(tier, entry) for tier in get_args(Priority) for entry in read_list(reply, tier)]
        rows += [{"why": _UNEXPLAINED[t], "item": None, **e, "priority": t} for t, e in listed if isinstance(e, dict)]
        # A small model counts through all the numbers in its bare list, so a row of an item's own beats that.
        with_a_row = {self.id_of(row["item"]) for row in rows}
        rows += [
            {"why": _UNEXPLAINED[tier], "item": entry, "priority": tier}
            for tier, entry in listed
            if not isinstance(entry, dict) and self.id_of(entry) not in with_a_row
        ]
        ranks = [
            (self.id_of(row["item"]), Rank(priority=priority, justification=justification(row), source="judge"))
            for row in rows
            for priority in get_args(Priority)
            if _label(row, "priority") == priority
        ]
        return Answer(ranks=ranks)

    def order(self, reply: str) -> Answer:
        reasons = {self.id_of(row["item"]): justification(row) for row in read_rows(reply) if "item" in row}
        return Answer(order=[self.id_of(_number_in(entry)) for entry in read_list(reply, "order")], reasons=reasons)

    def conflicts(self, reply: str) -> Answer:
        rows = [
            Conflict(
                self.id_of(row.get("item")), list(map(self.id_of, _listed(row["contradicts"]))), justification(row)
            )
            for row in read_rows(reply)
            if "contradicts" in row
        ]
        return Answer(conflicts=sift_conflicts(rows, set(self._ids.values())))

    def id_of(self, number: object) -> str:
        """Return the ID that a number stands for. One that was not shown gets an ID that no item has."""
        text = ascii(number).strip("' ")[:20]
        return self._ids.get(text, f"<item {text} of the prompt>")

    def _verdict(self, row: Row) -> Verdict | None:
        why, into = justification(row), row.get("into")
        target = None if into is None else self.id_of(into)
        return {
            "keep": keep(why),
            "duplicate": absorb(target, "duplicate", why),
            "subset": absorb(target, "subset", why),
            "irrelevant": remove("irrelevant", why),
            "too_narrow": remove("too_narrow", why),
            "unsure": unresolved(why),
        }.get(_label(row, "verdict"))

    def _pair_answers(self, reply: str, given: list[Row]) -> Rows:
        """Turn each yes into the verdict that was proposed. If both ways round get one, the first stands."""
        asks = {str(number): ask for number, ask in enumerate(self._question.asks, 1)}
        said = [(str(number), key == "yes") for key in ("yes", "no") for number in read_list(reply, key)]
        said += [("1", row["same"]) for row in given if isinstance(row.get("same"), bool) and len(asks) == 1]
        rows, merged = Rows(), set[Pair]()
        for number, is_yes in (each for each in said if each[0] in asks):
            item, (other,) = asks[number]["id"], asks[number]["compare_with"]
            if is_yes and (other, item) not in merged:
                merged.add((item, other))
                rows.append((item, asks[number]["proposal"]))
            else:
                rows.append((item, keep("" if is_yes else f"Not the same as {other!r}.")))
        return rows

    def _grouped(self, reply: str, given: list[Row]) -> Rows:
        """Read the groups. The items that they do not name stand alone, unless the reply was cut off."""
        whole = [row["groups"] for row in given if isinstance(row.get("groups"), list)]
        narrower = set(map(self.id_of, read_list(reply, "narrower")))
        rows = [(self.id_of(number), remove()) for number in read_list(reply, "removed")]
        settled = set(self._ids.values()) - self._asks.keys()
        for group in whole[-1] if whole else read_list(reply, "groups"):
            numbers, point = _numbers_and_point(group)
            if len(members := list(dict.fromkeys(map(self.id_of, numbers)))) > 1:
                equals = [members[0], *(item for item in members if item not in narrower)]
                head = next((item for item in equals if item in settled), members[0])
                why = f"Same point: {_shortened(point)}." if point else "The model put them in one group."
                rows += [(i, absorb(head, "duplicate" if i in equals else "subset", why)) for i in members if i != head]
                rows.append((head, keep()))
        named = dict(rows).keys() | settled
        return rows + [(item, keep()) for item in self._ids.values() if whole and item not in named]

    def _slips(self, reply: str) -> int:
        """Count the lines that are placed twice, the groups of one, and the marks on lines that cannot have them."""
        groups = [list(map(self.id_of, _numbers_and_point(group)[0])) for group in read_list(reply, "groups")]
        narrower, mixed, removed = (
            [*map(self.id_of, read_list(reply, key))] for key in ("narrower", "mixed", "removed")
        )
        placed, members = [*chain(*groups), *removed], {item for group in groups for item in group[1:]}
        misplaced = len(placed) - len(set(placed)) + sum(len(group) == 1 for group in groups)
        return misplaced + len(set(narrower) - members) + len(set(mixed) - self._folded.keys())

    def _unfolded(self, rows: Rows, mixed: Collection[str]) -> Iterator[tuple[str, Verdict]]:
        """Give the other wordings on a line the fate of its first, unless the model found the line mixed."""
        for first, verdict in list(rows):
            same = absorb(first, "duplicate", "It is another wording.") if verdict["decision"] == "keep" else verdict
            yield from ((item, keep() if first in mixed else same) for item in self._folded.get(first, ()))


def _as_rows(given: Row) -> Iterator[Row]:
    """Turn one object of the reply into a row for each item that it speaks of."""
    if "keep" in given:
        yield {"item": given["keep"], "verdict": "keep"}
        for key, verdict in (("same", "duplicate"), ("subset", "subset")):
            others = (item for item in _listed(given.get(key)) if item != given["keep"])
            yield from ({**given, "item": item, "verdict": verdict, "into": given["keep"]} for item in others)
    elif not isinstance(members := given.get("members"), list):
        yield given
    elif _label(given, "verdict") in ("duplicate", "subset"):
        yield {"item": (head := given.get("representative")), "verdict": "keep"}
        yield from ({**given, "item": item, "into": head} for item in members if str(item) != str(head))
    else:
        yield from ({**given, "item": item} for item in members)


def _numbers_and_point(group: Any) -> tuple[list[Any], str]:
    """Part a group's numbers from its words. A model that quotes the numbers has quoted them all."""
    entries: list[Any] = group if isinstance(group, list) else []
    numbers: list[Any] = [each for each in entries if isinstance(each, int)] or [
        e for e in entries if str(e).isdecimal()
    ]
    return numbers, " ".join(each for each in entries if isinstance(each, str) and each not in numbers).rstrip(".")


def justification(row: Row) -> str:
    return _shortened(row.get("why") or "")


def _shortened(value: object) -> str:
    """Cut to a length that a reader can take in. The whole reply stays in the record of calls."""
    words = str(value).encode(errors="replace").decode().split()
    text = " ".join(words[:MAX_WORDS])
    return text[:_MAX_CHARS] + "…" * (len(words) > MAX_WORDS or len(text) > _MAX_CHARS)


def _number_in(entry: Any) -> Any:
    return entry.get("item") if isinstance(entry, dict) else entry


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _label(row: Row, key: str) -> str:
    return str(row.get(key)).strip().lower().replace(" ", "_")
