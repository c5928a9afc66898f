"""Where the real data lies, if it is there, and small lists of our own."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real data is not beside the checkout")

DISTINCT = [
    "Repair the harbour wall",
    "Train more midwives",
    "Digitise the land registry",
    "Ban leaf blowers",
    "Subsidise heat pumps",
    "Reopen the branch railway",
    "Publish council salaries",
    "Plant an orchard at the prison",
    "Teach swimming in schools",
    "Audit the pension fund",
]


def lettered(texts):
    """Items with the IDs a, b, c and so on."""
    return [{"id": chr(ord("a") + position), "text": text} for position, text in enumerate(texts)]
