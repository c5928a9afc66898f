"""A plan applies wherever its items still are."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fixtures import FORMAT_1, HOSTILE, edited
from tests.support.promises import assert_promises, fates
from tests.support.results import by_person, in_pairs, result_of
from tests.support.scripted import Scripted
from twopass import InputError, Pool, load_result
from twopass.files import save_result
from twopass.review import apply_plan, plan_of
from twopass.review.queue import queue_of

RESULT = result_of(["a", "a1", "a2"], ["b", "b1"], ["c"], ["d"], alike=[("a", "b"), ("a", "c"), ("c", "d")])
PLAN = plan_of(RESULT)
SWAP = PLAN.replace("KEEP     a ", "RETRACT a ").replace("RETRACT  a1", "KEEP a1")


def test_edits_apply_after_items_came_and_went_and_what_else_changed_stays(caplog):
    later = result_of(["a", "a1", "a2", "new"], ["b1"], ["c", "d"])
    result = apply_plan(later, SWAP)
    assert fates(result) == fates(later) | {"a": "a1", "a1": "keep", "a2": "a1", "new": "a1"}
    assert (by_person(result), caplog.text) == ({"a", "a1"}, "")


@pytest.mark.parametrize(
    ("later", "plan"),
    [
        (result_of(["a", "a1", "a2"], ["b", "b1"], ["c"]), PLAN + "MERGE c d"),
        (result_of(["a", "a1", "a2"], ["b", "b1"], ["c"], texts={"b": "Other"}), PLAN + "MERGE b c"),
        (result_of(["a", "a1", "a2"], ["b", "b1"], ["c"], texts={"c": "Other"}), PLAN + "MERGE b c"),
        (result_of(["a", "a1", "a2"], ["d", "c"]), PLAN + "MERGE d c"),
        (result_of(["a", "a1", "a2"], ["d", "c"]), PLAN + "APART d c"),
        (result_of(["a"], ["c", "new"]), PLAN.replace("KEEP     c", "#") + "RETRACT c"),
        (apply_plan(RESULT, PLAN + "MERGE c d"), PLAN + "MERGE c a"),
        (edited(RESULT, {"RETRACT a1": "KEEP a1"}), SWAP),
        (edited(RESULT, {"KEEP c": "KEEP c primary"}), PLAN.replace("KEEP     c", "KEEP c secondary")),
    ],
    ids=["gone", "reworded", "target reworded", "cycle", "joined", "got members", "moved", "parted", "priority"],
)
def test_an_edit_that_no_longer_fits_is_left_out_and_named(later, plan, caplog):
    assert apply_plan(later, plan) == later
    assert "the edits to 1 item(s) were left out" in caplog.text


@pytest.mark.parametrize(
    "other",
    [load_result(FORMAT_1), result_of(["a"], ["b"], ["c"], texts={"a": "Tram", "b": "Ferry"})],
    ids=["other IDs", "other texts"],
)
def test_a_plan_of_another_list_is_refused(other):
    with pytest.raises(InputError, match=r"^plan was made from another list: [01] of its 7 items"):
        apply_plan(other, PLAN)


def test_a_priority_that_the_plan_only_repeats_is_no_edit():
    result = load_result(FORMAT_1)
    later = result.model_copy(deep=True)
    next(d for d in later.decisions if d.id == "van").priority = "primary"
    assert apply_plan(later, plan_of(result)) == later


def test_a_later_download_does_not_repeat_a_merge_that_was_undone_elsewhere():
    merged = apply_plan(RESULT, plan := PLAN + "MERGE d c\n")
    undone = edited(merged, {"RETRACT d": "KEEP d"})
    sent = re.search("WAS d .*", plan_of(merged))[0]
    assert fates(apply_plan(undone, f"{plan}MERGE b a\n{sent}")) == fates(RESULT) | {"b": "a", "b1": "a"}


def test_any_id_is_found_again():
    plan = plan_of(in_pairs(HOSTILE)).replace('RETRACT  "<img', 'KEEP "<img')
    assert by_person(apply_plan(in_pairs([*HOSTILE, "new"]), plan)) == {HOSTILE[1]}


def test_approve_all_leaves_what_came_after_the_plan():
    with Pool(model=Scripted()) as pool:
        pool.add(["Plant trees along the high street", "Plant oaks along the high street"])
        plan = plan_of(pool.result(), new_only=True)
        pool.add(["Plant limes along the high street"])
        result = pool.apply(plan, approve_all=True)
    assert [decision.approved for decision in result.decisions] == [True, True, False]
    assert {"2" in query[1:3] for query in queue_of(result)} == {True}


def test_a_plan_applies_to_a_pool_that_has_forgotten_some_of_its_items(caplog):
    texts = {"a": "Plant trees", "a1": "Plant trees", "b": "Lend books", "c": "Open a library", "d": "Night bus"}
    with Pool(model=Scripted(), similarity_checks=False) as pool:
        pool.add([{"id": item, "text": text} for item, text in texts.items()])
        plan = plan_of(pool.result()) + "MERGE b c\nMERGE d a"
        pool.remove(["a"])
        assert fates(pool.apply(plan)) == {"a1": "keep", "b": "c", "c": "keep", "d": "keep"}
    assert "written: 'd'" in caplog.text


def test_apply_counts_a_refusal_whose_survivor_has_changed(cli, tmp_path):
    save_result(RESULT, tmp_path / "r.json")
    (tmp_path / "plan.txt").write_text(SWAP.replace("RETRACT  b1", "KEEP b1") + "APART b a1\nAPART c a1\nAPART d c")
    assert (
        "3 decision(s) changed, 3 suggestion(s) refused;" in cli("apply", tmp_path / "r.json", tmp_path / "plan.txt")[1]
    )


@settings(max_examples=100)
@given(st.data())
def test_any_two_plans_of_one_result_keep_the_promises_one_after_the_other(data):
    first = result = load_result(FORMAT_1)
    for _ in range(2):
        lines = [line for line in plan_of(first).splitlines() if line and not line.lstrip().startswith("#")]
        places = st.integers(2, lines.index("[removed]") + 1)
        moves = st.lists(st.tuples(places, places, st.sampled_from(["KEEP", "RETRACT"])), max_size=4)
        for source, target, marker in data.draw(moves):
            lines.insert(target, re.sub("^(KEEP|RETRACT)", marker, lines.pop(source)))
        try:
            result = apply_plan(result, "\n".join(lines))
        except InputError:
            continue
        assert_promises(result, [decision.id for decision in first.decisions], result.accepted)
