"""The page in a real Chromium."""

import shutil
from pathlib import Path

import pytest

from tests.fixtures import FORMAT_1, HOSTILE
from tests.support.promises import fates
from tests.support.services import required
from twopass import Decision, Result, load_result
from twopass.models.result import Fields
from twopass.report import report_of
from twopass.review import apply_plan

pytestmark = pytest.mark.service

RESULT = load_result(FORMAT_1)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = required(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, tmp_path):
    """Any script error, blocked resource or request for another file fails the test."""
    context, path, faults = browser.new_context(offline=True), tmp_path / "page.html", []

    def open_report(result, width=1200):
        path.write_text(report_of(result), encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert faults == []


def in_pairs(texts):
    """A result in which each text is an ID too, and every second one is absorbed into the one before it."""
    decisions = [
        Decision(id=text, decision="absorb", absorbed_into=texts[n - 1], reason="subset", justification=text)
        if n % 2
        else Decision(id=text, decision="keep", justification=text)
        for n, text in enumerate(texts)
    ]
    items, fields = [{"id": text, "text": text} for text in texts], Fields(id="id", text=["text"])
    return Result(
        status="ok",
        decisions=decisions,
        items=items,
        survivors=items[::2],
        calibration=RESULT.calibration,
        fields=fields,
    )


def item(page, title):
    return page.get_by_role("group", name=title, exact=True)


def click(page, title, button):
    item(page, title).get_by_role("button", name=button, exact=True).click()


def downloaded(page, result):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download plan").click()
    return apply_plan(result, Path(download.value.path()).read_text(encoding="utf-8"))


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
    page.get_by_role("button", name="All").click()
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
    for _ in range(20):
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
    assert page.locator(".item .text").all_text_contents() == HOSTILE
    assert (page.title(), page.locator("img").count()) == ("twopass: 4 of 7 items survive", 0)
    page.get_by_role("button", name="Keep instead").nth(1).click()
    assert fates(downloaded(page, result))[HOSTILE[2]] == HOSTILE[3]


def test_ten_thousand_items_are_drawn_a_few_at_a_time_and_all_can_be_found(open_report):
    result = in_pairs([f"item-{number:05}" for number in range(10_000)])
    page = open_report(result)
    page.get_by_role("button", name="Show more").click()
    assert page.locator("article").count() == 50
    page.get_by_role("searchbox").fill("09999")
    click(page, "item-09999", "Rescue")
    assert len(downloaded(page, result).survivors) == 5001
