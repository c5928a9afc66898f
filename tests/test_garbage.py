"""A run looks for cycles seldom, and leaves the collector as it found it."""

import gc
from itertools import permutations

import pytest

from twopass.garbage import collecting_seldom


def test_a_longer_list_waits_longer():
    with collecting_seldom():
        short = gc.get_threshold()[0]
        with collecting_seldom(1_000_000):
            assert gc.get_threshold()[0] > short
        assert gc.get_threshold()[0] == short


@pytest.mark.parametrize("ending", list(permutations(range(3))))
def test_runs_that_overlap_may_end_in_any_order(ending):
    usual, runs = gc.get_threshold(), [collecting_seldom(items) for items in (10, 1_000_000, 100_000)]
    for run in runs:
        run.__enter__()
    for number in ending:
        assert gc.get_threshold() != usual
        runs[number].__exit__(None, None, None)
    assert gc.get_threshold() == usual
