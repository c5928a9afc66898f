"""One pair at a time, settled with one key."""

import pytest

from tests.browser.using import double_click, downloaded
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
