"""Puts each kind of question to a chat model."""

from collections.abc import Callable

from twopass.chat.caller import Caller
from twopass.chat.protocol import Request
from twopass.judges.llm.parsing import ReplyReader
from twopass.judges.llm.prompts import Prompts
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings


class LLMJudge:
    """Writes a question as a prompt, sends it, and reads the reply."""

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
        question = question.arranged
        reader = ReplyReader(question)
        request = write(self._prompts, question)
        exchange = await self._caller.ask(request, question.node, usable=lambda reply: read(reader, reply) != Answer())
        answer = read(reader, exchange.text)
        answer.calls, answer.too_long, answer.refusal = exchange.calls, exchange.too_long, exchange.refusal
        answer.halt = self._caller.halt
        return answer
