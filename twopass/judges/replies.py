"""Reads a model's rows as verdicts and ranks. A row that makes no sense is left out, and repair asks again."""

from collections.abc import Iterator, Mapping
from typing import Any

from twopass.chat.rows import read_rows
from twopass.models.verdicts import Rank, Verdict, absorb, keep, remove, unresolved

MAX_WORDS = 25
_MAX_CHARS = 400

Row = dict[str, Any]


class ReplyReader:
    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._ids = {str(number): item for item, number in numbers.items()}

    def verdicts(self, reply: str) -> list[tuple[str, Verdict]]:
        rows = (row for given in read_rows(reply) for row in self._ungrouped(given) if "item" in row)
        return [(self.id_of(row["item"]), verdict) for row in rows if (verdict := self._verdict(row))]

    def ranks(self, reply: str) -> list[tuple[str, Rank]]:
        ranks = []
        for row in read_rows(reply):
            if "item" in row and (label := _label(row, "priority")) in ("primary", "secondary"):
                rank = Rank(priority="primary", justification=justification(row), source="judge")
                ranks.append(
                    (self.id_of(row["item"]), rank if label == "primary" else {**rank, "priority": "secondary"})
                )
        return ranks

    def id_of(self, number: object) -> str:
        """A number that was not shown gets a name that no item has."""
        text = ascii(number).strip("' ")[:20]
        return self._ids.get(text, f"<item {text} of the prompt>")

    def _verdict(self, row: Row) -> Verdict | None:
        why, into = justification(row), row.get("into")
        target = None if into is None else self.id_of(into)
        match _label(row, "verdict"):
            case "keep":
                return keep(why)
            case "duplicate":
                return absorb(target, "duplicate", why)
            case "subset":
                return absorb(target, "subset", why)
            case "irrelevant":
                return remove("irrelevant", why)
            case "too_narrow":
                return remove("too_narrow", why)
            case "unsure":
                return unresolved(why)
        return None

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


def _label(row: Row, key: str) -> str:
    return str(row.get(key)).strip().lower().replace(" ", "_")
