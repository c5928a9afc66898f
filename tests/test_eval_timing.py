"""The benchmarks' processes run only during their turns."""

import subprocess
import sys
from contextlib import closing
from itertools import islice

import pytest

from evals import timing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")


def test_a_run_that_outlasts_its_turn_goes_on_in_the_next(tmp_path):
    gate = tmp_path / "gate"
    waits = "import os, sys\nprint('begun', flush=True)\nwhile not os.path.exists(sys.argv[1]): pass\nprint('done')"
    with closing(timing.turns_of([sys.executable, "-c", waits, gate], 0.05)) as turns:
        assert [next(turns) for _ in range(3)] == [None] * 3
        gate.touch()
        assert next(filter(None, turns))[1] == "begun\ndone\n"


def test_a_run_that_fails_gives_no_timing():
    with pytest.raises(subprocess.CalledProcessError):
        next(filter(None, timing.turns_of([sys.executable, "-c", "raise SystemExit(3)"], 0.05)))


def test_no_run_finds_what_another_left_in_the_cache():
    leaves = "import os\nos.chdir(os.environ['TWOPASS_CACHE_DIR'])\nprint(os.listdir())\nos.mkdir('unfinished')"
    command = [sys.executable, "-c", leaves]
    with closing(timing.turns_of(command, 1)) as turns:
        runs = [*islice(filter(None, turns), 2), timing.run_for(*command), timing.run_for(*command)]
    assert [printed for _, printed in runs] == ["[]\n"] * 4


def test_each_list_gets_its_own_timings():
    lists = [["Plant trees", "Plant trees"], ["Plant trees", "Fix the roof", "Fix the roof"]]
    assert [runs[0].homes for runs in timing.timed_side_by_side("fast", lists)] == [[0, 0], [0, 1, 1]]
