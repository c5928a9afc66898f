"""Kills a run while some of its batches are answered, some in flight and some not yet sent."""

import itertools
import signal
from collections import Counter

from tests.support.data import DISTINCT
from tests.support.server import answer
from tests.support.services import running

ITEMS = [f"{text} in {town}" for text in DISTINCT for town in ("Leith", "Oban", "Perth", "Wick")]
SETTINGS = {"model": "fake", "batch_size": 4, "concurrency": 3}
ANSWERED = 4


def prompts(requests):
    return Counter(request.prompt for request in requests)


def kill_midway(command, endpoint, saver, log):
    """Returns the prompts that were in flight."""
    turns, held = itertools.count(), []

    def answer_some(request):
        if next(turns) < ANSWERED:
            return answer(request)
        held.append(request)
        endpoint.closing.wait()
        return None

    def is_midway():
        return len(held) == SETTINGS["concurrency"] and _paid_answers(saver) == ANSWERED

    endpoint.default = answer_some
    with running(command, log, until=is_midway) as process:
        pass
    assert process.returncode == -signal.SIGKILL
    endpoint.default = answer
    return prompts(held)


def _paid_answers(saver):
    latest = saver.get_tuple({"configurable": {"thread_id": "twopass"}})
    writes = [calls for _, channel, calls in latest.pending_writes if channel == "calls"]
    return sum(not call["cached"] for calls in writes for call in calls)
