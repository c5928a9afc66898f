"""Token estimates. The model's own tokenizer is unknown, and may need a download."""

import re

from twopass.chat.protocol import Request

_PIECE = re.compile(r"\w+|[^\w\s]+")
_SMALLEST_CONTEXT = 256


def estimate_tokens(text: str) -> int:
    return len(text.encode()) // 4 + 1


def prompt_tokens(request: Request) -> int:
    return sum(estimate_tokens(message.content) for message in request.messages)


def was_truncated(request: Request, reported: int | None) -> bool:
    """Whether a server read less than it was sent, as Ollama does without a word.

    Tokenizers split at least at every word. A count below any real context window is a placeholder, not a cut.
    """
    if reported is None or reported < _SMALLEST_CONTEXT:
        return False
    return reported < 0.8 * sum(len(_PIECE.findall(message.content)) for message in request.messages)
