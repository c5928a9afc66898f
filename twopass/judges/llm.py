"""The judge that asks a chat model."""

from twopass.chat.caller import Caller
from twopass.chat.protocol import Request
from twopass.judges import schemas
from twopass.judges.prompts import Prompts, numbers_for
from twopass.judges.replies import ReplyReader
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings


class LLMJudge:
    def __init__(self, caller: Caller, settings: Settings) -> None:
        self.name = caller.name
        self._caller = caller
        self._prompts = Prompts(settings)
        self._strategy = settings.strategy

    async def resolve(self, question: Question) -> Answer:
        schema = schemas.OVERLAPS["coverage" if question.node == "repair" else self._strategy]
        read = ReplyReader(numbers_for(question)).verdicts
        request = Request(self._prompts.overlaps(question), schema)
        exchange = await self._caller.ask(request, question.node, usable=lambda reply: bool(read(reply)))
        return Answer(read(exchange.text), [], exchange.calls, exchange.too_long, self._caller.halt)

    async def rank(self, question: Question) -> Answer:
        read = ReplyReader(numbers_for(question)).ranks
        request = Request(self._prompts.priorities(question), schemas.PRIORITIES)
        exchange = await self._caller.ask(request, question.node, usable=lambda reply: bool(read(reply)))
        return Answer([], read(exchange.text), exchange.calls, exchange.too_long, self._caller.halt)
