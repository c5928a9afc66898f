"""How much a run may still spend."""

from collections.abc import Iterable
from dataclasses import dataclass

from twopass.chat.tokens import estimate_tokens
from twopass.models.calls import Call


def usage_of(call: Call) -> tuple[int, int]:
    """Input and output tokens as the server reported them, else estimated. A request with no reply costs none."""
    if call.reply is None:
        return 0, 0
    read = call.input_tokens or sum(estimate_tokens(message.content) for message in call.messages)
    return read, call.output_tokens or estimate_tokens(call.reply)


@dataclass
class Budget:
    max_calls: int | None = None
    max_tokens: int | None = None
    calls: int = 0
    tokens: int = 0

    @classmethod
    def after(cls, calls: Iterable[Call]) -> "Budget":
        paid = [call for call in calls if not call.cached]
        return cls(calls=len(paid), tokens=sum(sum(usage_of(call)) for call in paid))

    def reserve(self, tokens: int) -> str | None:
        """Set aside one request, so that those in flight count. Returns the reason if it cannot be afforded."""
        if self.max_calls is not None and self.calls >= self.max_calls:
            return f"the budget of {self.max_calls:,} calls is used up"
        if self.max_tokens is not None and self.tokens + tokens > self.max_tokens:
            return f"the next call would pass the budget of {self.max_tokens:,} tokens"
        self.calls += 1
        self.tokens += tokens
        return None

    def settle(self, reserved: int, call: Call) -> None:
        self.tokens += sum(usage_of(call)) - reserved
