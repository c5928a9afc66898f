"""Who may call the server, and what each caller may see. `langgraph.json` names `auth`."""

from typing import Any

from langgraph_sdk import Auth

from graphs.ledger import NAMESPACE
from graphs.tokens import VARIABLE, Tokens
from twopass.log import logger

_OPERATOR = ""
"""The holder of the token that the server made. It is LangGraph's identity for a caller when there is no `auth`.

The token changes at each start and this does not, so threads outlive a restart.
"""
_DEFAULT_ASSISTANT = {"created_by": "system"}

auth = Auth()
if listed := Tokens.from_environment():
    tokens = listed
else:
    tokens, token = Tokens.made_up()
    logger().warning(f"{VARIABLE} is not set. Until the server stops, send 'Authorization: Bearer {token}'")


@auth.authenticate
async def authenticate(headers: dict[bytes, bytes]) -> str:
    """It takes the raw headers, because LangGraph fails on an `authorization` that is not UTF-8."""
    if owner := tokens.owner_of(headers.get(b"authorization", b"")):
        return owner if listed else _OPERATOR
    raise Auth.exceptions.HTTPException(401, "send one of the server's tokens as 'Authorization: Bearer TOKEN'")


@auth.on
async def authorize(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.HandlerResult:
    """One handler for everything, since LangGraph allows whatever has none. A run belongs to its thread's owner."""
    if not listed:
        return not (ctx.resource == "store" and _alters_ledger(ctx.action, value))
    owner = ctx.user.identity
    if owner not in tokens.owners:  # a cron fires without a request, and may have outlived its token
        return False
    if ctx.resource == "store":
        value["namespace"] = _within(owner, tuple(value["namespace"] or ()))
        return True
    if ctx.resource not in ("threads", "crons", "assistants"):
        return False
    if ctx.action in ("create", "create_run", "update") and (metadata := value.get("metadata")) is not None:
        # In place: the server saves this very dictionary.
        metadata["owner"] = owner
        if ctx.resource == "assistants" and _DEFAULT_ASSISTANT.items() <= metadata.items():
            del metadata["created_by"]  # it would show the assistant to every token
    if ctx.resource == "assistants" and ctx.action in ("read", "search"):
        shared: dict[str, Any] = {"$or": [{"owner": owner}, _DEFAULT_ASSISTANT]}
        return shared
    return {"owner": owner}


def _alters_ledger(action: str, value: Any) -> bool:
    return action in ("put", "delete") and tuple(value["namespace"][:1]) == NAMESPACE


def _within(owner: str, namespace: tuple[str, ...]) -> tuple[str, ...]:
    """The server's answers show the owner's label, so a namespace may come back with it."""
    return namespace if namespace[:1] == (owner,) else (owner, *namespace)
