"""Each route through the graph, driven by a scripted model."""

import json

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.promises import assert_promises, fates, kinds
from tests.support.scripted import Scripted, agreeable, ranks_all, says, shown
from twopass import RunError, deduplicate

BUSES = lettered(
    ["Run a night bus", "Start a bus service at night", "Keep buses going after midnight", "Audit the pension fund"]
)
RUN, START, KEEP, AUDIT = "Run", "Start", "Keep", "Audit"


def run(*replies, items=BUSES, **settings):
    chat = Scripted(*replies, then=settings.pop("then", agreeable))
    result = deduplicate(items, "A town plan", model=chat, **{"similarity_checks": False, **settings})
    assert_promises(result, [item["id"] for item in items])
    assert not chat.replies
    return result, chat


def test_a_sound_answer_needs_no_repair():
    result, _ = run(says({START: ("duplicate", RUN), KEEP: ("subset", RUN)}))
    assert fates(result) == {"a": "keep", "b": "a", "c": "a", "d": "keep"}
    assert [d.reason for d in result.decisions] == [None, "duplicate", "subset", None]
    assert result.route == ["prepare", "resolve_overlaps", "validate_survivors", "prioritize", "finalize"]
    assert [call.node for call in result.calls] == ["resolve_overlaps", "prioritize"]
    assert result.raise_for_status().decisions[0].priority == "primary"


@pytest.mark.parametrize(
    ("verdict", "kind"),
    [
        (None, "missing"),
        ("unsure", "unsure"),
        (("duplicate", START), "self_link"),
        (("duplicate", 99), "unknown_id"),
        ("duplicate", "unknown_id"),
    ],
)
def test_an_unusable_row_is_repaired(verdict, kind):
    result, chat = run(says({START: verdict}), says({START: ("duplicate", RUN)}))
    assert (result.status, fates(result)["b"], kinds(result, "resolved")) == ("ok", "a", {kind})
    assert list(shown(chat.prompts[1]).values()) == [BUSES[1]["text"], BUSES[0]["text"]]


def test_rows_that_disagree_are_asked_again():
    rows = [{"item": n, "verdict": "keep"} for n in (1, 2, 3, 4)] + [{"item": 2, "verdict": "duplicate", "into": 1}]
    result, _ = run(json.dumps(rows), says({}))
    assert (fates(result)["b"], kinds(result)) == ("keep", {"repeated_id"})


def test_a_chain_through_a_duplicate_is_followed_without_a_call():
    result, _ = run(says({KEEP: ("subset", START), START: ("duplicate", RUN)}))
    assert (fates(result)["c"], "repair" in result.route) == ("a", False)


@pytest.mark.parametrize(("answer", "fate"), [(("subset", RUN), "a"), ("keep", "keep"), ("unsure", "unresolved")])
def test_a_chain_through_a_subset_needs_the_judge(answer, fate):
    result, _ = run(says({KEEP: ("subset", START), START: ("subset", RUN)}), says({KEEP: answer}), repair_rounds=1)
    assert fates(result)["c"] == fate


def test_a_cycle_keeps_one_member():
    result, _ = run(says({RUN: ("subset", START), START: ("subset", RUN)}))
    assert (fates(result), kinds(result)) == ({"a": "keep", "b": "a", "c": "keep", "d": "keep"}, {"cycle"})


def test_a_link_to_a_removed_item_reopens_both():
    result, _ = run(says({START: ("duplicate", RUN), RUN: "irrelevant"}), says({START: ("duplicate", RUN)}))
    assert (fates(result)["a"], fates(result)["b"], result.status) == ("keep", "a", "ok")


def test_a_judge_that_removes_everything_is_asked_once_and_not_obeyed():
    everything = says({}, otherwise="irrelevant")
    result, _ = run(then=everything, prioritize=False)
    assert (set(fates(result).values()), result.status) == ({"unresolved"}, "degraded")
    assert result.route.count("repair") == 1


def test_repair_is_bounded_and_the_status_says_so():
    unsure = says({START: "unsure"})
    result, _ = run(unsure, unsure, unsure)
    assert (fates(result)["b"], result.route.count("repair"), kinds(result, "open")) == ("unresolved", 2, {"unsure"})
    with pytest.raises(RunError, match="degraded"):
        result.raise_for_status()


@pytest.mark.parametrize(("answer", "fate"), [(("duplicate", RUN), "a"), ("keep", "keep"), ("unsure", "unresolved")])
def test_similarity_nominates_an_unlike_absorption_and_the_judge_decides(answer, fate):
    items = [BUSES[0], BUSES[3]]
    result, _ = run(
        says({AUDIT: ("duplicate", RUN)}), says({AUDIT: answer}), items=items, similarity_checks=True, repair_rounds=1
    )
    assert (fates(result)["d"], "unlike_absorption" in kinds(result)) == (fate, True)


@pytest.mark.parametrize(("answer", "survivors"), [(("duplicate", "Give"), 2), ("keep", 3)])
def test_overlapping_survivors_are_asked_about_once(answer, survivors):
    items = lettered(
        ["Give every pupil a free hot lunch", "A free hot lunch for every pupil", "Audit the pension fund"]
    )
    result, chat = run(says({}), says({"A free": answer}), items=items, similarity_checks=True)
    assert (len(result.survivors), result.status, result.route.count("repair")) == (survivors, "ok", 1)
    assert "pension" not in chat.prompts[1]


def test_only_a_model_is_asked_about_survivors_that_the_evidence_put_in_two_groups(monkeypatch):
    monkeypatch.setattr("twopass.graph.validate_survivors.ALIKE", 1e-9)
    items = lettered(DISTINCT[:4])
    by_model, _ = run(says({}), says({}), items=items, similarity_checks=True)
    assert ("repair" in by_model.route, kinds(by_model)) == (True, {"survivors_overlap"})
    local = deduplicate(items, effort="fast")
    assert ("repair" in local.route, local.status, len(local.survivors)) == (False, "ok", 4)


def test_a_broad_item_absorbed_into_a_narrow_one_is_turned_round():
    items = lettered(["Insulate the public buildings", "Insulate the lofts of the public buildings"])
    broad, narrow = "Insulate the pub", "Insulate the lof"
    result, _ = run(
        says({broad: ("subset", narrow)}), says({narrow: ("subset", broad)}), items=items, similarity_checks=True
    )
    assert (fates(result), kinds(result)) == ({"a": "keep", "b": "a"}, {"wrong_direction"})


def test_a_collapse_is_questioned_and_undone():
    items = lettered(DISTINCT)
    result, _ = run(
        says({"Repair": "keep"}, otherwise=("subset", "Repair")), says({}), items=items, similarity_checks=True
    )
    assert len(result.survivors) == len(items)


def test_above_the_band_buys_one_look_and_no_quota():
    result, chat = run(items=lettered(DISTINCT))
    assert result.calibration.model_dump() == {
        "survival": 1,
        "band": (0.35, 0.7),
        "verdict": "above",
        "second_look": True,
    }
    assert (result.status, result.route.count("repair")) == ("ok", 1)
    assert len(shown(chat.prompts[1])) <= 4
    assert not any(word in prompt for prompt in chat.prompts for word in ("%", "band", "surviv"))


def test_below_the_band_the_weakest_merge_gets_a_second_look():
    items = lettered([*[DISTINCT[0]] * 8, BUSES[0]["text"], BUSES[2]["text"]])
    result, _ = run(says({KEEP: ("subset", RUN)}), says({}), items=items)
    assert (len(result.survivors), result.calibration.verdict, result.calibration.second_look) == (3, "below", True)


@pytest.mark.parametrize("settings", [{"band": None}, {"preset": "claims"}, {"items": lettered(DISTINCT[:7])}])
def test_the_band_can_be_skipped(settings):
    result, _ = run(**{"items": lettered(DISTINCT), **settings})
    assert (result.calibration.verdict, result.findings, result.status) == ("skipped", [], "ok")


def test_the_band_leaves_nothing_open_when_repair_is_off():
    result, _ = run(items=lettered(DISTINCT), repair_rounds=0)
    assert (result.status, result.calibration.verdict, result.calibration.second_look) == ("ok", "above", False)


def test_missing_priorities_are_repaired():
    result, chat = run(says({}), '{"rows":[{"item":1,"why":"","priority":"primary"}]}')
    assert (result.status, kinds(result), len(shown(chat.prompts[2]))) == ("ok", {"missing_priority"}, 3)
    assert result.route[-3:] == ["prioritize", "repair", "finalize"]


def test_one_priority_for_everything_gets_one_second_look():
    result, _ = run(says({}), items=lettered(DISTINCT), band=None, then=ranks_all("primary"))
    assert (result.status, len(result.calls), kinds(result, "resolved")) == ("ok", 3, {"uniform_priority"})


def test_pass_2_cannot_change_who_survives():
    result, _ = run(says({}), then=says({}, otherwise="irrelevant"))
    assert (len(result.survivors), result.status, kinds(result, "open")) == (4, "degraded", {"missing_priority"})


def test_pass_2_can_be_turned_off():
    result, _ = run(prioritize=False)
    assert (result.status, len(result.calls), {d.priority for d in result.decisions}) == ("ok", 1, {None})


def test_a_model_that_gives_nothing_usable_fails_and_is_not_replaced():
    result, _ = run(items=lettered(["Run a night bus", "run a night bus!"]), then="I cannot help with that.")
    assert (result.status, set(fates(result).values())) == ("failed", {"unresolved"})
    assert result.problem == "the reply has no usable row"


def test_given_decisions_stand_in_for_pass_1():
    decisions = [
        {"id": "a", "decision": "keep", "extra": 1},
        {"id": "b", "decision": "absorb", "absorbed_into": "a"},
        {"id": "d", "decision": "remove"},
        {"id": "zz", "decision": "keep"},
        "junk",
    ]
    result, _ = run(says({KEEP: ("duplicate", RUN)}), decisions=decisions)
    assert fates(result) == {"a": "keep", "b": "a", "c": "a", "d": "remove"}
    assert (result.decisions[1].reason, kinds(result)) == ("subset", {"missing", "unknown_id"})
    assert [call.node for call in result.calls] == ["repair", "prioritize"]


def test_given_decisions_may_point_at_a_copy():
    items = lettered(["Run a night bus", "Run a night bus", "Start a bus service at night"])
    decisions = [{"id": i, "decision": "absorb", "absorbed_into": "b"} for i in "ac"] + [
        {"id": "b", "decision": "keep"}
    ]
    result, _ = run(items=items, decisions=decisions)
    assert fates(result) == {"a": "keep", "b": "a", "c": "a"}


def test_the_clusters_strategy():
    groups = [
        {"members": [1, 2, 3], "representative": 2, "verdict": "subset", "why": "Buses."},
        {"members": [4], "representative": 4, "verdict": "keep", "why": ""},
    ]
    result, chat = run(json.dumps({"rows": groups}), strategy="clusters")
    assert fates(result) == {"a": "b", "b": "keep", "c": "b", "d": "keep"}
    assert "representative" in chat.prompts[0]


def test_the_mechanism_strategy():
    def reply(prompt):
        profiles = [{"item": n, "actor": "council", "mechanism": "bus"} for n in shown(prompt)]
        return json.dumps({"profiles": profiles, **json.loads(says({START: ("duplicate", RUN)})(prompt))})

    result, chat = run(reply, strategy="mechanism")
    assert (fates(result)["b"], result.findings, "horizon" in chat.prompts[0]) == ("a", [], True)


def test_an_item_that_a_person_protected_is_kept_without_asking_again():
    model = Scripted(says({"Train": "irrelevant"}))
    result = deduplicate(DISTINCT[:3], model=model, corrections={"never_remove": ["1"]})
    assert (result.status, len(model.prompts)) == ("ok", 2)
    assert (result.decisions[1].decision, result.decisions[1].source) == ("keep", "person")


@pytest.mark.parametrize(("band", "visits"), [((0.35, 0.7), 1), ((0.35, 1), 0), ("off", 0)])
def test_calibrate_is_entered_once_and_only_outside_the_band(band, visits):
    result = deduplicate(DISTINCT, model=Scripted(), band=band, prioritize=False)
    second_look = ["calibrate", "repair", "validate_survivors"] * visits
    assert result.route == ["prepare", "resolve_overlaps", "validate_survivors", *second_look, "finalize"]
    assert (result.status, result.calibration.second_look, result.survivors) == ("ok", bool(visits), DISTINCT)


def test_calibrate_with_nothing_to_ask_goes_back_and_pays_for_nothing():
    copies = [DISTINCT[0]] * 9 + [DISTINCT[1]]
    result = deduplicate(copies, model=Scripted(), prioritize=False)
    assert result.route[2:] == ["validate_survivors", "calibrate", "validate_survivors", "finalize"]
    assert (result.status, result.calibration.verdict, len(result.calls)) == ("ok", "below", 1)
