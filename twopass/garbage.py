"""A long run makes millions of small objects and next to no cycles. Looking for cycles would be a tenth of its time."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_LOOKS, _OBJECTS_AN_ITEM, _LOOKS_BETWEEN_DEEPER_ONES = 1_000_000, 50, 100
_lock = threading.Lock()
_earlier: list[tuple[int, int, int]] = []
"""A threshold for each run under way. In whatever order they end, the last sets back what the first found."""


@contextmanager
def collecting_seldom(items: int = 0) -> Iterator[None]:
    """Garbage may pile up to about as many objects as a list of `items` needs anyway."""
    wanted = max(_OBJECTS_BETWEEN_LOOKS, _OBJECTS_AN_ITEM * items)
    with _lock:
        _earlier.append(usual := gc.get_threshold())
        if 0 < usual[0] < wanted:
            gc.set_threshold(wanted, _LOOKS_BETWEEN_DEEPER_ONES)
    try:
        yield
    finally:
        with _lock:
            gc.set_threshold(*_earlier.pop())
