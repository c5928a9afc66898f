"""Puts each kind of question to a chat model."""

from collections.abc import Callable
from functools import cached_property

from twopass.chat.caller import Caller
from twopass.chat.protocol import Request
from twopass.judges.llm.parsing import ReplyReader
from twopass.judges.llm.prompts import Prompts, numbers_for
from twopass.judges.llm.templates import FIRST_RELEASE
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings


class LLMJudge:
    def __init__(self, caller: Caller, settings: Settings) -> None:
        self.name, self._caller, self._settings = caller.name, caller, settings
        self._prompts = Prompts(settings)
        self.capacity = self._prompts.capacity

    async def resolve(self, question: Question) -> Answer:
        return await self._ask(question, Prompts.overlaps, ReplyReader.verdicts)

    async def rank(self, question: Question) -> Answer:
        return await self._ask(question, Prompts.priorities, ReplyReader.ranks)

    async def order(self, question: Question) -> Answer:
        return await self._ask(question, Prompts.order, ReplyReader.order)

    async def find_conflicts(self, question: Question) -> Answer:
        return await self._ask(question, Prompts.conflicts, ReplyReader.conflicts)

    async def _ask(
        self,
        question: Question,
        write: Callable[[Prompts, Question], Request],
        read: Callable[[ReplyReader, str], Answer],
    ) -> Answer:
        def answer_in(reply: str, as_shown: Question) -> Answer:
            return read(ReplyReader(numbers_for(as_shown), {ask["id"] for ask in question.asks}), reply)

        exchange = await self._caller.ask(
            write(self._prompts, arranged := question.arranged),
            question.node,
            usable=lambda reply: answer_in(reply, arranged) != Answer(),
            formerly=lambda: write(self._first_prompts, question),
        )
        answer = answer_in(exchange.text, question if exchange.is_former else arranged)
        answer.calls, answer.too_long, answer.refusal = exchange.calls, exchange.too_long, exchange.refusal
        answer.halt = self._caller.halt
        return answer

    @cached_property
    def _first_prompts(self) -> Prompts:
        return Prompts(self._settings, FIRST_RELEASE)
