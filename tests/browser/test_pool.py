"""A pool's review, from the page through the command that it shows."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.browser.using import button, download, item
from tests.support.promises import fates
from tests.support.results import by_person
from tests.support.scripted import Scripted, says
from twopass import Pool
from twopass.review.queue import queue_of

pytestmark = pytest.mark.service

IDEAS = {
    "u1": "Night bus from the station",
    "u2": "Late buses from the station",
    "u3": "Owl service from the station",
    "u4": "Rebuild the harbour wall",
    "u5": "Mend the harbour wall",
    "u6": "Reopen the library",
}
MERGES = {"Late": ("duplicate", "Night"), "Owl": ("duplicate", "Night"), "Mend": ("duplicate", "Rebuild")}


def add(ideas):
    judge = Scripted(then=says(MERGES))
    with Pool("p.db", model=judge, similarity_checks=False, prioritize=False) as pool:
        pool.add([{"id": name, "text": text} for name, text in ideas.items()])


def held():
    with Pool("p.db") as pool:
        return pool.result()


def saved(page):
    """Download the plan into the pool's folder, and return the arguments of the command that the page shows."""
    path = download(page)
    _, *arguments = shlex.split(page.inner_text("#message code"))
    if page.context.browser.browser_type.name == "firefox":  # Chromium, under remote control, makes names up
        assert path.name == arguments[-1]
    assert not Path(arguments[-1]).exists()
    shutil.move(path, arguments[-1])
    return arguments


@pytest.fixture
def page(open_report, tmp_path, monkeypatch):
    """The page of what is new in a pool that a model judged."""
    monkeypatch.chdir(tmp_path)
    add(IDEAS)
    return open_report(held(), source="p.db", new_only=True)


def second(page):
    return page.locator(".side code").last.inner_text()


def test_a_models_merges_are_shown_with_its_reasons(page):
    reasons = {decision.id: decision.justification for decision in held().decisions}
    assert page.inner_text("#queue-count") == "3 of 3 left"
    assert page.inner_text("#queue-why") == f"Merged. {reasons[second(page)]}"
    assert item(page, IDEAS["u1"]).locator(".why").all_inner_texts() == ["Stands for a group of 3."]
    page.get_by_text("How this run went").click()
    assert "The judge was scripted" in page.inner_text("header")


def test_one_page_is_applied_twice_though_the_pool_grows_between(page, cli):
    rescued = second(page)
    page.keyboard.press("n")
    assert cli(*saved(page))[::2] == (0, "")
    add({"u7": "Plant trees"})
    page.reload()
    confirmed = second(page)
    page.keyboard.press("y")
    assert cli(*saved(page))[::2] == (0, "")
    result = held()
    assert (by_person(result), fates(result)[rescued], len(queue_of(result))) == ({rescued, confirmed}, "keep", 1)
    assert not any(decision.approved for decision in result.decisions)


def test_of_two_downloads_in_one_folder_only_the_later_applies(page, cli):
    before, changed = fates(held()), second(page)
    page.keyboard.press("k")
    older = saved(page)
    page.keyboard.press("Control+Z")
    page.keyboard.press("n")
    newer = saved(page)
    code, _, err = cli(*older)
    assert (code, f"{newer[-1]} is a later download" in err, fates(held())) == (2, True, before)
    assert cli(*newer)[::2] == (0, "")
    Path(newer[-1]).unlink()
    assert "left out" in cli(*older)[2]
    assert fates(held()) == before | {changed: "keep"}


def test_a_refusal_that_was_applied_can_be_taken_back(page, cli):
    before = fates(held())
    page.keyboard.press("n")
    cli(*saved(page))
    page.keyboard.press("Control+Z")
    page.keyboard.press("y")
    assert cli(*saved(page))[::2] == (0, "")
    assert (fates(held()), held().corrections.keep_apart) == (before, [])


def test_approving_the_rest_leaves_the_unanswered_pairs_open(page, cli):
    page.keyboard.press("s")
    button(page, "Approve the rest: 1 new item in no open pair").click()
    assert cli(*saved(page))[::2] == (0, "")
    assert ([d.id for d in held().decisions if d.is_reviewed], len(queue_of(held()))) == (["u6"], 3)
