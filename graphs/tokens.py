"""The bearer tokens that the server admits. Only their digests are kept."""

import hashlib
import hmac
import os
import re
import secrets
from dataclasses import dataclass

from twopass.errors import InputError

VARIABLE = "TWOPASS_SERVER_TOKENS"
SHORTEST = 16
"""Nothing limits how often a caller may guess."""

_TOKEN = re.compile(rf"[A-Za-z0-9._~+/=-]{{{SHORTEST},}}")
_REMEDY = "Make one with: python -c 'import secrets; print(secrets.token_urlsafe())'"


@dataclass(frozen=True)
class Tokens:
    owners: tuple[str, ...]
    """A digest of each token."""

    @classmethod
    def made_up(cls) -> tuple["Tokens", str]:
        """Admit one random token, and return it too."""
        token = secrets.token_urlsafe()
        return cls((_owner(token.encode()),)), token

    @classmethod
    def from_environment(cls) -> "Tokens | None":
        """The listed tokens, or None if the variable is unset.

        No token is held in a variable here, since a log may show the variables of a traceback.
        """
        if VARIABLE not in os.environ:
            if os.environ.get("LANGGRAPH_AUTH_TYPE", "noop") != "noop":
                raise InputError(f"set {VARIABLE}: twopass's check takes the place of this host's own. {_REMEDY}")
            return None
        owners = [_owner(token.encode()) if _TOKEN.fullmatch(token) else "" for token in _listed()]
        if not owners:
            raise InputError(f"{VARIABLE} is set but holds no token. {_REMEDY}")
        if "" in owners:
            form = f"{SHORTEST} or more letters, digits or characters of ._~+/=-"
            raise InputError(f"token {owners.index('') + 1} in {VARIABLE} must be {form}. {_REMEDY}")
        return cls(tuple(owners))

    def owner_of(self, authorization: bytes) -> str | None:
        """Given the header's value. Digests have one length and all are compared, so the time tells nothing."""
        scheme, _, token = authorization.partition(b" ")
        offered = _owner(token.strip())
        matches = [hmac.compare_digest(offered, owner) for owner in self.owners]
        return offered if any(matches) and scheme.lower() == b"bearer" else None


def _listed() -> list[str]:
    return os.environ[VARIABLE].replace(",", " ").split()


def _owner(token: bytes) -> str:
    return hashlib.sha256(b"twopass owner:" + token).hexdigest()
