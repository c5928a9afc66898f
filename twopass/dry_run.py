"""What a run with a model would cost, found without calling one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from twopass.api import deduplicate
from twopass.chat.protocol import Request
from twopass.chat.tokens import prompt_tokens
from twopass.evidence.matcher import Matcher
from twopass.judges.llm.prompts import Prompts
from twopass.judges.local import LocalJudge
from twopass.models.questions import Answer, Question
from twopass.models.settings import Settings
from twopass.models.verdicts import links

_NUMBER_TOKENS, _ROW_TOKENS, _WHY_TOKENS, _PROFILE_TOKENS = 1, 12, 22, 50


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
    def __init__(self, matcher: Matcher, settings: Settings, total: Estimate) -> None:
        super().__init__(matcher)
        self._prompts, self._total = Prompts(settings), total
        self._writes_profiles = settings.strategy == "mechanism"
        self.capacity = replace(self._prompts.capacity, whole_list=True)

    async def resolve(self, question: Question) -> Answer:
        answer, request = await super().resolve(question), self._prompts.overlaps(question)
        merged = links(dict(answer.verdicts))
        explained = 0 if question.is_pair else len(merged if _has_rows(request) else set(merged.values()))
        profiles = len(question.asks) * (self._writes_profiles and question.node != "repair")
        self._count(question, request, explained, profiles)
        return answer

    async def rank(self, question: Question) -> Answer:
        answer, request = await super().rank(question), self._prompts.priorities(question)
        self._count(question, request, sum(_has_rows(request) or r["priority"] == "primary" for _, r in answer.ranks))
        return answer

    async def order(self, question: Question) -> Answer:
        explained = [ask["id"] for ask in question.asks if ask.get("concern") == "explain"]
        self._count(question, self._prompts.order(question), len(explained))
        return Answer(order=question.shown, reasons=dict.fromkeys(explained, "Estimated."))

    def _count(self, question: Question, request: Request, reasons: int, profiles: int = 0) -> None:
        an_item = _ROW_TOKENS if _has_rows(request) else _NUMBER_TOKENS
        self._total.calls_by_node[question.node] += 1
        self._total.input_tokens += prompt_tokens(request)
        self._total.output_tokens += len(question.asks) * an_item + reasons * _WHY_TOKENS + profiles * _PROFILE_TOKENS


def _has_rows(request: Request) -> bool:
    return bool(request.schema and "rows" in request.schema["properties"])
