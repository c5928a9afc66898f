"""Asks a model about related items, in rounds, until each related pair has been seen together."""

import asyncio
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from twopass.chat.caller import Caller
from twopass.chat.protocol import Request
from twopass.chat.rows import read_rows
from twopass.contradictions.report import Contradiction, Contradictions
from twopass.judges import schemas
from twopass.judges.prompts import Prompts, item_tokens, numbers_for
from twopass.judges.replies import ReplyReader, justification
from twopass.models.questions import Ask, Question
from twopass.models.result import Call
from twopass.models.settings import DEFAULT_BATCH_SIZE, Settings
from twopass.similarity.batches import Capacity, pack
from twopass.similarity.space import Neighbours, Space

Pair = tuple[int, int]

_TASK = "contradictions"
_SCHEMA = schemas.record(
    rows=schemas.rows(item=schemas.INTEGER, contradicts={"type": "array", "items": schemas.INTEGER}, why=schemas.TEXT)
)


class Inquiry:
    def __init__(self, space: Space, context: str, caller: Caller, settings: Settings) -> None:
        self._space, self._context, self._caller = space, context, caller
        self._prompts = Prompts(settings)
        self._rounds = 1 + settings.cross_rounds
        self._capacity = Capacity(settings.batch_size or DEFAULT_BATCH_SIZE, settings.batch_tokens)
        self._tokens = [item_tokens(card, settings.max_item_chars) for card in space.cards]
        self._found: dict[Pair, str] = {}
        self._seen: set[Pair] = set()
        self._silent: set[int] = set()
        """Rows that got no answer when they were last asked about."""
        self._calls: list[Call] = []

    async def run(self, related: Mapping[Pair, float]) -> Contradictions:
        rounds_left = self._rounds
        while rounds_left and not self._caller.halt:
            capacity = self._capacity
            waiting = {pair: cosine for pair, cosine in related.items() if pair not in self._seen}
            await asyncio.gather(*map(self._ask, self._batches(waiting)))
            rounds_left -= self._capacity == capacity  # a round that overflowed the model's context is taken again
        return self._report({row for pair in related.keys() - self._seen for row in pair if row in self._silent})

    def _batches(self, pairs: Mapping[Pair, float]) -> list[list[int]]:
        rows, others = np.array(list(pairs), np.intp).reshape(-1, 2).T
        near = Neighbours(rows, others, np.array(list(pairs.values()), np.float32))
        return pack(np.union1d(rows, others).tolist(), near, self._capacity, self._tokens, leave_out_lone=True)

    async def _ask(self, batch: list[int]) -> None:
        cards = {self._space.ids[row]: self._space.cards[row] for row in batch}
        question = Question("resolve_overlaps", self._context, [Ask(id=item, compare_with=[]) for item in cards], cards)
        messages = self._prompts.messages(_TASK, question, asked=f"Answer for every item from 1 to {len(batch)}.")
        reader = ReplyReader(numbers_for(question))
        exchange = await self._caller.ask(Request(messages, _SCHEMA), _TASK, lambda text: any(self._read(text, reader)))
        self._calls += exchange.calls
        if exchange.too_long:
            self._capacity = self._capacity._replace(items=min(self._capacity.items, max(len(batch) // 2, 2)))

        answered = set()
        for row, rivals, why in self._read(exchange.text, reader):
            answered.add(row)
            for rival in rivals:
                pair = min(row, rival), max(row, rival)
                self._found[pair] = self._found.get(pair) or why
        self._seen.update(combinations(sorted(answered), 2))
        self._silent = self._silent.union(batch) - answered

    def _read(self, reply: str, reader: ReplyReader) -> Iterator[tuple[int, list[int], str]]:
        """Each item with its rivals, and why. A row that names an item which was not shown is no answer."""
        for given in read_rows(reply):
            if "contradicts" in given:
                named = given["contradicts"] or []
                numbers = [given.get("item"), *(named if isinstance(named, list) else [named])]
                items = [reader.id_of(number) for number in numbers]
                if all(item in self._space.row for item in items):
                    row, *rivals = self._space.rows_of(items).tolist()
                    yield row, [rival for rival in rivals if rival != row], justification(given)

    def _report(self, unchecked: set[int]) -> Contradictions:
        ids = self._space.ids
        report = Contradictions(
            pairs=[
                Contradiction(ids=(ids[a], ids[b]), justification=why or "No reason was given.")
                for (a, b), why in sorted(self._found.items())
            ],
            unchecked=[ids[row] for row in sorted(unchecked)],
            judge=self._caller.name,
            calls=self._calls,
        )
        if unchecked:
            has_failed = self._calls and all(call.error for call in self._calls)
            report.status = "failed" if has_failed else "degraded"
            halt = self._caller.halt
            report.problem = halt["message"] if halt else f"no answer on contradictions for {len(unchecked)} item(s)"
        return report
