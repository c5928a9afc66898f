"""Puts numbered lines to the run's chat model, in batches, and reads a row for each."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

from twopass.chat.caller import Exchange
from twopass.chat.salvage import read_rows
from twopass.chat.tokens import estimate_tokens
from twopass.judges.lines import as_json
from twopass.judges.llm.prompts import Prompts
from twopass.judges.llm.schemas import Schema
from twopass.models.calls import Call
from twopass.models.findings import Finding
from twopass.models.questions import Capacity, packed
from twopass.runtime import Run

LINES_A_CALL = 200

Row = dict[str, Any]
Lines = Mapping[str, Any]
"""What a prompt shows of each item, by ID. Where an item has several lines, more follows the ID after a line break."""


class Asker:
    """Asks one result's questions, and keeps their calls and what was left unanswered."""

    def __init__(self, run: Run, context: str) -> None:
        self._caller, self._prompts, self._context = run.caller(), Prompts(run.settings), context
        self._tokens, self._rounds = run.settings.batch_tokens, run.settings.repair_rounds
        self._most = run.settings.batch_size
        self.language = f"Write in {run.settings.language or 'the language that most of the items have'}."
        self.calls: list[Call] = []
        self.findings: list[Finding] = []

    async def rows(
        self, task: str, lines: Lines, schema: Schema, size: int, is_usable: Callable[[Row], bool], **values: str
    ) -> dict[str, Row]:
        """Get a usable row for each line. Those that get none are asked again in batches of half the size.

        That goes on past `repair_rounds` while it brings answers, so that one refused item costs only itself.
        `is_usable` is given an empty row for a line that a whole reply leaves out.
        """
        found, missing = dict[str, Row](), dict(lines)
        for round in count():
            batches = self.batches(missing, size)
            answers = await asyncio.gather(*(self._rows(task, batch, schema, values) for batch in batches))
            found |= (usable := {item: row for rows in answers for item, row in rows.items() if is_usable(row)})
            missing = {item: line for item, line in missing.items() if item not in found}
            if not missing or (round >= self._rounds and not usable):
                break
            size = (max(len(batch.keys() & missing.keys()) for batch in batches) + 1) // 2
        self.note_missing(task, [key.partition("\n")[0] for key in missing])
        return found

    async def ask(self, task: str, lines: Lines, schema: Schema, **values: str) -> Exchange:
        request = self._prompts.listing(task, self._context, list(lines.values()), schema, **values)
        exchange = await self._caller.ask(request, "describe", usable=lambda reply: bool(read_rows(reply)))
        self.calls += exchange.calls
        return exchange

    def batches(self, lines: Lines, size: int) -> list[dict[str, Any]]:
        """Cut the lines into batches of at most this size that fit the run's limits."""
        capacity = Capacity(min(size, self._most or size), self._tokens)
        return list(map(dict, packed(lines.items(), lambda line: estimate_tokens(as_json(line[1])), capacity)))

    def note_missing(self, task: str, items: Sequence[str]) -> None:
        if items:
            message = f"The model gave no {task} for {len(items):,} items."
            self.findings.append(Finding(kind="undescribed", ids=list(items), message=message, state="open"))
        if (halt := self._caller.halt) and all(finding.kind != halt["kind"] for finding in self.findings):
            self.findings.append(Finding(**halt, ids=[], state="open"))

    async def _rows(self, task: str, batch: Lines, schema: Schema, values: Mapping[str, str]) -> dict[str, Row]:
        exchange = await self.ask(task, batch, schema, **values)
        ids = {str(number): item for number, item in enumerate(batch, 1)}
        rows = [row for row in read_rows(exchange.text) if "rows" not in row]
        if any(str(row.get("item")) not in ids for row in rows):  # counted from 0, each row would be its neighbour's
            return {}
        is_whole = bool(exchange.text) and not exchange.calls[-1].was_cut
        return {item: Row() for item in batch if is_whole} | {ids[str(row["item"])]: row for row in rows}


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
