"""What a client of the server can do to a run that is paused after its first round, to have it paid for again."""

import threading
from contextlib import suppress
from json import JSONDecodeError

from tests.support.data import DISTINCT
from tests.support.server import answer

LONG = {"items": [f"{DISTINCT[n % len(DISTINCT)]} in ward {n}" for n in range(80)]}
FIRST_ROUND = 5
"""Requests, in batches of 20."""
NO_CALLS = {"calls": {"__overwrite__": []}}


class Paused:
    def __init__(self, client, endpoint):
        self.client, self.endpoint = client, endpoint
        self.thread = client.threads.create()["thread_id"]
        self.go(input=LONG, interrupt_after=["judge_overlaps"])
        self.state = client.threads.get_state(self.thread)["values"]

    def go(self, thread=None, **arguments):
        return self.client.runs.wait(thread or self.thread, "twopass", **arguments)

    def before(self, node):
        history = self.client.threads.get_history(self.thread, limit=100)
        return [each for each in history if node in each["next"]][-1]["checkpoint"]["checkpoint_id"]

    def first_round(self):
        task = {"job": self.state["job"], "node": "resolve_overlaps", "context": "", "spent": [0, 0]}
        task |= {"phase": "overlap", "round": 1, "splits": 0, "may_halve": True}
        batches = [[{"id": item, "compare_with": []} for item in each["answered"]] for each in self.state["attempts"]]
        task |= {"batches": batches, "contents": self.state["intake"]["contents"], "batches_in_round": 5}
        return {"node": "judge_overlaps", "input": task}


def update_the_state(run):
    run.client.threads.update_state(run.thread, NO_CALLS, as_node="judge_overlaps")
    run.go()


def update_by_command(run):
    run.go(command={"update": NO_CALLS})


def send_a_task(run, graph="twopass"):
    run.go()
    command = {"goto": run.first_round()}
    run.client.runs.wait(run.thread, graph, command=command, interrupt_after=["judge_overlaps"])


def send_a_task_to_the_other_graph(run):
    send_a_task(run, "twopass_review")


def go_back_a_step(run):
    run.go(checkpoint_id=run.before("resolve_overlaps"))


def go_back_to_the_start(run):
    run.go(checkpoint_id=run.before("prepare"))


def go_back_to_the_input(run):
    run.go(checkpoint_id=run.before("__start__"))


def copy_the_thread(run):
    for _ in range(2):
        run.go(run.client.threads.copy(run.thread)["thread_id"])


def rebuild_the_thread(run):
    steps = [{"updates": [{"values": run.state | {"calls": []}, "as_node": "judge_overlaps"}]}]
    run.go(run.client.threads.create(graph_id="twopass", supersteps=steps)["thread_id"])


def delete_the_later_checkpoints(run):
    later = run.client.runs.create(run.thread, "twopass")["run_id"]
    run.client.runs.join(run.thread, later)
    run.client.runs.delete(run.thread, later)
    go_back_a_step(run)


def cancel_and_resume(run):
    asked, cancelled = threading.Event(), threading.Event()

    def held(request):
        asked.set()
        cancelled.wait(60)
        return answer(request)

    run.endpoint.queue.append(held)
    later = run.client.runs.create(run.thread, "twopass")["run_id"]
    assert asked.wait(60)
    with suppress(JSONDecodeError):  # after a slow wait, the answer is only the server's keep-alive whitespace
        run.client.runs.cancel(run.thread, later, wait=True, action="rollback")
    cancelled.set()
    run.go()


WAYS = [
    update_the_state,
    update_by_command,
    send_a_task,
    send_a_task_to_the_other_graph,
    go_back_a_step,
    go_back_to_the_start,
    go_back_to_the_input,
    copy_the_thread,
    rebuild_the_thread,
    delete_the_later_checkpoints,
    cancel_and_resume,
]
