"""Reads a model's reply as verdicts and ranks. A row that makes no sense is left out, and repair asks again."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, get_args

from twopass.chat.salvage import read_list, read_rows
from twopass.checks.answers import sift_conflicts
from twopass.models.questions import Answer, Conflict
from twopass.models.verdicts import TRAITS, Priority, Rank, Verdict, absorb, keep, remove, unresolved

MAX_WORDS = 25
_MAX_CHARS = 400
_UNEXPLAINED = {"primary": "", "secondary": "Not among the items that matter most."}

Row = dict[str, Any]


class ReplyReader:
    """Reads a reply as groups or as rows, whichever was asked for, since a model with no schema may pick its own."""

    def __init__(self, numbers: Mapping[str, int], asked: Collection[str] = ()) -> None:
        self._ids, self._asked = {str(number): item for item, number in numbers.items()}, asked

    def verdicts(self, reply: str) -> Answer:
        given = read_rows(reply)
        rows = [row for each in given for row in self._as_rows(each) if "item" in row]
        rows += [{"item": _number_in(entry), "verdict": "keep"} for entry in read_list(reply, "alone")]
        verdicts = [(self.id_of(row["item"]), verdict) for row in rows if (verdict := self._verdict(row))]
        named = dict(verdicts).keys()  # a group's head may itself be a member of another
        heads = dict.fromkeys(self.id_of(self._head_of(group)) for group in given if "keep" in group)
        verdicts += [(head, keep()) for head in heads if head not in named]
        described = given if verdicts else []  # profiles alone are no answer
        return Answer(
            verdicts=verdicts,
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

    def _as_rows(self, given: Row) -> Iterator[Row]:
        """Turn one object of the reply into a row for each item that it speaks of."""
        if "keep" in given:
            yield from self._members_of(given)
        elif isinstance(given.get("same"), bool) and len(self._ids) == 2:
            yield {"item": 1, "verdict": "duplicate", "into": 2} if given["same"] else {"item": 1, "verdict": "keep"}
        elif not isinstance(members := given.get("members"), list):
            yield given
        elif _label(given, "verdict") in ("duplicate", "subset"):
            yield {"item": (head := given.get("representative")), "verdict": "keep"}
            yield from ({**given, "item": item, "into": head} for item in members if str(item) != str(head))
        else:
            yield from ({**given, "item": item} for item in members)

    def _members_of(self, group: Row) -> Iterator[Row]:
        head = self._head_of(group)
        kinds = {"duplicate": [group["keep"], *_listed(group.get("same"))], "subset": _listed(group.get("subset"))}
        kind_of = {str(item): (item, kind) for kind, items in kinds.items() for item in items if str(item) != str(head)}
        for item, kind in kind_of.values():
            yield {"item": item, "verdict": kind, "into": head, "why": group.get("why")}

    def _head_of(self, group: Row) -> Any:
        """Return the number of a group's survivor. Among equals, that is one which is settled, if any is."""
        equals = [group["keep"], *_listed(group.get("same"))]
        settled = (item for item in equals if str(item) in self._ids and self.id_of(item) not in self._asked)
        return next(settled, group["keep"])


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
