"""Structured logs that leave the host's logging set-up alone."""

import logging

import structlog
from structlog.typing import FilteringBoundLogger


def logger() -> FilteringBoundLogger:
    """The host's structlog if it has configured one, else `logging`: bare structlog prints to standard output."""
    renderer = structlog.processors.KeyValueRenderer(key_order=["event"])
    bound: FilteringBoundLogger = (
        structlog.get_logger("twopass")
        if structlog.is_configured()
        else structlog.wrap_logger(logging.getLogger("twopass"), processors=[renderer])
    )
    return bound
