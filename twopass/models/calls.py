"""The record of a request to a chat model."""

from typing import Literal

from pydantic import BaseModel

_CUT = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")

Failure = Literal["transient", "fatal", "too_long", "rejected"]


class Message(BaseModel):
    role: Literal["system", "user"]
    content: str


class Call(BaseModel):
    """One request to a model. A retry is another call."""

    node: str
    model: str
    messages: list[Message]
    reply: str | None = None
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0
    error: str | None = None
    failure: Failure | None = None
    """For a request that failed, which kind of failure it was taken for."""
    cached: bool = False

    @property
    def was_cut(self) -> bool:
        """The reply ended at a cap on its length."""
        return str(self.finish_reason).lower() in _CUT
