"""Structured logs that leave the host's logging set-up alone."""

import logging
import sys
from typing import Any


class _Plain:
    def info(self, event: str, **fields: object) -> None:
        self._log(logging.INFO, event, fields)

    def warning(self, event: str, **fields: object) -> None:
        self._log(logging.WARNING, event, fields)

    def _log(self, level: int, event: str, fields: dict[str, object]) -> None:
        fields = {"event": event, **fields}
        text = " ".join(f"{key}={value!r}" for key, value in fields.items())
        logging.getLogger("twopass").log(level, text, extra={"fields": fields})


def logger() -> Any:
    """The host's structlog if it has configured one, else `logging`: bare structlog prints to standard output."""
    structlog = sys.modules.get("structlog")  # a host that has not imported it has not configured it
    return structlog.get_logger("twopass") if structlog and structlog.is_configured() else _Plain()
