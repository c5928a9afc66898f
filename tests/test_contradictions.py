import json
from itertools import combinations

import pytest

from tests.support.data import DISTINCT
from tests.support.scripted import Scripted, says, shown
from tests.support.server import answer
from twopass import afind_contradictions, deduplicate, find_contradictions
from twopass.chat import ChatError

ITEMS = [
    "Sessions expire after an hour of silence.",
    "Bees prefer blue flowers.",
    "A session stays open for good, however long the silence.",
    "Uploads are scanned for viruses.",
    "Every upload goes through a virus scanner.",
]


def finds(*starts):
    def reply(prompt):
        rivals = [n for n, text in shown(prompt).items() if text.startswith(starts)]
        rows = [{"item": n, "contradicts": rivals if n in rivals else [], "why": "At odds."} for n in shown(prompt)]
        return json.dumps({"rows": rows})

    return reply


def pairs(found):
    return [pair.ids for pair in found.pairs]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("The cache is thread-safe.", "The cache is not thread-safe.", [("0", "2")]),
        ("A worker retries a job 3 times.", "A worker retries a job 5 times.", [("0", "2")]),
        ("The cache is thread-safe.", "the cache is thread safe", []),
        ("The server writes logs to Kafka.", "The server writes metrics to Kafka.", []),
    ],
)
def test_the_local_judge_sees_a_turned_meaning_in_the_same_words(one, other, expected):
    found = find_contradictions([one, DISTINCT[0], other])
    assert (pairs(found), found.skipped, found.status) == (expected, ["1"], "ok")


def test_related_items_go_to_the_model_together_and_lone_ones_do_not(endpoint):
    endpoint.default = lambda request: answer(request, finds("Sessions", "A session"))
    found = find_contradictions(ITEMS, "A web service.", model="fake", base_url=endpoint.url)

    (request,) = endpoint.requests
    assert list(shown(request.prompt).values()) == [ITEMS[0], *ITEMS[2:]]
    assert (pairs(found), found.skipped, found.status) == ([("0", "2")], ["1"], "ok")
    assert (found.pairs[0].justification, found.calls[0].node) == ("At odds.", "contradictions")


@pytest.mark.parametrize("items", [[], DISTINCT[:1], DISTINCT[:4]])
async def test_no_call_when_nothing_is_related(items):
    model = Scripted()
    found = await afind_contradictions(items, model=model)
    assert (model.prompts, len(found.skipped), found.status) == ([], len(items), "ok")


def test_the_corrections_stop_a_merge():
    corrections = find_contradictions(ITEMS, model=Scripted(finds("Sessions", "A session"))).corrections()
    model = Scripted(then=says({"Sessions": ("duplicate", "A session"), "Every": ("duplicate", "Uploads")}))
    assert deduplicate(ITEMS, model=model, corrections=corrections, prioritize=False).redirects() == {"4": "3"}


@pytest.mark.parametrize("first", ["No.", '{"item":1,"contradicts":[]}', '{"item":1,"contradicts":[99]}'])
def test_what_a_reply_leaves_out_is_asked_again(first):
    found = find_contradictions(ITEMS, model=Scripted(first, finds("Sessions", "A session")))
    assert (pairs(found), found.status, len(found.calls)) == ([("0", "2")], "ok", 2)


@pytest.mark.parametrize(
    ("reply", "calls"), [("No.", 4), (ChatError("fatal", "no key"), 1), (ChatError("too_long", "no"), 3)]
)
def test_failure_shows(reply, calls):
    found = find_contradictions(ITEMS, model=Scripted(then=reply))
    assert (found.status, found.unchecked) == ("failed", ["0", "2", "3", "4"])
    assert found.problem
    assert len(found.calls) <= calls + 1


def test_an_item_that_is_never_answered_for_degrades_the_search():
    found = find_contradictions(ITEMS[:3], model=Scripted(then='{"item":1,"contradicts":[]}'))
    assert (found.status, found.unchecked) == ("degraded", ["2"])


def test_a_prompt_that_overflows_is_halved():
    def reply(prompt):
        if len(shown(prompt)) > 2:
            raise ChatError("too_long", "too long")
        return finds("Sessions", "A session")(prompt)

    found = find_contradictions(ITEMS, model=Scripted(then=reply), cross_rounds=0)
    assert (pairs(found), found.status) == ([("0", "2")], "ok")


def test_related_items_that_do_not_fit_one_batch_meet_in_later_rounds():
    items = [*(f"The timeout is {n} seconds." for n in range(1, 6)), *DISTINCT]
    found = find_contradictions(items, model=Scripted(then=finds("The timeout")), batch_size=4)
    assert pairs(found) == list(combinations("01234", 2))
