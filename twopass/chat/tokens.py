"""Token estimates. The model's own tokenizer is unknown, and may need a download."""

import regex

from twopass.chat.protocol import Request

_WORD = regex.compile(r"\w+")  # the \w of `re` would split Hindi and Thai words at every vowel sign
_SMALLEST_CONTEXT = 256


def estimate_tokens(text: str) -> int:
    return len(text.encode()) // 4 + 1


def prompt_tokens(request: Request) -> int:
    return sum(estimate_tokens(message.content) for message in request.messages)


def was_truncated(request: Request, reported: int | None) -> bool:
    """Whether a server read less than it was sent, as Ollama does without a word.

    Tokenizers split at every word, but may join punctuation to it, as in a URL. A count below any real context window
    is a placeholder, not a cut.
    """
    if reported is None or reported < _SMALLEST_CONTEXT:
        return False
    words = sum(len(_WORD.findall(message.content)) for message in request.messages)
    return reported < 0.9 * min(words, prompt_tokens(request))
