"""What a run with a model would cost, found without calling one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from twopass.api import deduplicate
from twopass.chat.tokens import estimate_tokens
from twopass.evidence.matcher import Matcher
from twopass.judges.llm.prompts import Prompts
from twopass.judges.local import LocalJudge
from twopass.models.questions import Answer, Question
from twopass.models.result import Message
from twopass.models.settings import Settings

_ROW_TOKENS, _WHY_TOKENS, _PROFILE_TOKENS = 16, 20, 50


@dataclass
class Estimate:
    calls_by_node: Counter[str] = field(default_factory=Counter)
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def calls(self) -> int:
        return self.calls_by_node.total()


def estimate(items: Iterable[Any], context: str = "", *, settings: Settings | None = None, **inputs: Any) -> Estimate:
    """Run the real batches and prompts, with the local judge standing in for the model.

    Retries and reasoning tokens are not counted. `inputs` are `deduplicate`'s other arguments.
    """
    total = Estimate()
    inputs.pop("model", None)  # the estimate is the same for every model
    changes = {name: inputs.pop(name) for name in list(inputs) if name in Settings.model_fields}
    chosen = Settings.of(settings, **changes)
    deduplicate(items, context, settings=chosen, judge=lambda matcher: _Meter(matcher, chosen, total), **inputs)
    return total


class _Meter(LocalJudge):
    capacity = None  # that of a chat model

    def __init__(self, matcher: Matcher, settings: Settings, total: Estimate) -> None:
        super().__init__(matcher)
        self._prompts, self._total = Prompts(settings), total
        self._writes_profiles = settings.strategy == "mechanism"

    async def resolve(self, question: Question) -> Answer:
        answer = await super().resolve(question)
        explained = sum(verdict["decision"] != "keep" for _, verdict in answer.verdicts)
        profiles = len(question.asks) * (self._writes_profiles and question.node != "repair")
        self._count(question, self._prompts.overlaps(question), explained * _WHY_TOKENS + profiles * _PROFILE_TOKENS)
        return answer

    async def rank(self, question: Question) -> Answer:
        self._count(question, self._prompts.priorities(question), len(question.asks) * _WHY_TOKENS)
        return await super().rank(question)

    def _count(self, question: Question, messages: list[Message], prose_tokens: int) -> None:
        self._total.calls_by_node[question.node] += 1
        self._total.input_tokens += sum(estimate_tokens(message.content) for message in messages)
        self._total.output_tokens += len(question.asks) * _ROW_TOKENS + prose_tokens
