"""What describing a result would cost with a model, roughly."""

import math
from collections.abc import Iterator, Sequence

from twopass.chat.tokens import estimate_tokens
from twopass.describing.asking import LINES_A_CALL
from twopass.describing.names import GROUPS_A_CALL
from twopass.intake.items import contents_of
from twopass.models.content import text_of
from twopass.models.settings import Settings
from twopass.result import Result

_PROMPT_TOKENS, _NAME_TOKENS, _THEME_TOKENS, _PARTS_TOKENS = 120, 25, 9, 3


def estimate_describing(result: Result, settings: Settings) -> Iterator[tuple[int, int, int]]:
    """Yield the calls, input tokens and output tokens of each step that the settings ask for."""
    contents = contents_of(result)
    everyone = [estimate_tokens(text_of(contents[decision.id])) for decision in result.decisions]
    survivors = [tokens for tokens, decision in zip(everyone, result.decisions, strict=True) if decision.survives]

    def step(shown: Sequence[int], lines: int, size: int, written: int) -> tuple[int, int, int]:
        calls = max(math.ceil(lines / size), math.ceil(sum(shown) / settings.batch_tokens))
        return calls, sum(shown) + calls * _PROMPT_TOKENS, lines * written

    if settings.split:
        yield step(everyone, len(everyone), LINES_A_CALL, _PARTS_TOKENS)
    if settings.name_groups:
        yield step(everyone, len(survivors), GROUPS_A_CALL, _NAME_TOKENS)
    if isinstance(settings.themes, int):
        yield 1, min(sum(survivors), settings.batch_tokens) + _PROMPT_TOKENS, settings.themes * _THEME_TOKENS
    if settings.themes:
        yield step(survivors, len(survivors), LINES_A_CALL, _THEME_TOKENS)
