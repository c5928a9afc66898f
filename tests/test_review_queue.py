"""Only what a person touched is a ruling, and nothing is asked twice."""

from pathlib import Path

import pytest

from tests.fixtures import FORMAT_1, HOSTILE, edited
from tests.support.data import ROOT
from tests.support.promises import fates
from tests.support.results import by_person, result_of
from tests.support.scripted import Scripted, says
from twopass import Corrections, InputError, Pool, deduplicate, load_result
from twopass.cli.summary import summary
from twopass.files import read_items
from twopass.models.calibration import Calibration
from twopass.report import report_of
from twopass.review import apply_plan, plan_of
from twopass.review.queue import queue_of

RESULT = result_of(["a", "a1", "a2", "a3", "a4"], ["b", "b1"], ["c"], alike=[("a", "b"), ("b", "c")])
TREES = ["Plant trees along the high street", "Plant oaks along the high street", "Reopen the library"]


def with_lines(result, *lines):
    return apply_plan(result, "\n".join([plan_of(result), *lines]))


def listed(plan):
    return [line.split()[1] for line in plan.splitlines() if line.startswith(("KEEP", "RETRACT"))]


def test_the_queue_has_the_likeliest_mistake_first_and_no_copy():
    assert [query[:3] for query in queue_of(RESULT)][:4] == [
        ("merge", "a", "a1"),
        ("merge", "b", "b1"),
        ("merge", "a", "a2"),
        ("suggestion", "a", "b"),
    ]
    assert queue_of(deduplicate(["Plant trees", "Plant trees"])) == []


@pytest.mark.parametrize(
    ("edits", "touched"),
    [
        ({"KEEP a": "RETRACT a", "RETRACT a2": "KEEP a2"}, {"a", "a2"}),
        ({"KEEP a": "#", "RETRACT a1": "KEEP a1", "KEEP c": "KEEP c\nRETRACT a"}, {"a", "a1"}),
    ],
    ids=["swap", "the survivor leaves"],
)
def test_members_that_only_came_along_keep_their_scores_and_reasons(edits, touched):
    result = edited(RESULT, edits)
    assert by_person(result) == touched
    for old, new in zip(RESULT.decisions, result.decisions, strict=True):
        pair = f"Said of 'a' and {old.id!r}: " * (old.absorbed_into == "a")
        assert new.id in touched or (new.similarity, new.justification) == (old.similarity, pair + old.justification)
    assert result.corrections.named() <= touched | {"c"}


def test_a_group_that_is_merged_line_by_line_is_one_ruling():
    plan = "[group]\nKEEP c\n" + "".join(f"RETRACT {item}\n" for item in ("a", "a1", "a2", "a3", "a4"))
    result = apply_plan(RESULT, f"{plan}[group]\nKEEP b\nRETRACT b1")
    assert (result.corrections.must_merge, result.corrections.keep_apart) == ([("a", "c")], [])
    assert result == with_lines(RESULT, "MERGE a c")
    assert [set(each.ids) for each in result.suggestions] == [{"b", "c"}]


def test_a_rescue_from_a_large_group_is_one_pair():
    result = edited(result_of([f"m{n}" for n in range(100)]), {"RETRACT m7": "KEEP m7"})
    assert result.corrections == Corrections(keep_apart=[("m7", "m0")], never_remove=["m7"])


def test_suggestions_are_comments_that_one_edit_settles():
    result = apply_plan(RESULT, plan_of(RESULT).replace("# MERGE b a", "MERGE b a").replace("# APART c b", "apart c b"))
    assert fates(result).items() >= {"b": "a", "b1": "a", "c": "keep"}.items()
    assert (by_person(result), result.suggestions, result.corrections.keep_apart) == ({"b"}, [], [("c", "b")])


def test_a_confirmed_merge_is_a_ruling_that_keeps_its_score_and_leaves_the_queue():
    result = with_lines(RESULT, "MERGE a1 a")
    assert (result.corrections.must_merge, result.decisions[1].similarity) == ([("a1", "a")], 0.4)
    assert "a1" not in [query.other for query in queue_of(result)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("APART late hours", "to stay apart, but the plan joins them"),
        ("MERGE van", "MERGE takes two IDs"),
        ("MERGE van vann", "did you mean 'van'"),
        ("MERGE van lunch", "'lunch' is removed"),
        ("MERGE stories van", "which a plan cannot change"),
    ],
)
def test_a_faulty_pair_is_named_with_its_line(line, cause):
    with pytest.raises(InputError, match=f"plan, line \\d+: .*{cause}"):
        with_lines(load_result(FORMAT_1), line)


def test_hostile_suggestions_stay_comments_until_they_are_chosen():
    result = result_of(*([text] for text in HOSTILE), alike=[(HOSTILE[0], text) for text in HOSTILE[1:]])
    assert apply_plan(result, plan_of(result)) == result
    assert len(apply_plan(result, plan_of(result).replace('\n# MERGE "', '\nMERGE "')).survivors) == 2


def test_a_refused_suggestion_does_not_come_back_in_later_runs():
    result = deduplicate(TREES, model=Scripted())
    assert [each.ids for each in result.suggestions] == [("0", "1")]
    result = with_lines(result, "APART 1 0")
    for _ in range(2):
        result = deduplicate(TREES[::-1], model=Scripted(), corrections=result)
        assert result.suggestions == []


def test_a_ruling_keeps_its_own_reason_when_its_survivor_is_absorbed():
    items = ["Run a night bus", "Reopen the library", "Run a night bus!"]
    ruled = deduplicate(items, corrections={"must_merge": [("1", "2")]}).decisions[1]
    assert (ruled.absorbed_into, ruled.justification, ruled.similarity) == ("0", "Merged by a correction.", None)


@pytest.mark.parametrize("edits", [["MERGE 0 3"], ["MERGE 3 0"], []], ids=["merged into", "merged with", "swapped"])
def test_members_follow_their_old_survivor_in_later_runs_too_with_no_ruling_of_their_own(edits):
    items = ["Night bus", "Late buses", "Owl service", "Taxi vouchers", "Library"]
    answer = says({"Late": ("duplicate", "Night"), "Owl": ("duplicate", "Night")})

    def run(corrections=None):
        judge = Scripted(then=answer)
        return deduplicate(items, model=judge, corrections=corrections, similarity_checks=False, prioritize=False)

    swap = {"KEEP 0": "RETRACT 0", "RETRACT 1": "KEEP 1"}
    result = reviewed = with_lines(run(), *edits) if edits else edited(run(), swap)
    for _ in range(2):
        result = run(result)
        assert (fates(result), "2" in result.corrections.named()) == (fates(reviewed), False)


def test_a_member_that_is_merged_elsewhere_goes_alone():
    assert dict(fates(with_lines(RESULT, "MERGE a1 c")).items() - fates(RESULT).items()) == {"a1": "c"}


def test_a_confirmation_leaves_the_next_run_as_it_was():
    items = read_items(ROOT / "examples" / "requests-week-1.csv")
    result = deduplicate(items)
    assert fates(result)["R3"] == "R7"
    assert fates(deduplicate(items, corrections=with_lines(result, "MERGE R3 R7"))) == fates(result)


@pytest.mark.parametrize("edits", [{"RETRACT 2": "KEEP 2"}, {"RETRACT 2": "KEEP 2", "KEEP 0": "RETRACT 0"}])
def test_of_two_copies_the_one_that_a_person_kept_survives_the_next_run(edits):
    items = ["Run a night bus", "Run a night bus!", "Run a night bus!"]
    assert fates(deduplicate(items, corrections=edited(deduplicate(items), edits)))["2"] == "keep"


def test_no_member_follows_into_a_group_that_it_must_stay_apart_from():
    rulings = {"must_merge": [("0", "2")], "anchors": ["0"], "keep_apart": [("1", "2")]}
    result = deduplicate(["Run a night bus", "Run a night bus!", "Reopen the library"], corrections=rulings)
    assert fates(result) == {"0": "2", "1": "keep", "2": "keep"}


def test_a_plan_shows_rank_and_support_and_sorts_by_them():
    result = result_of(["c"], ["b", "b1"], ["a", "a1", "a2"])
    result.decisions = [d.model_copy(update={"rank": {"c": 1, "a": 2, "b": 3}.get(d.id)}) for d in result.decisions]
    assert "# rank 2, support 3\nKEEP     a" in plan_of(result)
    orders = {order: [i for i in listed(plan_of(result, order=order)) if len(i) == 1] for order in ("rank", "support")}
    assert orders == {"rank": list("cab"), "support": list("abc")}


def test_next_weeks_plan_has_only_what_is_new(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def add(*rows):
        with Pool("p.db", model=Scripted(), similarity_checks=False) as pool:
            pool.add([{"id": item, "text": text} for item, text in rows])
        assert cli("plan", "p.db", "--new-only", "-o", "plan.txt") == (0, "", "")
        return Path("plan.txt").read_text()

    assert listed(add(("a", "Plant trees"), ("b", "Plant trees"), ("c", "Open a library"))) == ["a", "b", "c"]
    assert "0 decision(s) changed, 3 approved" in cli("apply", "p.db", "plan.txt", "--approve-all")[1]
    assert listed(add()) == []
    plan = add(("d", "Plant trees"), ("e", "Lend books"))
    assert (listed(plan), "1 reviewed member(s) are not shown" in plan) == (["a", "d", "e"], True)
    Path("edited.txt").write_text(plan.replace("KEEP     a", "RETRACT a").replace("RETRACT  d", "KEEP d") + "MERGE e c")
    assert cli("apply", "p.db", "edited.txt")[0] == 0
    with Pool("p.db") as pool:
        assert fates(pool.result()) == {"a": "d", "b": "d", "c": "keep", "d": "keep", "e": "c"}
        assert pool.result().corrections.must_merge == [("a", "d"), ("e", "c")]
    assert listed(add(("b", "Plant trees now"))) == ["b"]


def test_approval_hides_a_pools_suggestion_and_makes_no_ruling():
    with Pool(model=Scripted()) as pool:
        pool.add(TREES)
        assert "# Alike?" in plan_of(pool.result(), new_only=True)
        result = pool.apply(plan_of(pool.result()), approve_all=True)
        assert ("# Alike?" in plan_of(result), queue_of(result), result.corrections) == (False, [], Corrections())


def test_a_new_only_plan_drops_nothing_that_it_does_not_show():
    result = RESULT.model_copy(deep=True)
    result.decisions[1].approved = True
    plan = plan_of(result, new_only=True)
    with pytest.raises(InputError, match="no line for 'c'"):
        apply_plan(result, plan.replace("KEEP     c", "#"))
    with pytest.raises(InputError, match="'a' also stands for 'a1'"):
        apply_plan(result, plan.replace("KEEP     a ", "#").replace("RETRACT  a2", "KEEP a2") + "RETRACT a")


def test_a_batchs_suggestion_may_name_what_the_pool_held():
    with Pool(model=Scripted()) as pool:
        pool.add(TREES[:1])
        batch = pool.add(TREES[1:])
    assert fates(with_lines(batch, "MERGE 1 0"))["1"] == "0"
    assert with_lines(batch, "MERGE 2 1").suggestions == batch.suggestions != []


def test_an_edited_plan_is_kept_as_a_backup_and_an_untouched_one_is_not(cli, tmp_path):
    plan = tmp_path / "plan.txt"
    cli("dedup", ROOT / "examples" / "town-plan.json", "-o", tmp_path / "other.json")
    assert cli("plan", tmp_path / "other.json", "-o", plan) == cli("plan", FORMAT_1, "-o", plan) == (0, "", "")
    for number, encoding in enumerate(("utf-8", "utf-16"), 1):
        plan.write_bytes(mine := plan.read_text().replace("RETRACT  late", "KEEP late").encode(encoding))
        backup = tmp_path / f"plan.backup-{number}.txt"
        assert cli("plan", FORMAT_1, "-o", plan) == (
            0,
            "",
            f"twopass: {plan} had been edited, and is kept as {backup}\n",
        )
        assert (backup.read_bytes(), plan.read_text()) == (mine, plan_of(load_result(FORMAT_1)))


@pytest.mark.parametrize(("survivors", "shown"), [(348, "34.8%"), (349.99, "34.999%"), (704, "70.4%"), (90, "9%")])
def test_survival_outside_the_band_never_reads_as_its_edge(survivors, shown):
    result = RESULT.model_copy(update={"calibration": Calibration.of((0.35, 0.7), survivors, 1_000)})
    assert f"Survival of {shown} is" in summary(result)
    assert f"<b>{shown}</b>" in report_of(result)
