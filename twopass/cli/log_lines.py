"""Shows the library's log warnings on standard error, one plain line each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

_SENTENCES = {
    "absent_fields": "no item of this list has {fields}, so that keeps none apart",
    "cache_unreadable": "going on without the cache {path}, which cannot be read: {error}",
    "cache_unwritable": "going on without the cache {path}, which cannot be written: {error}",
    "edits_left_out": "{message}",
    "effort_fallback": "merging only what has nearly the same words, since {cause}",
    "fetching_model": "fetching {model} ({megabytes} MB), once",
    "waiting_to_retry": "{because}; trying again in {seconds} s",
}


@contextmanager
def warnings_as_lines() -> Iterator[None]:
    logger, handler = logging.getLogger("twopass"), _LineHandler(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _LineHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Write the event's sentence, or the event as it was logged if it has none or lacks a field for it."""
        fields = getattr(record, "fields", {})
        try:
            text = _SENTENCES[fields["event"]].format_map(fields)
        except KeyError:
            text = record.getMessage()
        click.echo(f"twopass: {' '.join(text.split())}", err=True)
