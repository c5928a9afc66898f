"""One pair at a time, settled with one key."""

import pytest

from tests.browser.using import double_click, downloaded, focused, message
from tests.fixtures import FORMAT_1
from tests.support.results import by_person, in_pairs, result_of
from tests.support.scripted import Scripted
from twopass import deduplicate, load_result

pytestmark = pytest.mark.service

RESULT = load_result(FORMAT_1)
"""Of a model's run."""
DOUBTFUL = result_of(["a", "a1", "a2"], ["b"], ["c"], ["d"], ["e"], alike=[("b", "c"), ("d", "e")])


def pair(page):
    return page.locator("#pair .text").all_inner_texts()


def test_each_key_settles_a_pair_that_is_shown_side_by_side(open_report):
    page, seen = open_report(DOUBTFUL), []
    left, right = (side.bounding_box() for side in page.locator(".side").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    for key in "nykn":
        seen.append(pair(page))
        page.keyboard.press(key)
    assert (seen, pair(page)) == ([["a", "a1"], ["a", "a2"], ["b", "c"], ["d", "e"]], [])
    result = downloaded(page, DOUBTFUL)
    assert (result.corrections.must_merge, result.suggestions) == ([("a2", "a"), ("b", "c")], [])
    assert result.corrections.keep_apart == [("a1", "a"), ("e", "d")]


def test_a_skipped_pair_comes_back_last_and_undo_brings_one_back(open_report):
    page = open_report(DOUBTFUL)
    page.get_by_label("Pairs to check").select_option("suggestion")
    page.keyboard.type("sy")
    assert pair(page) == ["b", "c"]
    page.keyboard.type("n")
    page.keyboard.press("Control+Z")
    assert (pair(page), page.locator("#queue-count").inner_text()) == (["b", "c"], "1 of 2 left")


def test_a_key_settles_nothing_that_is_out_of_sight_or_typed_into_the_search(open_report):
    result = in_pairs([f"item-{n}" for n in range(50)])
    page = open_report(result)
    page.evaluate("scrollTo(0, 2000)")
    page.keyboard.type("n/n")
    page.keyboard.press("Tab")
    page.keyboard.type("n")
    assert downloaded(page, result) == result


def test_a_double_click_settles_one_pair(open_report):
    page = open_report(DOUBTFUL)
    double_click(page.locator("#different"))
    assert by_person(downloaded(page, DOUBTFUL)) == {"a1"}
    assert page.locator("#queue-count").inner_text() == "3 of 4 left"


def test_a_suggestion_that_a_model_left_is_refused_once(open_report):
    items = ["Plant trees along the high street", "Plant oaks along the high street", "Reopen the library"]
    result = deduplicate(items, model=Scripted())
    page = open_report(result)
    assert sorted(pair(page)) == sorted(items[:2])
    page.keyboard.press("n")
    assert deduplicate(items, model=Scripted(), corrections=downloaded(page, result)).suggestions == []


def test_no_pair_is_shown_with_the_evidence_on_another(open_report):
    result = result_of(["a", "a1", "a2"], ["b"], alike=[("a", "b")])

    def reasons(page):
        found = []
        for _ in range(2):
            found.append((pair(page), "no score of their own" in page.inner_text("#queue-why")))
            assert not any(why in page.inner_text("#queue-why") for why in ("Reason", "Close"))
            page.keyboard.press("s")
        return found

    page = open_report(result)
    assert page.inner_text("#queue-why") == "Merged. Reason 1."
    page.keyboard.press("k")
    expected = [(["a1", "a2"], True), (["a1", "b"], True)]
    assert reasons(page) == expected
    assert reasons(open_report(downloaded(page, result))) == expected


LONG = result_of(["a", "a1", "a2"], texts={item: f"{item} " + "word " * 400 for item in ("a", "a1", "a2")})


def test_on_a_phone_the_pair_is_stacked_and_the_buttons_stay_beside_the_reason(open_report):
    page = open_report(LONG, width=390)
    first, second = (side.bounding_box() for side in page.locator(".side").all())
    assert first["width"] == second["width"] > 300 and first["y"] + first["height"] <= second["y"]
    page.keyboard.press("y")
    assert "in sight" in message(page) and page.inner_text("#queue-count") == "2 of 2 left"
    page.evaluate("y => scrollTo(0, y - 450)", second["y"])
    toolbar, buttons, why = (page.locator(name).bounding_box() for name in ("#toolbar", "#answers", "#queue-why"))
    assert toolbar["height"] <= buttons["y"] < why["y"] < 200
    page.keyboard.press("y")
    assert page.inner_text("#queue-count") == "1 of 2 left"
    assert page.locator("#pair").bounding_box()["y"] > page.locator("#queue-why").bounding_box()["y"]


def test_a_key_settles_nothing_when_only_the_last_line_of_the_pair_shows(open_report):
    page = open_report(LONG)
    box = page.locator("#pair").bounding_box()
    page.evaluate("y => scrollTo(0, y - 80)", box["y"] + box["height"])
    page.keyboard.press("y")
    assert page.inner_text("#queue-count") == "2 of 2 left"


def test_the_focus_stays_in_the_queue(open_report):
    page = open_report(LONG)
    page.locator("#pair").get_by_role("button", name="Show the rest").last.press("Enter")
    assert page.locator(".side:focus code").inner_text() == "a1"
    for _ in range(2):
        page.locator("#same").press("Enter")
    assert (focused(page), page.inner_text("#queue-why")[:23]) == ("queue", "Every pair is answered.")
