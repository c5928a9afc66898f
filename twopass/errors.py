"""The exceptions that twopass raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class TwopassError(Exception):
    """Base class of every twopass error."""


class InputError(TwopassError, ValueError):
    """The input or a setting is wrong. The message is one line, and names the cause."""


class RunError(TwopassError):
    """Raised by `Result.raise_for_status` for a degraded or failed run."""


@contextmanager
def refusing(action: str) -> Iterator[None]:
    """Turn an `OSError` into an `InputError`: "cannot `action`", and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action}: {error.strerror or error}") from None
