"""Puts each kind of question to a chat model."""

from collections.abc import Callable

from twopass.chat.caller import Caller
from twopass.chat.protocol import Request
from twopass.judges.llm import schemas
from twopass.judges.llm.parsing import ReplyReader
from twopass.judges.llm.prompts import Prompts, numbers_for
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings


class LLMJudge:
    def __init__(self, caller: Caller, settings: Settings) -> None:
        self.name, self._caller = caller.name, caller
        self._prompts, self._strategy = Prompts(settings), settings.strategy

    async def resolve(self, question: Question) -> Answer:
        schema = schemas.OVERLAPS["coverage" if question.node == "repair" else self._strategy]
        return await self._ask(question, Request(self._prompts.overlaps(question), schema), ReplyReader.verdicts)

    async def rank(self, question: Question) -> Answer:
        request = Request(self._prompts.priorities(question), schemas.PRIORITIES)
        return await self._ask(question, request, ReplyReader.ranks)

    async def find_conflicts(self, question: Question) -> Answer:
        request = Request(self._prompts.conflicts(question), schemas.CONFLICTS)
        return await self._ask(question, request, ReplyReader.conflicts)

    async def _ask(self, question: Question, request: Request, read: Callable[[ReplyReader, str], Answer]) -> Answer:
        reader = ReplyReader(numbers_for(question))
        exchange = await self._caller.ask(request, question.node, usable=lambda reply: read(reader, reply) != Answer())
        answer = read(reader, exchange.text)
        answer.calls, answer.too_long, answer.halt = exchange.calls, exchange.too_long, self._caller.halt
        return answer
