"""Token estimates. The model's own tokenizer is unknown, and may need a download."""

import regex

from twopass.chat.protocol import Request

# Unicode's line-breaking classes name the scripts without spaces: Chinese, Japanese, and Thai with its neighbours.
_UNSPACED = r"[\p{lb=ID}\p{lb=CJ}\p{lb=SA}]"
# The \w of `re` would split Hindi words at every vowel sign.
_WORD = regex.compile(rf"(?V1)\p{{Han}}{{1,3}}|[{_UNSPACED}--\p{{Han}}]{{1,8}}|[\w--{_UNSPACED}]+")
_SMALLEST_CONTEXT = 256


def estimate_tokens(text: str) -> int:
    return len(text.encode()) // 4 + 1


def prompt_tokens(request: Request) -> int:
    return sum(estimate_tokens(message.content) for message in request.messages)


def was_truncated(request: Request, reported: int | None) -> bool:
    """Whether a server read less than it was sent, as Ollama does without a word.

    Tokenizers split at every word, but may join punctuation to it, as in a URL. In a script without spaces, a word is
    taken to be longer than the most frugal tokenizers' average token. A count below any real context is a placeholder.
    """
    if reported is None or reported < _SMALLEST_CONTEXT:
        return False
    words = sum(len(_WORD.findall(message.content)) for message in request.messages)
    return reported < 0.9 * min(words, prompt_tokens(request))
