"""What a pool remembers, and what it leaves settled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.noisy_ranker import NoisyRanker
from tests.support.data import DISTINCT
from tests.support.lists import homes, invented
from tests.support.pools import reviewed, rows, sound
from tests.support.promises import fates, kinds
from tests.support.scripted import Scripted, says, shown
from twopass import InputError, Pool, deduplicate
from twopass.chat import ChatError
from twopass.evaluation.simulated import SimulatedChat
from twopass.review import plan_of

WALL, MIDWIVES, REGISTRY, BLOWERS = DISTINCT[:4]
UNCHECKED = {"similarity_checks": False, "band": "off"}
DEAD = ChatError("fatal", "no key")


@pytest.mark.parametrize("with_model", [False, True])
def test_batches_find_their_groups_in_a_pool_too_large_to_show(with_model):
    case = invented(200, size=2)
    items = case.inputs["items"]
    with Pool(model=SimulatedChat(case) if with_model else None) as pool:
        first, second = sound(pool.add(items[:190])), sound(pool.add(items[190:230]))
        assert (len(first.survivors), second.survivors) == (190, items[190:200])
        assert second.survivors[0] is items[190]
        assert (homes(sound(pool.result())), len(pool)) == (list(range(200)), 200)


def test_a_known_wording_costs_no_call_and_counts():
    chat = Scripted(says({"Train": ("duplicate", "Repair")}))
    with Pool(model=chat, **UNCHECKED) as pool:
        pool.add([WALL, MIDWIVES, REGISTRY])
        added = sound(pool.add([f"  {MIDWIVES}"]))
        assert (fates(added), added.calls, added.accepted) == ({"3": "0"}, [], {"0": WALL})
        assert pool.result().decisions[0].support == 3


def test_a_new_item_is_compared_with_every_wording(effort):
    with Pool() as pool:
        pool.add(rows(a=WALL, b="Run a night bus to the hospital", c=REGISTRY))
        reviewed(pool, merge=[("b", "a")])
        assert fates(sound(pool.add(rows(d="Run a night bus to the hospital, please")))) == {"d": "a"}


def test_a_persons_rulings_outlast_the_next_sheet(tmp_path):
    sheet = rows(a=WALL, b=MIDWIVES, c=REGISTRY)
    with Pool(tmp_path / "p.db") as pool:
        pool.add(sheet)
        reviewed(pool, merge=[("b", "a")], remove=["c"])
    with Pool(tmp_path / "p.db") as pool:
        added = sound(pool.add([*sheet, *rows(d=REGISTRY, e=BLOWERS)]))
        assert fates(added) == {"a": "accepted:a", "b": "accepted:a", "c": "remove", "d": "remove", "e": "keep"}
        whole = sound(pool.result())
        assert (fates(whole)["b"], whole.decisions[1].source, whole.corrections.must_merge) == (
            "a",
            "person",
            [("b", "a")],
        )


def test_a_known_id_counts_once_with_its_latest_votes():
    with Pool(weight_field="votes") as pool:
        pool.add(
            [{"id": 1, "text": WALL, "votes": 2, "by": "Ann"}, {"id": 2, "text": MIDWIVES, "votes": 5, "by": "Bo"}]
        )
        added = pool.add([{"ID": 1, "Text": WALL, "votes": "1,200", "note": "again"}])
        assert (added.survivors, kinds(added)) == ([], {"known_ids", "unread_fields"})
        assert pool.result().top(1) == [{"id": 1, "text": WALL, "votes": "1,200", "by": "Ann", "note": "again"}]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"a": f"{WALL}!"}, {"a": "keep", "b": "a", "c": "keep"}),
        ({"b": f"{MIDWIVES}!"}, {"a": "keep", "b": "a", "c": "keep"}),
        ({"b": BLOWERS}, {"a": "keep", "b": "keep", "c": "keep"}),
        ({"a": BLOWERS}, {"a": "keep", "b": "keep", "c": "keep"}),
        ({"a": REGISTRY}, {"a": "c", "b": "keep", "c": "keep"}),
        ({"a": REGISTRY, "c": WALL}, {"a": "keep", "b": "c", "c": "keep"}),
        ({"c": BLOWERS, "d": REGISTRY}, {"a": "keep", "b": "a", "c": "keep", "d": "keep"}),
    ],
)
def test_a_changed_text_of_a_synced_sheet_is_judged_again(change, expected):
    with Pool() as pool:
        pool.add(rows(a=WALL, b=MIDWIVES, c=REGISTRY))
        reviewed(pool, merge=[("b", "a")])
        added = sound(pool.add(rows(**{"a": WALL, "b": MIDWIVES, "c": REGISTRY} | change), sync=True, force=True))
        whole = sound(pool.result())
    assert {finding.ids[0] for finding in added.findings if finding.kind == "changed"} == change.keys() - {"d"}
    assert fates(whole) == expected
    assert all(row in whole.items for row in rows(**change))


@settings(max_examples=12)
@given(st.lists(st.dictionaries(st.sampled_from("abcde"), st.sampled_from([*DISTINCT[:3], f"{WALL}!"])), max_size=5))
def test_whatever_is_synced_each_id_ends_with_its_latest_text_in_its_group(batches):
    latest = {}
    with Pool() as pool:
        for batch in batches:
            latest |= batch
            sound(pool.add(rows(**latest), sync=True, force=True))
        whole = sound(pool.result())
    assert whole.items == rows(**latest)
    assert all(latest[d.id].strip("!") == latest[d.home].strip("!") for d in whole.decisions)
    assert len(whole.survivors) == len({text.strip("!") for text in latest.values()})


def test_a_broader_item_stays_beside_the_survivor_as_a_suggestion(standard):
    with Pool() as pool:
        pool.add(["Plant oak trees along the high street", WALL, MIDWIVES])
        added = sound(pool.add(["Plant trees along the street"]))
        assert (fates(added), [each.ids for each in added.suggestions]) == ({"3": "keep"}, [("0", "3")])
        assert [each.ids for each in pool.result().suggestions] == [("0", "3")]


def test_a_model_cannot_replace_a_survivor():
    with Pool(model=Scripted(says({}), says({"Repair": ("subset", "Ban")}), then=says({})), prioritize=False) as pool:
        pool.add([WALL, MIDWIVES])
        added = sound(pool.add([BLOWERS]))
        assert (len(pool), [each.ids for each in added.suggestions]) == (3, [("0", "2")])


def test_an_item_that_bridges_two_groups_joins_one_and_suggests_the_other():
    wordings = [item["text"] for item in invented(6, size=3).inputs["items"]]
    with Pool() as pool:
        pool.add(wordings[:7], corrections={"keep_apart": [("0", "6")]})
        assert pool.add([wordings[12]]).suggestions == []  # a person has answered it
    with Pool() as pool:
        pool.add(wordings[:7], pinned=["0", "6"])
        added = sound(pool.add([wordings[12]]))
        assert (added.survivors, [each.ids for each in added.suggestions], len(pool)) == ([], [("0", "6")], 7)


@pytest.mark.parametrize(
    "again", [Pool.retry, lambda pool: pool.add([MIDWIVES, WALL + "!", MIDWIVES])], ids=["retry", "resend"]
)
def test_a_failed_add_says_so_and_can_be_retried(tmp_path, again):
    with Pool(tmp_path / "p.db") as pool:
        pool.add([WALL, REGISTRY])
    with Pool(tmp_path / "p.db", model=Scripted(then=DEAD)) as pool:
        assert (sound(pool.add([MIDWIVES, WALL + "!", MIDWIVES])).status, pool.result().status) == (
            "failed",
            "degraded",
        )
    with Pool(tmp_path / "p.db") as pool:
        assert sound(again(pool)).survivors == [MIDWIVES]
        whole = sound(pool.result())
    assert (whole.status, fates(whole)) == ("ok", {"0": "keep", "1": "keep", "2": "keep", "3": "0", "4": "2"})


@pytest.mark.parametrize("again", [Pool.retry, lambda pool: pool.add([WALL, MIDWIVES])], ids=["retry", "resend"])
def test_a_failed_pass_2_can_be_retried(again):
    with Pool(model=Scripted(says({}), DEAD), **UNCHECKED) as pool:
        assert pool.add([WALL, MIDWIVES]).status == "degraded"
        assert [call.node for call in again(pool).calls] == ["prioritize"]
        assert (pool.result().status, len(pool.result().items)) == ("ok", 2)


def test_a_change_that_no_judge_answers_splits_no_group(tmp_path):
    with Pool(tmp_path / "p.db") as pool:
        pool.add(rows(a=WALL, b=f"{WALL}!"))
    with Pool(tmp_path / "p.db", model=Scripted(then=DEAD)) as pool:
        assert fates(sound(pool.add(rows(a=BLOWERS, b=f"{WALL}!"), sync=True))) == {
            "a": "unresolved",
            "b": "accepted:a",
        }
        assert (fates(pool.result()), pool.survivors) == ({"a": "keep", "b": "a"}, rows(a=WALL))
        assert pool.result().status == "degraded"
    with Pool(tmp_path / "p.db") as pool:
        assert (sound(pool.retry()).survivors, pool.result().status, len(pool)) == (rows(a=BLOWERS), "ok", 2)


def test_a_removed_copy_does_not_take_later_votes_from_the_survivor():
    with Pool() as pool:
        pool.add(rows(a=WALL, b=WALL))
        pool.apply(plan_of(pool.result()).replace("KEEP     a", "# a").replace("RETRACT  b", "KEEP b") + "RETRACT a")
        assert fates(pool.add(rows(c=WALL, d=f"{WALL}!"))) == {"c": "b", "d": "b"}


@pytest.mark.parametrize("rulings", [{"pinned": ["a"]}, {"corrections": {"must_merge": [("a", "b")]}}])
def test_an_add_refuses_a_ruling_that_it_would_not_carry_out(rulings):
    with Pool() as pool:
        pool.add(rows(a=WALL, b=MIDWIVES))
        with pytest.raises(InputError, match="'a', which is no new item"):
            pool.add(rows(a=WALL, c=REGISTRY), **rulings)


def test_the_compared_fields_are_fixed(tmp_path):
    with Pool(tmp_path / "p.db", "A town", preset="claims") as pool:
        pool.add([{"title": WALL}, {"title": MIDWIVES}])
    with Pool(tmp_path / "p.db") as pool:
        added = pool.add([{"title": WALL, "body": REGISTRY}])
        assert (added.survivors, added.context, added.preset) == ([], "A town", "claims")
        with pytest.raises(InputError, match="has no text in 'title'"):
            pool.add([{"name": BLOWERS}])
    with Pool(tmp_path / "p.db", text_fields=["body"]) as pool, pytest.raises(InputError, match="was fixed when"):
        pool.add([{"title": WALL, "body": REGISTRY}])


def test_novelty_is_the_share_of_items_that_stand_alone():
    with Pool() as pool:
        assert (pool.novelty, pool.add([]).decisions, len(pool)) == (1, [], 0)
        pool.add([WALL, WALL, MIDWIVES, REGISTRY])
        assert pool.novelty == 0.5


def test_the_heuristic_follows_the_support():
    with Pool() as pool:
        pool.add(DISTINCT[:1])
        pool.add(DISTINCT[1:] * 2)
        last = pool.result().top()[-1]
        assert last == DISTINCT[0]
        pool.add([last, last])
        assert pool.result().top(1) == [last]


def test_an_order_is_kept_until_the_survivors_change(tmp_path):
    class Judge(NoisyRanker):
        async def complete(self, request):
            is_order = '"order":' in request.messages[1].content
            return await (super() if is_order else Scripted()).complete(request)

    judge = Judge({text: n for n, text in enumerate(DISTINCT)}, noise=0, head_start=0)
    with Pool(tmp_path / "p.db", model=judge, rank_by="quality") as pool:
        pool.add(DISTINCT[:8])
        first, second = sound(pool.result()), pool.result()
        assert (first.top(), len(first.calls), second.top(), second.calls) == (DISTINCT[7::-1], 2, first.top(), [])
    with Pool(tmp_path / "p.db") as pool:
        assert pool.result().top() == first.top()
        pool.add(DISTINCT[8:])
        assert (pool.result().ranked_by, kinds(pool.result())) == (None, {"missing_place"})
    with Pool(tmp_path / "p.db", model=judge, rank_by="quality") as pool:
        assert pool.result().top() == DISTINCT[::-1]


def test_earlier_results_give_their_wordings_without_a_pool():
    first = deduplicate([WALL, MIDWIVES], model=Scripted(says({"Train": ("duplicate", "Repair")})), **UNCHECKED)
    second = deduplicate([REGISTRY, f"{WALL}!"], against=first)
    chat = Scripted()
    third = sound(deduplicate([MIDWIVES, REGISTRY, f"{WALL}!", BLOWERS], against=[first, second], model=chat))
    assert third.redirects() == {"0": "accepted:0", "1": "accepted:1", "2": "accepted:0"}
    assert next(iter(shown(chat.prompts[0]).values())) == BLOWERS
    assert sound(deduplicate([WALL], against=second)).survivors == []


def test_a_row_may_be_in_two_earlier_results_with_other_votes():
    weeks = [deduplicate([{"id": "a", "text": WALL, "votes": votes}]) for votes in (1, 2)]
    assert deduplicate(rows(b=WALL), against=weeks).redirects() == {"b": "a"}
