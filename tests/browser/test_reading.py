"""What the page shows."""

import pytest

from tests.browser.using import click, downloaded, focused, item, merge, message, titles
from tests.fixtures import FORMAT_1, HOSTILE
from tests.support.promises import fates
from tests.support.results import in_pairs, result_of
from twopass import deduplicate, load_result

pytestmark = pytest.mark.service

RESULT = load_result(FORMAT_1)
"""Of a model's run."""


def test_the_weakest_merge_is_first_and_side_by_side(open_report):
    page = open_report(RESULT)
    assert page.locator("h3").all_inner_texts()[:2] == ["Longer hours", "Late opening"]
    kept, absorbed = item(page, "Longer hours").bounding_box(), item(page, "Late opening").bounding_box()
    assert kept["y"] == absorbed["y"] and kept["x"] + kept["width"] <= absorbed["x"]
    assert downloaded(page, RESULT) == RESULT


def test_search_and_views(open_report):
    page = open_report(RESULT)
    page.get_by_role("button", name="Removed 1").click()
    assert page.locator("h3").all_inner_texts() == ["Lunch"]
    page.get_by_role("button", name="All ").click()
    page.get_by_role("searchbox").fill("SATURDAYS líbrary")
    assert page.locator("h3").all_inner_texts() == ["Sunday opening", "Weekend hours"]


def test_every_edit_reaches_the_downloaded_plan(open_report):
    page = open_report(RESULT)
    item(page, "Sunday opening").get_by_label("Priority").select_option("secondary")
    click(page, "Weekend hours", "Keep instead")
    click(page, "No late fees", "Rescue")
    click(page, "Forgive fines", "Move to…")
    page.get_by_role("dialog").get_by_role("button").first.click()
    click(page, "Longer hours", "Merge into…")
    page.get_by_role("dialog").get_by_role("button", name="Story time").click()
    click(page, "Lunch", "Rescue")
    click(page, "Tool lending", "Keep")
    click(page, "Book van", "Remove")
    click(page, "Rhyme time", "Rescue")
    page.get_by_role("button", name="Undo").click()

    result = downloaded(page, RESULT)
    assert dict(fates(result).items() - fates(RESULT).items()) == {
        **{"sunday": "weekend", "weekend": "keep", "amnesty": "keep", "pardon": "amnesty"},
        **{"hours": "stories", "late": "stories", "lunch": "keep", "tools": "keep", "van": "remove"},
    }
    assert (result.status, result.corrections.priorities) == ("ok", {"weekend": "secondary"})


def test_the_keyboard_is_enough_and_keeps_its_place(open_report):
    page = open_report(RESULT)
    page.keyboard.type("/saturdays")
    for _ in range(30):
        if page.locator(":focus").inner_text() != "Rescue":
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(":focus").get_attribute("aria-label") == "Weekend hours"
    assert fates(downloaded(page, RESULT))["weekend"] == "keep"


@pytest.mark.parametrize(
    "result", [RESULT, in_pairs(["x" * 500, "y" * 500]), in_pairs([])], ids=["usual", "long", "empty"]
)
def test_a_phone_needs_no_sideways_scrolling(open_report, result):
    assert open_report(result, width=340).evaluate("document.documentElement.scrollWidth") <= 340


def test_hostile_text_stays_text_in_the_page_and_its_plan(open_report):
    result = in_pairs(HOSTILE)
    page = open_report(result)
    assert sorted(page.locator(".item .text").all_text_contents()) == sorted(HOSTILE)
    assert (page.title(), page.locator("img").count()) == ("twopass: 4 of 7 items survive", 0)
    page.get_by_role("button", name="Keep instead").nth(1).click()
    assert fates(downloaded(page, result))[HOSTILE[2]] == HOSTILE[3]


def test_ten_thousand_items_are_drawn_a_few_at_a_time_and_all_can_be_found(open_report):
    result = in_pairs([f"item-{number:05}" for number in range(10_000)])
    page = open_report(result)
    page.locator("#more").click()
    assert page.locator("article").count() == 50
    page.get_by_role("searchbox").fill("09999")
    click(page, "item-09999", "Rescue")
    assert len(downloaded(page, result).survivors) == 5001


def test_groups_are_sorted_by_doubt_rank_or_support(open_report):
    result = result_of(["a"], ["b", "b1"], ["c", "c1", "c2"])
    ranks = {"a": 1, "c": 2, "b": 3}
    result.decisions = [d.model_copy(update={"rank": ranks.get(d.id)}) for d in result.decisions]
    page = open_report(result)
    assert "rank 2 support 3" in " ".join(item(page, "c").locator(".tag").all_inner_texts())
    for order, expected in (("rank", "acb"), ("support", "cba"), ("doubt", "bca")):
        page.get_by_label("Sort").select_option(order)
        assert titles(page) == list(expected)


def test_a_long_text_says_that_it_is_cut_and_opens(open_report):
    page = open_report(result_of(["a"], texts={"a": "word " * 400 + "finale"}))
    text = page.locator(".item .text")
    assert text.inner_text().endswith("…")
    page.get_by_role("searchbox").fill("finale")
    assert text.inner_text().endswith("finale")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Show the rest").click()
    assert text.inner_text().endswith("finale")
    assert text.evaluate("text => text.scrollHeight <= text.clientHeight")


def test_print_has_every_group_member_and_word(open_report):
    groups = [[f"big{n}" for n in range(40)], *([f"lone{n}"] for n in range(40))]
    page = open_report(result_of(*groups, texts={"big39": "word " * 400 + "finale"}))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (page.locator(".item").count(), "finale" in page.locator("#cards").inner_text()) == (80, True)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("article").count() == 25


def test_search_hits_and_differences_are_marked(open_report):
    texts = {
        "a": "Ann pays Bob 3% at the café",
        "b": "Ann pays Bob 8% at the café today",
        "c": "x pays y",
        "d": "y pays x",
    }
    page = open_report(result_of(["a", "b"], ["c", "d"], texts=texts))
    assert page.locator(".card").first.locator(".differs").all_text_contents() == ["3", "8", "today"]
    assert page.locator(".card").last.locator(".differs").count() >= 2
    page.get_by_role("searchbox").fill("CAFE")
    assert page.locator("mark").all_text_contents() == ["café", "café"]


@pytest.mark.parametrize(
    ("text", "typed"),
    [("Post\u2011Production", "Post-Production"), ("Post\u00adhaus", "posthaus"), ("Ann’s Straße", "ann's strasse")],
)
def test_search_finds_a_text_as_a_keyboard_types_it(open_report, text, typed):
    page = open_report(result_of(["a"], ["b"], texts={"a": text}))
    page.get_by_role("searchbox").fill(typed)
    assert " ".join(page.locator("mark").all_text_contents()) == text


def test_a_card_says_of_its_group_only_what_holds_now(open_report):
    result = deduplicate(["Plant trees", "Plant trees", "Plant trees", "Reopen the library"])
    page = open_report(result)

    def said():
        return [card.locator("> .item .why").all_inner_texts() for card in page.locator(".card").all()]

    assert said()[0] == ["Stands for a group of 3.", result.decisions[0].priority_justification]
    assert said()[1][0] == "No other wording is like it."
    page.get_by_role("button", name="Rescue").first.click()
    assert said()[0] == ["Stands for a group of 2."]
    result.decisions[0].justification = "Stands for a group of 2."
    page = open_report(result.model_copy(update={"context": "As an earlier release stored it."}), new_only=True)
    assert [why for why in said()[0] if "group" in why] == ["Stands for a group of 3."]


def test_a_finished_review_says_so(open_report):
    result = result_of(["a", "a1"])
    for decision in result.decisions:
        decision.approved = True
    assert open_report(result, new_only=True).inner_text("#status").startswith("Every item has been reviewed.")


def test_a_phones_first_screen_has_work_and_the_words_are_explained(open_report):
    page = open_report(RESULT, width=360)
    assert page.locator("#pair").bounding_box()["y"] < 450
    assert "band" not in page.locator("header").inner_text()
    page.get_by_text("How this run went").click()
    explained = page.locator("header").inner_text()
    assert "The band is the share that usually survives" in explained
    assert page.locator("dt").all_inner_texts() == list(dict.fromkeys(RESULT.route))


def test_tabbing_through_the_toolbar_does_not_scroll(open_report):
    page = open_report(in_pairs([f"item-{n}" for n in range(50)]))
    page.evaluate("scrollTo(0, 1500)")
    page.keyboard.press("/")
    for _ in range(3):
        page.keyboard.press("Tab")
    assert (focused(page), page.evaluate("scrollY")) == ("download", 1500)


def test_new_only_hides_what_was_reviewed_but_can_merge_into_it(open_report):
    result = result_of(["old", "old1"], ["known", "seen", "fresh"], ["new"])
    for decision in result.decisions:
        decision.approved = decision.id not in ("fresh", "new")
    page = open_report(result, new_only=True, source="my pool.db")
    assert [each.get_attribute("aria-label") for each in page.locator(".item").all()] == ["known", "fresh", "new"]
    assert [page.inner_text(f"#{count}") for count in ("survivors", "absorbed")] == ["3", "3"]
    assert "support 3" in page.locator(".card").first.inner_text()
    merge(page, "new", "old")
    assert page.get_by_text("Not shown: 1 reviewed item.").count() == 2
    expected = {"old": "keep", "old1": "old", "known": "keep", "seen": "known", "fresh": "known", "new": "old"}
    assert fates(downloaded(page, result)) == expected
    assert "twopass apply 'my pool.db' plan-" in message(page)
    assert open_report(result).inner_text("#edited") == "", "the whole page numbers its items in another way"
