"""Sorts a transport's exceptions by what to do next."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from twopass.chat.protocol import ChatError

_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|maximum number of tokens|ContextOverflow", re.IGNORECASE
)
_NO_QUOTA = re.compile(r"insufficient[_ ](quota|credit)", re.IGNORECASE)
_BAD_SCHEMA = re.compile(r"response_format|json_schema", re.IGNORECASE)
_FATAL = {
    401: "the endpoint refused the key",
    402: "the account has no quota or credit left",
    403: "the endpoint denied access",
    404: "the endpoint does not know this model or path",
}


def classify(error: Exception) -> ChatError:
    if isinstance(error, ChatError):
        return error
    detail = " ".join(f"{type(error).__name__}: {error}".split())
    clues = f"{detail} {getattr(error, 'code', '')} {getattr(error, 'type', '')}"
    status = 402 if _NO_QUOTA.search(clues) else _status(error)
    if status in _FATAL:
        return ChatError("fatal", f"{_FATAL[status]} ({detail})")
    if status == 413 or (status != 429 and _TOO_LONG.search(clues)):
        return ChatError("too_long", f"the prompt does not fit the model's context ({detail})")
    if _BAD_SCHEMA.search(detail) or (status and 400 <= status < 500 and status not in (408, 409, 425, 429)):
        return ChatError("rejected", detail)
    return ChatError("transient", detail, _retry_after(error))


def _status(error: Exception) -> int | None:
    # OpenRouter sends errors with HTTP 200. LangChain then raises a ValueError that holds the error's body.
    body = error.args[0] if error.args and isinstance(error.args[0], dict) else {}
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
    code = str(status or body.get("code"))
    return int(code) if code.isdecimal() else None


def _retry_after(error: Exception) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    value = str(headers.get("retry-after", ""))
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
