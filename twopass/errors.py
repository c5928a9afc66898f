"""The exceptions that twopass raises."""


class TwopassError(Exception):
    """Base class of every twopass error."""


class InputError(TwopassError, ValueError):
    """The input or a setting is wrong. The message is one line, and names the cause."""


class RunError(TwopassError):
    """Raised by `Result.raise_for_status` for a degraded or failed run."""
