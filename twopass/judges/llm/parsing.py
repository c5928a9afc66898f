"""Reads a model's rows as verdicts and ranks. A row that makes no sense is left out, and repair asks again."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from twopass.chat.salvage import read_rows
from twopass.checks.answers import sift_conflicts
from twopass.models.questions import Answer, Conflict
from twopass.models.verdicts import Priority, Rank, Verdict, absorb, keep, remove, unresolved

MAX_WORDS = 25
_MAX_CHARS = 400

Row = dict[str, Any]


class ReplyReader:
    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._ids = {str(number): item for item, number in numbers.items()}

    def verdicts(self, reply: str) -> Answer:
        rows = (row for given in read_rows(reply) for row in self._ungrouped(given) if "item" in row)
        return Answer(verdicts=[(self.id_of(row["item"]), verdict) for row in rows if (verdict := self._verdict(row))])

    def ranks(self, reply: str) -> Answer:
        ranks = [
            (self.id_of(row["item"]), Rank(priority=priority, justification=justification(row), source="judge"))
            for row in read_rows(reply)
            for priority in get_args(Priority)
            if "item" in row and _label(row, "priority") == priority
        ]
        return Answer(ranks=ranks)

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
        """A number that was not shown gets a name that no item has."""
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

    def _ungrouped(self, row: Row) -> Iterator[Row]:
        """A row of the `clusters` strategy as one row for each member."""
        members, head = row.get("members"), row.get("representative")
        if not isinstance(members, list):
            yield row
        elif _label(row, "verdict") in ("duplicate", "subset"):
            yield {"item": head, "verdict": "keep"}
            yield from ({**row, "item": item, "into": head} for item in members if str(item) != str(head))
        else:
            yield from ({**row, "item": item} for item in members)


def justification(row: Row) -> str:
    """Cut to the length that the prompt asks for. The whole reply stays in the record of calls."""
    words = str(row.get("why") or "").encode(errors="replace").decode().split()
    text = " ".join(words[:MAX_WORDS])
    return text[:_MAX_CHARS] + "…" * (len(words) > MAX_WORDS or len(text) > _MAX_CHARS)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _label(row: Row, key: str) -> str:
    return str(row.get(key)).strip().lower().replace(" ", "_")
