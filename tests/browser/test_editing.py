"""Edits, and what becomes of them."""

import random

import pytest

from tests.browser.using import button, click, double_click, downloaded, focused, item, load, merge, message, plan_from
from tests.fixtures import FORMAT_1
from tests.support.promises import fates
from tests.support.results import by_person, result_of
from twopass import load_result
from twopass.review import apply_plan, plan_of

pytestmark = pytest.mark.service

RESULT = load_result(FORMAT_1)
"""Of a model's run."""
FIVE = result_of(["a", "a1", "a2", "a3", "a4"], ["b", "b1"], ["c"])


def yours(page):
    return {each.get_attribute("aria-label") for each in page.locator(".item", has_text="your edit").all()}


def test_keep_instead_rules_on_two_items_only(open_report):
    page = open_report(FIVE)
    click(page, "a2", "Keep instead")
    assert item(page, "a1").locator(".why").inner_text() == "Said of “a” and “a1”: Reason 1."
    result = downloaded(page, FIVE)
    assert yours(page) == by_person(result) == result.corrections.named() == {"a", "a2"}


def test_merge_into_rules_on_one_item_only(open_report):
    page = open_report(FIVE)
    merge(page, "a", "c")
    result = downloaded(page, FIVE)
    assert (yours(page), by_person(result), result.corrections.must_merge) == ({"a"}, {"a"}, [("a", "c")])


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_page_and_apply_agree_on_what_a_person_did(open_report, seed):
    page, chance = open_report(FIVE), random.Random(seed)
    for _ in range(6):
        chance.choice(page.locator(".controls button").all()).click()
        if choices := page.locator("dialog[open] #choices button").all():
            chance.choice(choices).click()
        page.keyboard.press("Escape")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    result = downloaded(page, FIVE)
    assert yours(page) == by_person(result)
    assert page.title() == f"twopass: {len(result.survivors)} of 8 items survive"


@pytest.mark.parametrize("seed", range(3))
def test_downloads_applied_one_after_another_end_as_the_last_one_alone(open_report, seed, caplog):
    page, chance, result = open_report(FIVE), random.Random(seed), FIVE
    for _ in range(6):
        chance.choice([*page.locator(".controls button").all(), *[page.locator("#undo")] * 6]).click(force=True)
        if choices := page.locator("dialog[open] #choices button").all():
            chance.choice(choices).click()
        page.keyboard.press("Escape")
        result = apply_plan(result, plan := plan_from(page))
        alone = apply_plan(FIVE, plan.partition("\nWAS")[0])
        assert (fates(result), apply_plan(FIVE, plan), caplog.text) == (fates(alone), alone, "")


def test_edits_survive_a_reload_and_reach_every_later_plan(open_report):
    page = open_report(FIVE, source="result.json")
    click(page, "a1", "Rescue")
    plan_from(page)
    assert "twopass apply result.json plan-" in message(page)
    page.reload()
    click(page, "b1", "Rescue")
    assert by_person(downloaded(page, FIVE)) == {"a1", "b1"}
    assert yours(open_report(RESULT)) == set()


def test_a_new_survivor_that_is_then_merged_is_a_ruling_too(open_report):
    page = open_report(FIVE)
    click(page, "b1", "Keep instead")
    merge(page, "b1", "c")
    assert yours(page) == by_person(downloaded(page, FIVE)) == {"b", "b1"}


def test_edits_that_were_applied_do_not_come_back(open_report):
    page = open_report(FIVE)
    page.keyboard.press("y")
    assert yours(page) == {"a1"}
    assert yours(open_report(downloaded(page, FIVE))) == set()


def test_a_plan_is_loaded_back(open_report, tmp_path):
    result = result_of(["a", "a1", "a2"], ["b"], ["c d"], ["e"], alike=[("b", "c d"), ("b", "e")])
    plan = plan_of(result).replace("RETRACT  a1", "keep a1 primary").replace('# MERGE "c d"', 'MERGE "c d"')
    plan = plan.replace("# APART e", "APART e") + "MERGE a2 a"
    page = open_report(result)
    load(page, "\ufeff" + plan.replace("\n", "\r\n"), tmp_path)
    assert downloaded(page, result) == apply_plan(result, plan) != result
    assert page.locator("#queue-count").inner_text() == "0 of 4 left"
    button(page, "Undo").click()
    assert downloaded(page, result) == result


def test_a_faulty_plan_is_named_and_changes_nothing(open_report, tmp_path):
    page = open_report(FIVE)
    click(page, "a1", "Rescue")
    faulty = {
        "made from another result": plan_of(RESULT),
        "no line for “c”": plan_of(FIVE).replace("KEEP     c", "#"),
        "no survivor to go into": plan_of(FIVE).replace("KEEP     b", "RETRACT b"),
    }
    for cause, plan in faulty.items():
        load(page, plan, tmp_path)
        assert cause in message(page)
    assert yours(page) == {"a1"}


@pytest.mark.parametrize(("name", "edited"), [("Keep instead", {"a", "a1"}), ("Rescue", {"a1"})])
def test_a_double_click_is_one_edit(open_report, name, edited):
    page = open_report(FIVE)
    double_click(button(item(page, "a1"), name))
    assert by_person(downloaded(page, FIVE)) == edited


def test_a_merge_into_a_group_that_is_not_drawn_is_announced_and_space_leaves_it(open_report):
    result = result_of(*([f"idea-{n:02}"] for n in range(60)))
    page = open_report(result)
    merge(page, "idea-03", "idea-59")
    assert (message(page), focused(page)) == ("Merged “idea-03” into “idea-59”.", "idea-04")
    page.keyboard.press("Space")
    assert fates(downloaded(page, result))["idea-03"] == "idea-59"


def test_a_rescue_in_an_opened_group_keeps_the_place(open_report):
    page = open_report(result_of([f"m{n}" for n in range(40)], ["z"]))
    page.locator(".members").get_by_role("button", name="Show more").click()
    item(page, "m9").evaluate("item => item.scrollIntoView({ block: 'center' })")
    button(item(page, "m9"), "Rescue").hover()
    above = item(page, "m8").bounding_box()["y"]
    click(page, "m9", "Rescue")
    assert (item(page, "m8").bounding_box()["y"], focused(page)) == (pytest.approx(above, abs=1), "m10")


def test_the_dialog_says_how_many_there_are_and_finds_any_title(open_report):
    groups = [["first"], *([f"bus stop {n}"] for n in range(50)), ["bus"], ["tram", "light rail"]]
    page = open_report(result_of(*groups))
    page.get_by_role("searchbox").fill("first")
    click(page, "first", "Merge into…")
    dialog, choices = page.get_by_role("dialog"), page.locator("#choices button")
    assert "The first 30 of 52 groups" in dialog.inner_text()
    button(dialog, "Show more").click()
    assert choices.count() == 52
    dialog.get_by_role("searchbox").fill("Bus")
    assert choices.first.inner_text() == "bus bus"
    dialog.get_by_role("searchbox").fill("light rail")
    assert choices.all_inner_texts() == ["tram tram It absorbed “light rail”."]


def test_the_headline_follows_edits_undo_and_redo(open_report):
    page = open_report(FIVE)

    def headline():
        return " ".join(page.locator("header > :is(h1, p)").all_inner_texts()).split()[:8:6]

    click(page, "a1", "Rescue")
    assert headline() == ["4", "4"]
    button(page, "Undo").click()
    assert (headline(), message(page)) == (["3", "5"], "Undid: Rescued “a1”.")
    page.keyboard.press("Control+Shift+Z")
    assert (headline(), message(page)) == (["4", "4"], "Redid: Rescued “a1”.")
