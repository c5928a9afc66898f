"""One run's use of a chat: retries, limits, the record of calls, and knowing when to stop."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from langchain_core.rate_limiters import InMemoryRateLimiter

from twopass.chat.budget import Budget
from twopass.chat.failures import classify
from twopass.chat.protocol import Abort, Chat, ChatError, Refused, Reply, Request, name_of
from twopass.chat.reply_store import ReplyStore
from twopass.chat.retries import retrying
from twopass.chat.threads import in_thread, unless
from twopass.chat.tokens import prompt_tokens, was_truncated
from twopass.log import logger
from twopass.models.calls import Call
from twopass.models.questions import Halt
from twopass.models.settings import Settings

T = TypeVar("T")

_REJECTIONS_IN_A_ROW = 3
_ERROR_CHARS = 600


@dataclass
class Exchange:
    """What became of one prompt. `text` is empty unless a usable reply came."""

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    too_long: bool = False
    refusal: str | None = None


class _Halted(Exception):
    pass


class Caller:
    """Sends one run's requests, on one event loop."""

    def __init__(
        self,
        chat: Chat,
        settings: Settings,
        budget: Budget | None = None,
        store: ReplyStore | None = None,
        stop: Event | None = None,
        is_checkpointed: bool = False,
    ) -> None:
        self.name = name_of(chat)
        self.halt: Halt | None = None
        self._chat = chat
        self._settings = settings
        self._budget = budget or Budget(settings.max_calls, settings.max_tokens)
        self._store = store or ReplyStore()
        self._can_save_answers = is_checkpointed or settings.cache_replies
        self._stop = stop or Event()
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._rate = _rate_limiter(settings.requests_per_minute)
        self._sends_schema = True
        self._overflows: list[int] = []
        """The estimated size of each prompt that did not fit the model's context."""
        self._longest_answered = 0
        self._replies = 0
        self._rejections = 0
        self._abort: Abort | None = None

    async def ask(self, request: Request, node: str, usable: Callable[[str], bool]) -> Exchange:
        """Get the reply to a request, from the store or from the model.

        A failure of the endpoint is returned and never raised, since one raising worker would cancel its siblings.
        """
        # The limit is here, not in LangGraph's max_concurrency, which makes checkpoint writes queue behind workers.
        async with self._slots:
            if self._abort:
                raise self._abort
            exchange = await self._recall(request, node) or await self._exchange(request, node)
            if not exchange.calls:
                return exchange
            call = exchange.calls[-1]
            if exchange.too_long:
                self._overflows.append(prompt_tokens(request))
            elif call.error is None and usable(call.reply or ""):
                exchange.text = call.reply or ""
                await in_thread(lambda: self._store.put(request, call))
            elif call.error is None:
                call.error = "the reply has no usable row" + " before the output cap cut it off" * call.was_cut
            return exchange

    async def _recall(self, request: Request, node: str) -> Exchange | None:
        if not (stored := await in_thread(lambda: self._store.get(request))):
            return None
        call = stored.model_copy(update={"node": node, "cached": True, "seconds": 0})
        return Exchange(calls=[call], too_long=call.failure == "too_long")

    async def _exchange(self, request: Request, node: str) -> Exchange:
        exchange = Exchange(too_long=self._would_overflow(request))
        if exchange.too_long:
            return exchange
        replies_before = self._replies
        with_retries = retrying(self._settings.attempts, self._settings.timeout, self._pause)
        try:
            await with_retries(self._try_with_schema_then_without, request, node, exchange.calls)
        except Refused as refusal:
            exchange.refusal = str(refusal)
        except _Halted:
            pass
        except ChatError as error:
            exchange.too_long = error.kind == "too_long"
            if not exchange.too_long and self._is_hopeless(error, replies_before):
                self.halt = self.halt or Halt(kind="judge_unavailable", message=f"{self.name}: {error}")
        return exchange

    def _would_overflow(self, request: Request) -> bool:
        """Say whether two prompts that were no longer have overflowed. One alone may be a false alarm."""
        size = prompt_tokens(request)
        return sum(self._longest_answered < overflow <= size for overflow in self._overflows) >= 2

    async def _pause(self, seconds: float) -> None:
        await self._unless_interrupted(asyncio.sleep(seconds))

    async def _unless_interrupted(self, work: Awaitable[T]) -> T:
        return await unless(self._stop, work, Abort("the run was interrupted"))

    def _is_hopeless(self, error: ChatError, replies_before: int) -> bool:
        if error.kind == "rejected":  # it may take the next batch
            self._rejections += 1
            return self._rejections >= _REJECTIONS_IN_A_ROW
        return error.kind == "fatal" or self._replies == replies_before

    async def _try_with_schema_then_without(self, request: Request, node: str, calls: list[Call]) -> None:
        if request.schema and self._sends_schema:
            try:
                return await self._send(request, node, calls)
            except ChatError as error:
                if error.kind != "rejected" or isinstance(error, Refused):
                    raise
        await self._send(replace(request, schema=None), node, calls)
        self._sends_schema = self._sends_schema and not request.schema
        return None

    async def _send(self, request: Request, node: str, calls: list[Call]) -> None:
        if self._rate and not self.halt:
            await self._unless_interrupted(self._rate.aacquire())
        if self._stop.is_set():
            raise Abort("the run was interrupted")
        reserved = prompt_tokens(request)
        if not self.halt and (refusal := self._budget.reserve(reserved)):
            self.halt = Halt(kind="budget", message=refusal)
        if self.halt:
            raise _Halted
        call = Call(node=node, model=self.name, messages=request.messages)
        calls.append(call)
        started = time.perf_counter()
        try:
            reply = await self._complete(request)
            call.reply = self._redact(reply.text or reply.refusal or "")
            call.model = reply.model or call.model
            call.finish_reason = reply.finish_reason
            call.input_tokens, call.output_tokens = reply.input_tokens, reply.output_tokens
            if reply.finish_reason == "error":  # as OpenRouter says, with HTTP 200
                raise ChatError("transient", "the provider failed in the middle of the reply")
            self._replies += 1
            self._rejections = 0
            if reply.refusal:
                raise Refused(f"the model refused: {reply.refusal}")
            if was_truncated(request, call.input_tokens):
                raise ChatError("too_long", f"the server read only {call.input_tokens} tokens of the prompt")
            self._longest_answered = max(self._longest_answered, reserved)
        except ChatError as error:
            wait = f"; it asks for a wait of {error.retry_after:.0f} s" if error.retry_after else ""
            call.error, call.failure = self._redact(str(error)).removesuffix(wait)[:_ERROR_CHARS] + wait, error.kind
            logger().info("call_failed", node=node, kind=error.kind, error=call.error)
            error.args = (call.error,)
            raise
        finally:
            call.seconds = round(time.perf_counter() - started, 3)
            self._budget.settle(reserved, call)

    async def _complete(self, request: Request) -> Reply:
        try:
            async with asyncio.timeout(self._settings.timeout) as deadline:
                reply = self._chat.complete(request)
                return await (reply if self._can_save_answers else self._unless_interrupted(reply))
        except Abort as abort:
            self._abort = abort
            raise
        except Exception as error:
            if deadline.expired():
                raise ChatError("transient", f"timed out: no whole reply in {self._settings.timeout:g} s") from None
            raise classify(error) from None

    def _redact(self, text: str) -> str:
        """Hide the keys, which servers echo in their errors. A short one, such as "ollama", is a placeholder."""
        for secret in getattr(self._chat, "secrets", ()):
            if len(secret) >= 8:
                text = text.replace(secret, "[key]")
        return text.encode(errors="replace").decode()


def _rate_limiter(requests_per_minute: float | None) -> InMemoryRateLimiter | None:
    if requests_per_minute is None:
        return None
    limiter = InMemoryRateLimiter(requests_per_second=requests_per_minute / 60, check_every_n_seconds=0.01)
    limiter.available_tokens = 1  # it starts empty, which would delay the first request
    return limiter
