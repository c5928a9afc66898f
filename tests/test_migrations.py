"""What earlier releases stored, in the cases that the fixtures lack."""

import pytest

from twopass import deduplicate
from twopass.migrations import RECORDING_VERSION, may_hold_old_prompts, migrate_checkpoint
from twopass.models.verdicts import absorb

JOB = {"options": {}, "setup": "", "prompts": "", "encoder": [0.0]}
SURE = {"a": absorb("b", source="evidence")}
PAIR = {"phase": "overlap", "is_repair": False, "answered": ["a"], "pair": ["a", "b"], "is_same": True}
ROUTE = ["prepare", "resolve_overlaps"]
STORED = {"job": JOB, "intake": {"given": None}, "route": ROUTE, "outcome": {}}


@pytest.mark.parametrize(
    ("changes", "stage"),
    [
        ({"verdicts": SURE}, "start"),
        ({"intake": {"given": []}}, "across"),
        ({"branch:to:order": None}, "priority"),
        ({"route": [*ROUTE, "validate_survivors", "order"]}, "order"),
    ],
)
def test_a_run_goes_on_at_the_stage_that_had_not_ended(changes, stage):
    state, _ = migrate_checkpoint(STORED | changes, [], JOB)
    assert state["position"]["stage"] == stage


@pytest.mark.parametrize(("is_same", "into"), [(True, "b"), (False, None)])
def test_a_stored_answer_on_a_pair_is_not_paid_for_again(is_same, into):
    state, _ = migrate_checkpoint(STORED | {"verdicts": SURE, "attempts": [PAIR | {"is_same": is_same}]}, [], JOB)
    assert (state["verdicts"]["a"]["absorbed_into"], state["attempts"][0]["settled"]) == (into, [["a", "b"]])


@pytest.mark.parametrize("changes", [{"position": {}}, {"result": {"status": "ok"}}, {"branch:to:prepare": None}])
def test_a_current_a_finished_and_a_restarted_thread_are_left_alone(changes):
    assert migrate_checkpoint(STORED | changes, [], JOB) is None


def test_old_corrections_find_an_item_by_all_its_worded_fields_with_the_title_first():
    items = [
        {"status": "open", "Title": "Plant trees", "votes": 3, "seen": "2031-03-01T10:00:00Z", "tags": ["park", 7]},
        {"status": "done", "Title": "Open a library", "votes": 5, "seen": "2031-03-02T10:00:00Z", "tags": []},
    ]
    texts = {"8": "Plant trees\nopen\npark\n7", "9": "Open a library\ndone"}
    corrections = {"must_merge": [("8", "9")], "texts": texts}
    assert deduplicate(items, corrections=corrections, text_fields=["Title"], effort="fast").redirects() == {"0": "1"}


def test_every_earlier_recording_may_fall_back_to_its_decisions():
    assert [may_hold_old_prompts(version) for version in (1, 2, RECORDING_VERSION)] == [True, True, False]
