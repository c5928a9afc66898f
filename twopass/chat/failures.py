"""Sorts a transport's exceptions by what to do next."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

from twopass.chat.protocol import ChatError, RateLimited, Refused

_TOO_LONG = re.compile(
    r"context[_ ](length|size|window|limit)|prompt is too long|maximum (number of tokens|model length)|ContextOverflow",
    re.IGNORECASE,
)
_OVER_A_MINUTES_TOKENS = re.compile(r"request too large", re.IGNORECASE)
_NO_QUOTA = re.compile(r"insufficient[_ ](quota|credit)|credit balance is too low", re.IGNORECASE)
_BAD_KEY = re.compile(r"API[_ ]key[_ ](not valid|invalid)", re.IGNORECASE)
_FLAGGED = re.compile(r"was flagged|content[_ ](filter|policy|management)", re.IGNORECASE)
_BAD_SCHEMA = re.compile(r"response_format|json_schema", re.IGNORECASE)
_WAIT = re.compile(r"(?:try again in|retry (?:in|after)|retryDelay\W+) ?((?:\d+(?:\.\d+)? ?(?:ms|mil|[hms]))+)", re.I)
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
_FATAL = {
    401: "the endpoint refused the key",
    402: "the account has no quota or credit left",
    403: "the endpoint denied access",
    404: "the endpoint does not know this model or path",
}
# By name, since older releases of langchain-core lack these classes.
_STATUS_OF_CLASS = {
    "ModelInvalidRequestError": 400,
    "ModelAuthenticationError": 401,
    "ModelPermissionDeniedError": 403,
    "ModelNotFoundError": 404,
    "ModelRateLimitError": 429,
}


def classify(error: Exception) -> ChatError:
    """Say what kind of failure an exception is, from its HTTP status and its words."""
    if isinstance(error, ChatError):
        return error
    chain = list(_with_causes(error))
    detail = " ".join(f"{type(error).__name__}: {error}".split())
    clues = " ".join([detail, *(f"{each} {getattr(each, 'code', '')} {getattr(each, 'type', '')}" for each in chain)])
    stated = next(filter(None, map(_status, chain)), None)
    if stated in (200, 400, 403) and _FLAGGED.search(clues):  # first, since it may quote any words of the items
        return Refused(detail)
    wait = next((wait for each in chain if (wait := _wait_in_headers(each)) is not None), None)
    if stated == 402 and wait is not None:  # OpenRouter holds credit for the requests in flight
        return RateLimited(detail, wait)
    status = 402 if _NO_QUOTA.search(clues) else 401 if _BAD_KEY.search(clues) else stated
    if status in _FATAL:
        return ChatError("fatal", f"{_FATAL[status]} ({detail})")
    if status == 413 or (_OVER_A_MINUTES_TOKENS if status == 429 else _TOO_LONG).search(clues):
        return ChatError("too_long", f"the prompt is too long for the endpoint ({detail})")
    if _BAD_SCHEMA.search(detail) or (status and 400 <= status < 500 and status not in (408, 409, 425, 429)):
        return ChatError("rejected", detail)
    wait = _wait_in_words(clues) if wait is None else wait
    return RateLimited(detail, wait) if status == 429 else ChatError("transient", detail, wait)


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    """Yield an error and its causes. LangChain leaves the status and the headers on the error that it wraps."""
    yield error
    if error.__cause__:
        yield from _with_causes(error.__cause__)


def _status(error: BaseException) -> int | None:
    # OpenRouter sends errors with HTTP 200. LangChain then raises a ValueError that holds the error's body.
    body = error.args[0] if error.args and isinstance(error.args[0], dict) else {}
    stated = (
        getattr(error, "status_code", None),
        getattr(getattr(error, "response", None), "status_code", None),
        getattr(error, "code", None),
        body.get("code"),
        *(_STATUS_OF_CLASS.get(kind.__name__) for kind in type(error).__mro__),
    )
    return next((int(str(code)) for code in stated if str(code).isdecimal()), None)


def _wait_in_headers(error: BaseException) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    value = str(headers.get("retry-after", ""))
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def _wait_in_words(message: str) -> float | None:
    if not (found := _WAIT.search(message)):
        return None
    return sum(
        float(count) * _SECONDS[unit] for count, unit in re.findall(r"([\d.]+) ?(ms|mil|[hms])", found[1].lower())
    )
