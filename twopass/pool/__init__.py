"""A growing set in one SQLite file. Each batch goes through the graph, against the part of the pool that is near it.

The graph and the generators are imported where they are used: they are slow to load, and a question needs neither.
"""

from twopass.pool.asking import Match
from twopass.pool.entries import Version
from twopass.pool.filling import Filling
from twopass.pool.pool import Pool

__all__ = ["Filling", "Match", "Pool", "Version"]
