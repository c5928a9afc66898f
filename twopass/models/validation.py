"""Pydantic's reports as one-line input errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from twopass.errors import InputError


@contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turn a validation error into an `InputError` that names the first faulty field, but never its value."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"] if str(part).isidentifier() or isinstance(part, int))
        message = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{subject} {place}: {message}" if place else f"{subject}: {message}") from None
