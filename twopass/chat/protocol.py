"""The seam between twopass and whatever carries its prompts."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from twopass.models.calls import Failure, Message


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    schema: dict[str, Any] | None = None
    """A JSON Schema for the reply. A transport may ignore it: the prompt describes the format too."""


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None
    refusal: str | None = None
    """What the model said, or why a filter stopped it, if it would not answer."""


@runtime_checkable
class Chat(Protocol):
    """One request, one try. twopass does the retries, the timeout, the limits and the record.

    A `name` attribute, if there is one, labels the calls. Replies are cached only under an `identity` attribute,
    which must differ whenever the same messages could get another answer.
    """

    async def complete(self, request: Request) -> Reply: ...


class ChatError(Exception):
    """A failure that a transport has classified. Any other exception is classified by its type and HTTP status."""

    def __init__(self, kind: Failure, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class RateLimited(ChatError):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__("transient", message, retry_after)


class Refused(ChatError):
    """These items will not be answered. Others may be."""

    def __init__(self, message: str) -> None:
        super().__init__("rejected", message)


class Corrected(ChatError):
    """The transport has changed what the endpoint objected to, so the request gets another try, even after its last."""

    def __init__(self, message: str) -> None:
        super().__init__("transient", message, retry_after=0)


class Abort(Exception):
    """Raised by a transport to stop the run. It is not recorded as a failure, but reaches the caller."""


def prompt_key(messages: list[Message]) -> tuple[tuple[str, str], ...]:
    """Return the key under which a stored reply to these messages is found."""
    return tuple((message.role, message.content) for message in messages)


def name_of(chat: Chat) -> str:
    return str(getattr(chat, "name", type(chat).__name__))
