"""What a run with a model would cost, found without calling one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from twopass.api import deduplicate
from twopass.chat.protocol import Request
from twopass.chat.tokens import prompt_tokens
from twopass.describing.cost import estimate_describing
from twopass.evidence.matcher import Matcher
from twopass.judges.llm.prompts import Prompts
from twopass.judges.local import LocalJudge
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings
from twopass.models.verdicts import links

_GROUP_TOKENS, _ROW_TOKENS, _WHY_TOKENS, _PROFILE_TOKENS = 8, 12, 22, 50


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

    Retries, reasoning tokens and the questions that follow from a model's own doubtful answers are not counted.
    `inputs` are `deduplicate`'s other arguments.
    """
    total = Estimate()
    inputs.pop("model", None)  # the estimate is the same for every model
    changes = {name: inputs.pop(name) for name in list(inputs) if name in Settings.model_fields}
    chosen = Settings.of(settings, **changes)
    plain = Settings.of(chosen, name_groups=False, split=False, themes=None, language="")
    result = deduplicate(items, context, settings=plain, judge=lambda matcher: _Meter(matcher, chosen, total), **inputs)
    for calls, read, written in estimate_describing(result, chosen):
        total.calls_by_node["describe"] += calls
        total.input_tokens += read
        total.output_tokens += written
    return total


class _Meter(LocalJudge):
    def __init__(self, matcher: Matcher, settings: Settings, total: Estimate) -> None:
        super().__init__(matcher)
        self._prompts, self._total = Prompts(settings), total
        self._strategy = settings.strategy
        self.capacity = replace(self._prompts.capacity, whole_list=True)

    async def resolve(self, question: Question) -> Answer:
        answer, request = await super().resolve(question), self._prompts.overlaps(question)
        merged = links(dict(answer.verdicts))
        if self._strategy != "coverage" and not question.is_of_pairs:
            profiles = _PROFILE_TOKENS * (self._strategy == "mechanism")
            written = len(question.asks) * (_ROW_TOKENS + profiles) + len(merged) * _WHY_TOKENS
        else:
            written = len(merged) + len(set(merged.values())) * _GROUP_TOKENS
        self._count(question, request, written)
        return answer

    async def rank(self, question: Question) -> Answer:
        answer, request = await super().rank(question), self._prompts.priorities(question)
        primaries = sum(rank["priority"] == "primary" for _, rank in answer.ranks)
        self._count(question, request, len(question.asks) + primaries * _WHY_TOKENS)
        return answer

    async def order(self, question: Question) -> Answer:
        explained = [ask["id"] for ask in question.asks if ask.get("concern") == "explain"]
        self._count(question, self._prompts.order(question), len(question.asks) + len(explained) * _WHY_TOKENS)
        return Answer(order=question.shown, reasons=dict.fromkeys(explained, "Estimated."))

    def _count(self, question: Question, request: Request, output_tokens: int) -> None:
        self._total.calls_by_node[question.node] += 1
        self._total.input_tokens += prompt_tokens(request)
        self._total.output_tokens += output_tokens
