"""What a person decides lasts: into later edits, later runs and labels."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fixtures import FORMAT_1, edited
from tests.support.promises import fates
from tests.support.scripted import Scripted, agreeable, is_pass_2, says
from twopass import Corrections, deduplicate, load_result
from twopass.review import apply_plan, labels_of

RESULT = load_result(FORMAT_1)
VERDICTS = {
    "Weekend": ("duplicate", "Sunday"),
    "No late": ("duplicate", "End"),
    "Forgive": ("duplicate", "End"),
    "Lunch": "irrelevant",
}
EDITS = {
    "RETRACT amnesty": "KEEP amnesty",
    "KEEP sunday": "RETRACT sunday",
    "RETRACT weekend": "KEEP weekend",
    "RETRACT lunch": "KEEP lunch",
    "KEEP van secondary": "KEEP van primary",
}


def rerun(items, corrections=None):
    """With a judge that never changes its mind."""
    judge = Scripted(then=lambda prompt: (agreeable if is_pass_2(prompt) else says(VERDICTS))(prompt))
    return deduplicate(items, model=judge, corrections=corrections, similarity_checks=False, band="off")


def test_edits_become_corrections():
    assert edited(RESULT, EDITS).corrections == Corrections(
        must_merge=[("sunday", "weekend")],
        keep_apart=[("amnesty", "fines")],
        never_remove=["weekend", "amnesty", "lunch"],
        priorities={"van": "primary"},
    )


def test_no_judge_overrides_them_however_many_runs_follow():
    result = edited(RESULT, EDITS)
    for _ in range(3):
        result = rerun(RESULT.items, result)
        assert fates(result).items() >= {"sunday": "weekend", "amnesty": "keep"}.items()
        assert "lunch" in [item["id"] for item in result.survivors]
        assert next(d.priority for d in result.decisions if d.id == "van") == "primary"


def test_a_later_edit_replaces_the_ruling_that_it_contradicts_and_no_other():
    undone = {"RETRACT sunday": "KEEP sunday", "KEEP amnesty": "#", "RETRACT pardon": "RETRACT amnesty\nRETRACT pardon"}
    corrections = edited(edited(RESULT, EDITS), undone).corrections
    assert corrections.must_merge == [("amnesty", "fines")]
    assert [set(pair) for pair in corrections.keep_apart] == [{"sunday", "weekend"}]
    assert corrections.priorities == {"van": "primary"}


def test_items_without_ids_are_found_again_by_their_text():
    reviewed = edited(rerun(["End fines", "No late fees", "Lunch"]), {"RETRACT 1": "KEEP 1"})
    moved = rerun(["Lunch", "Book van", "No late fees", "End fines"], reviewed)
    assert fates(moved) == {"0": "remove", "1": "keep", "2": "keep", "3": "keep"}
    assert set(fates(rerun(["No late fees", "End fines"], moved)).values()) == {"keep"}


@settings(max_examples=12)
@given(st.lists(st.lists(st.integers(0, 2), min_size=5, max_size=5), min_size=1, max_size=3))
def test_rounds_of_edits_never_conflict_and_the_last_one_holds(rounds):
    items = ["End fines", "No late fees", "End fines", "Forgive fines", "End fines"]
    result = rerun(items)
    for homes in rounds:
        groups = [[str(item) for item, at in enumerate(homes) if at == home] for home in set(homes)]
        result = apply_plan(
            result, "".join(f"[group]\nKEEP {'/RETRACT '.join(g)}\n" for g in groups).replace("/", "\n")
        )
        wanted, result = fates(result), rerun(items, result)
        assert fates(result) == wanted


def test_labels_say_what_a_person_set():
    labels = labels_of(edited(RESULT, EDITS))
    assert labels["groups"] == [["weekend", "sunday"], ["hours", "late"], ["fines", "pardon"]]
    assert labels["narrow_into_broad"] == [["late", "hours"]]
    assert labels["source"]["set_by_person"]["decisions"] == ["sunday", "weekend", "amnesty", "lunch"]


def test_what_a_person_merely_left_can_go_unscored():
    labels = labels_of(edited(RESULT, EDITS), person_only=True)
    assert (labels["groups"], labels["primary"], labels["secondary"]) == ([["weekend", "sunday"]], ["van"], [])
    assert labels["either_way"] == [["hours", "late"], ["fines", "pardon"]]


@pytest.fixture
def reviewed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FORMAT_1, "r.json")
    plan = cli("plan", "r.json")[1].replace("RETRACT  pardon", "KEEP pardon").replace("primary unresolved", "")
    Path("plan.txt").write_text(plan)
    code, out, _ = cli("apply", "r.json", "plan.txt")
    assert (code, out.splitlines()[-1]) == (0, "2 decision(s) changed; the new result is in r.reviewed.json.")
    return "r.reviewed.json"


def test_the_next_run_takes_a_result_or_a_corrections_file(cli, reviewed):
    Path("items.json").write_text(json.dumps(RESULT.items))
    assert cli("corrections", reviewed, "-o", "c.json")[0] == 0
    for source in (reviewed, "c.json"):
        cli("dedup", "items.json", "--corrections", source, "-o", "next.json")
        assert ("pardon", "fines") in load_result("next.json").corrections.keep_apart


def test_eval_reads_the_labels(cli, reviewed):
    assert cli("labels", reviewed, "-o", "suite/library")[0] == 0
    code, out, _ = cli("eval", "suite", "--repeats", 1)
    assert (code, "twopass / local" in out) == (0, True)


def test_no_command_overwrites_what_it_came_from(cli, reviewed):
    Path("items.json").write_text("mine")
    assert cli("labels", reviewed, "-o", ".")[0] == cli("apply", "r.json", "plan.txt", "-o", "r.json")[0] == 2
    assert (Path("items.json").read_text(), load_result("r.json")) == ("mine", RESULT)


def test_a_plan_that_is_applied_twice_changes_nothing_more(cli, reviewed):
    code, out, err = cli("apply", reviewed, "plan.txt", "-o", "again.json")
    assert (code, err, "0 decision(s) changed;" in out) == (0, "", True)
    assert load_result("again.json") == load_result(reviewed)
