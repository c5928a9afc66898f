"""Replies that were already paid for."""

from collections.abc import Iterable
from pathlib import Path

from twopass.cache import Cache, digest
from twopass.chat.protocol import Request, prompt_key
from twopass.models.calls import Call


class ReplyStore:
    """The calls of an earlier try at this same run, and the reply cache if the user asked for one."""

    def __init__(self, earlier: Iterable[Call] = (), path: Path | None = None, identity: str | None = None) -> None:
        self._earlier = {
            prompt_key(call.messages): call for call in earlier if _is_reusable(call) or call.failure == "too_long"
        }
        self._cache = Cache(path) if path and identity else None
        self._identity = identity

    def get(self, request: Request) -> Call | None:
        if call := self._earlier.get(prompt_key(request.messages)):
            return call
        key = self._key(request)
        call = self._cache.get([key], Call.model_validate_json).get(key) if self._cache else None
        return call if call and _is_reusable(call) else None

    def put(self, request: Request, call: Call) -> None:
        if self._cache and _is_reusable(call) and not call.cached:
            self._cache.put({self._key(request): call.model_dump_json(exclude_defaults=True).encode()})

    def _key(self, request: Request) -> str:
        return digest(self._identity, prompt_key(request.messages), request.schema)


def _is_reusable(call: Call) -> bool:
    return bool(call.reply) and call.error is None and not call.was_cut
