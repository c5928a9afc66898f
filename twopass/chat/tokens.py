"""Token estimates. The model's own tokenizer is unknown, and may need a download."""

import regex

from twopass.chat.protocol import Request

_PIECE = regex.compile(r"\w+|[^\w\s]+")  # the \w of `re` would split Hindi and Thai words at every vowel sign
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
