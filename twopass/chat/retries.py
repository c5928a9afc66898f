"""When a failed request is sent again."""

from collections.abc import Awaitable, Callable
from functools import partial

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from twopass.chat.protocol import ChatError, Corrected, RateLimited
from twopass.log import logger

WINDOW = 61
"""Providers count requests and tokens by the minute."""

_BACKOFF = wait_exponential_jitter(0.5, max=30, jitter=0.25)
_NOTICEABLE = 3


def retrying(attempts: int, timeout: float, sleep: Callable[[float], Awaitable[None]]) -> AsyncRetrying:
    return AsyncRetrying(
        retry=retry_if_exception(partial(_is_worth_retrying, patience=max(timeout, WINDOW))),
        wait=partial(_pause, attempts=attempts),
        stop=lambda state: state.attempt_number >= attempts + isinstance(_error_of(state), Corrected),
        before_sleep=_announce,
        sleep=sleep,
        reraise=True,
    )


def _is_worth_retrying(error: BaseException, patience: float) -> bool:
    return isinstance(error, ChatError) and error.kind == "transient" and (error.retry_after or 0) <= patience


def _pause(state: RetryCallState, attempts: int) -> float:
    """Return the wait that the endpoint asks for. A rate limit that names none gets waits that add up to a window."""
    error = _error_of(state)
    if error.retry_after is not None:
        return float(error.retry_after)
    if isinstance(error, RateLimited):
        return max(WINDOW * (state.attempt_number / max(attempts - 1, 1)) ** 2 - state.idle_for, _BACKOFF(state))
    return _BACKOFF(state)


def _announce(state: RetryCallState) -> None:
    if state.upcoming_sleep >= _NOTICEABLE:
        cause = "the rate limit is reached" if isinstance(_error_of(state), RateLimited) else "the request failed"
        logger().warning("waiting_to_retry", seconds=round(state.upcoming_sleep), because=cause)


def _error_of(state: RetryCallState) -> ChatError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, ChatError)
    return error
