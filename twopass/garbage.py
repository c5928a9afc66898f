"""A long run makes millions of small objects and next to no cycles. Looking for cycles would be a tenth of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_LOOKS, _LOOKS_BETWEEN_DEEPER_ONES = 1_000_000, 100


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Of runs that overlap, only the one that changed the collector's threshold sets it back."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_BETWEEN_LOOKS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_LOOKS, _LOOKS_BETWEEN_DEEPER_ONES)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
