"""A pool as a memory: asked, corrected and made to forget."""

import json
import sqlite3
from contextlib import closing
from functools import partial
from uuid import UUID

import pytest

from tests.support.data import DISTINCT
from tests.support.lists import invented
from tests.support.pools import noted, reviewed, rows, sound
from tests.support.promises import fates
from tests.support.scripted import Scripted, agreeable, says, shown
from twopass import InputError, Match, Pool
from twopass.chat import ChatError

WALL, MIDWIVES, REGISTRY, BLOWERS = DISTINCT[:4]
MUNICH, BERLIN, PEANUTS = "Lives in Munich", "Lives in Berlin", "Allergic to peanuts"
TEXTS = [item["text"] for item in invented(400, size=1).inputs["items"]]


def of(user, *facts):
    return [{"user": user, "fact": fact} for fact in facts]


def story(pool, item):
    return [version.item["fact"] for version in pool.history(item)]


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.glob("p.db*")).lower()


def test_check_says_what_an_add_would_and_stores_nothing(standard, tmp_path):
    with Pool(tmp_path / "p.db", within=["user"]) as pool:
        assert (pool.check(MUNICH), pool.search(MUNICH)) == (Match("new"), [])
        pool.add(of("ann", MUNICH, PEANUTS, "Likes jazz") + of("bo", BERLIN))
        before = all_bytes(tmp_path)
        asked = of("ann", MUNICH, "Has a peanut allergy", BERLIN, "Likes folk") + of("cy", MUNICH)
        matches = list(map(pool.check, asked))
        assert [(match.status, match.id) for match in matches] == [
            ("known", "0"),
            ("known", "1"),
            ("conflicts", "0"),
            ("new", None),
            ("new", None),
        ]
        assert (matches[1].item, matches[0].score, 0.3 < matches[1].score < 1) == (*of("ann", PEANUTS), 1, True)
        assert all_bytes(tmp_path) == before
        added = pool.add(asked)
        assert [decision.absorbed_into for decision in added.decisions] == ["0", "1", None, None, None]


def test_check_finds_an_item_that_covers_more_than_a_survivor_new(standard):
    with Pool() as pool:
        pool.add(["Plant oak trees along the high street", WALL, MIDWIVES])
        assert pool.check("Plant trees along the street").status == "new"


def test_asking_follows_what_another_connection_adds_edits_and_removes(tmp_path):
    with Pool(tmp_path / "p.db") as reader, Pool(tmp_path / "p.db") as writer:
        writer.add([{"id": n, "text": text} for n, text in enumerate(TEXTS)])
        assert [reader.check(f"{TEXTS[n]}!").id for n in range(0, 400, 57)] == list(map(str, range(0, 400, 57)))
        writer.add([{"id": n, "text": text} for n, text in enumerate([WALL, *TEXTS[1:], MIDWIVES])], sync=True)
        assert [reader.check(text).id for text in (WALL, MIDWIVES, TEXTS[0])] == ["0", "400", None]
        writer.remove(range(398))
        with closing(sqlite3.connect(tmp_path / "p.db")) as busy:
            busy.execute("BEGIN IMMEDIATE")
            assert {match.id for match in reader.search(WALL)} == {"398", "399", "400"}


def test_search_gives_each_group_once_and_no_removed_item():
    with Pool() as pool:
        pool.add([WALL] * 250 + [MIDWIVES, REGISTRY, BLOWERS])
        reviewed(pool, remove=["252"])
        matches = pool.search(WALL, k=4)
        first = Match("known", "0", WALL, 1, {str(copy): WALL for copy in range(1, 250)})
        assert (matches[0], {match.id for match in matches}) == (first, {"0", "250", "251"})
        assert [match.item for match in pool.search("midwives", k=1)] == [MIDWIVES]
        with pytest.raises(InputError, match="needs a text"):
            pool.search(" ")


@pytest.mark.parametrize("within", [["user"], []])
def test_search_keeps_to_one_users_facts(within):
    with Pool(within=within) as pool:
        pool.add(of("bo", *TEXTS[:250]) + of("ann", WALL))
        assert [match.item for match in pool.search(TEXTS[0], where={"user": "ann"})] == of("ann", WALL)


@pytest.mark.parametrize("within", [["user"], []])
def test_search_refuses_a_field_that_no_item_has(within):
    with Pool(within=within) as pool:
        assert pool.search(WALL, where={"usr": "ann"}) == []
        pool.add(of("ann", WALL))
        pool.add([{"user": "bo", "fact": MIDWIVES, "topic": "health"}])
        with pytest.raises(InputError, match="no item has the field 'usr'; the fields are 'user', 'fact', 'topic'"):
            pool.search(WALL, where={"usr": "ann"})
        assert [match.id for match in pool.search(WALL, where={"Topic": "health"})] == ["1"]
        assert pool.search(WALL, where={"user": "cy"}) == pool.search(WALL, where={"user": "ann", "topic": "x"}) == []
        pool.remove(["0", "1"])
        assert pool.search(WALL, where={"usr": "ann"}) == []


@pytest.mark.parametrize("item", [WALL, {"fact": WALL}, {"usr": "ann", "fact": WALL}])
def test_check_refuses_an_item_without_the_scope_field_unless_the_pool_holds_such_items(item):
    with Pool(within=["user"]) as pool:
        pool.add(of("ann", WALL))
        with pytest.raises(InputError, match="has no 'user'"):
            pool.check(item)
        assert pool.check(*of(None, WALL)) == Match("new")
        pool.add([item])
        assert pool.check(item).id == "1"


DOG, REX = "Has a dog", "Has a dog called Rex"


def test_a_match_gives_the_detail_that_its_survivor_absorbed(cli, tmp_path):
    with Pool(path := tmp_path / "p.db") as pool:
        pool.add([DOG, WALL, MIDWIVES])
        assert fates(pool.add([REX])) == {"3": "0"}
        for match in (*pool.search(DOG, k=1), *pool.search("Rex", k=1), pool.check(DOG), pool.check(REX)):
            assert (match.id, match.item, match.absorbed) == ("0", DOG, {"3": REX})
    assert cli("pool", "check", path, DOG)[1] == f"known      {DOG} [0]\n  absorbed {REX} [3]\n"
    assert cli("pool", "search", path, "Rex", "-k", 1)[1].endswith(f"  absorbed {REX} [3]\n")
    assert json.loads(cli("pool", "search", path, "Rex", "--json")[1])[0]["absorbed"] == {"3": REX}


def test_a_match_names_all_that_must_go_for_a_fact_to_be_forgotten():
    with Pool() as pool:
        pool.add([DOG] * 250 + [REX, WALL])  # so many copies that the detail is not among the nearest
        match = pool.check(DOG)
        assert (pool.remove([match.id, *match.absorbed]), pool.survivors) == (251, [WALL])


@pytest.mark.parametrize("value", [{"$ne": "ann"}, ["ann", "bo"]])
def test_a_filter_is_not_taken_for_its_value(value):
    with Pool(within=["user"]) as pool:
        pool.add(of("ann", WALL) + of("bo", MIDWIVES))
        for ask in (pool.remove, partial(pool.search, WALL)):
            with pytest.raises(InputError, match="where takes one"):
                ask(where={"user": value})
        assert len(pool) == 2


@pytest.mark.parametrize("users", [("aB3x", "Ab3X"), ("3.1", "3.10")])
def test_where_tells_apart_two_names_that_look_alike(users):
    with Pool(within=["user"]) as pool:
        pool.add(of(users[0], WALL) + of(users[1], MIDWIVES))
        assert [match.item for match in pool.search(WALL, where={"user": users[1]})] == of(users[1], MIDWIVES)
        assert (pool.remove(where={"user": users[1]}), pool.survivors) == (1, of(users[0], WALL))


def test_where_reads_a_value_as_add_does():
    with Pool(text_fields=["fact"]) as pool:
        pool.add([*of(user := UUID(int=7), WALL), {"fact": MIDWIVES}])
        assert [match.id for match in pool.search(MIDWIVES, where={"user": user})] == ["0"]


def test_an_item_with_none_of_the_compared_fields_is_refused():
    with Pool(within=["user"]) as pool:
        pool.add(of("ann", WALL))
        for ask in (pool.check, lambda item: pool.add([item])):
            with pytest.raises(InputError, match="no text in 'fact', which the pool compares"):
                ask({"user": "ann", "text": MIDWIVES})
        assert any("no 'user'" in finding.message for finding in pool.add([MIDWIVES]).findings)


def test_search_gives_each_user_their_own_wording_of_a_shared_group():
    with Pool(text_fields=["fact"]) as pool:
        pool.add(of("bo", DOG, WALL, MIDWIVES))
        assert fates(pool.add(of("ann", REX))) == {"3": "0"}
        for user, fact in (("bo", DOG), ("ann", REX)):
            (match,) = pool.search("dog", k=1, where={"user": user})
            assert ([match.item], match.absorbed) == (of(user, fact), {})


def test_remove_erases_what_a_model_said_of_the_items_group_and_spares_the_other_groups(tmp_path):
    def gossip(prompt):
        return json.dumps({"rows": [row | {"why": "Hearsay"} for row in json.loads(agreeable(prompt))["rows"]]})

    with Pool(tmp_path / "p.db", model=Scripted(then=gossip)) as pool:
        pool.add(rows(a=PEANUTS, b=PEANUTS, c=MIDWIVES, d=WALL))

        def with_hearsay():
            return {decision.id for decision in pool.result().decisions if "Hearsay" in decision.model_dump_json()}

        assert with_hearsay() == {"a", "c", "d"}
        pool.remove("b")
        assert with_hearsay() == {"c", "d"}


def test_remove_leaves_no_trace_in_the_file(tmp_path):
    def gossip(prompt):
        why = "Unlike the zanzibar matter." if "anzibar" in prompt else "It matters."
        rows = json.loads(agreeable(prompt))["rows"]
        return json.dumps({"rows": [row | {"why": why} for row in rows]})

    secret = {
        "id": "quokka",
        "text": "Hide the Zanzibar dossier under the xylophone in room 5",
        "note": "marzipan " * 900,
    }
    edited = secret | {"text": secret["text"].replace("5", "6")}
    others = [{"id": str(n), "text": text} for n, text in enumerate(TEXTS[:150])]
    with Pool(tmp_path / "p.db", text_fields=["text"], model=Scripted(then=gossip)) as pool:
        pool.add([*others[:3], secret])
    with Pool(tmp_path / "p.db") as pool:
        pool._store._run("PRAGMA secure_delete = OFF")  # as earlier releases left their free pages
        pool.add([*others, *rows(near="Hide the dossier under the piano in room 5")])
        pool.add([edited])
        pool.add(rows(w=WALL), corrections={"keep_apart": [("w", "quokka")]})
        vector = pool._store.entries()["quokka"].vector
    with Pool(tmp_path / "p.db", model=Scripted(then=ChatError("fatal", "no key"))) as pool:
        pool.add([edited | {"text": secret["text"].replace("5", "7")}])  # it waits for a verdict
        traces = [b"zanzibar", b"xylophon", b"marzipan", b"quokka", b"room 6", b"room 7", vector[:32].lower()]
        assert all(trace in all_bytes(tmp_path) for trace in traces)
        assert "zanzibar" in pool.result().decisions[0].priority_justification
        assert pool.remove(["quokka", "unknown"]) == 1
        assert [trace for trace in traces if trace in all_bytes(tmp_path)] == []
        assert (sound(pool.result()).status, len(pool.result().items)) == ("ok", 152)
    with Pool(tmp_path / "p.db") as pool:
        assert pool.add([secret]).survivors == [secret]


def test_remove_erases_only_the_local_judges_reasons_that_quote_the_item(tmp_path):
    texts = rows(a=WALL, b=f"{WALL}!", c="Give each group a score in Zanzibar", d="Give each group a score in Lisbon")
    with Pool(tmp_path / "p.db") as pool:
        before = pool.add(texts).decisions
        assert "zanzibar" in before[3].justification
        pool.remove("c")
        assert [d.justification for d in pool.result().decisions[:2]] == [d.justification for d in before[:2]]
        assert b"zanzibar" not in all_bytes(tmp_path)


def test_remove_by_field_reaches_history_and_uses_no_number_twice(standard, tmp_path):
    with Pool(tmp_path / "p.db", within=["user"]) as pool:
        pool.add(of("bo", WALL) + of("ann", MUNICH, PEANUTS, BERLIN), supersede=True)
        assert pool.remove(where={"User": "ann"}) == 3
        assert [word for word in (b"munich", b"berlin", b"peanut", b'"ann') if word in all_bytes(tmp_path)] == []
        assert fates(pool.add(of("ann", PEANUTS))) == {"4": "keep"}
        assert (pool.remove(["0", 4]), pool.search(WALL), pool.check(*of("bo", WALL))) == (2, [], Match("new"))
        assert (sound(pool.result()).items, fates(pool.add(of("bo", WALL)))) == ([], {"5": "keep"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either by"),
        ({"where": {}}, "either by"),
        ({"ids": ["0"], "where": {"user": "ann"}}, "either by"),
        ({"where": {"usr": "ann"}}, "no item has the field 'usr'"),
        ({"where": {"user": None}}, "give a value"),
    ],
)
def test_a_remove_that_is_unclear_removes_nothing(arguments, cause):
    with Pool() as pool:
        pool.add(of("ann", WALL))
        with pytest.raises(InputError, match=cause):
            pool.remove(**arguments)
        assert len(pool) == 1


GROUP = rows(a=WALL, b=MIDWIVES, c=REGISTRY, d=f"{MIDWIVES}!", e=f"{REGISTRY}!", f=BLOWERS, g=DISTINCT[4])


@pytest.mark.parametrize(
    ("leave", "first"),
    [
        (lambda pool: pool.remove("a"), {}),
        (lambda pool: pool.add(GROUP[1:], sync=True), {}),
        (lambda pool: pool.add(rows(a=DISTINCT[5]) + GROUP[1:], sync=True), {"a": "keep"}),
    ],
    ids=["remove", "sync", "rewrite"],
)
def test_an_heir_keeps_only_the_members_that_are_confirmed_or_that_a_person_placed(tmp_path, leave, first):
    lumps = says(dict.fromkeys([MIDWIVES, REGISTRY], ("duplicate", WALL)))
    with Pool(tmp_path / "p.db", model=Scripted(lumps), similarity_checks=False, band="off") as pool:
        pool.add(GROUP)
        assert reviewed(pool, merge=[("f", "a")]).groups() == {"a": list("bcdef")}
    with Pool(tmp_path / "p.db") as pool:
        leave(pool)
        whole = sound(pool.result())
    assert fates(whole) == first | {"b": "keep", "c": "keep", "d": "b", "e": "c", "f": "b", "g": "keep"}
    assert (whole.status, whole.corrections.must_merge) == ("ok", [("f", "b")])
    assert ("b", "c") in [each.ids for each in whole.suggestions]


def test_members_are_confirmed_against_their_survivors_new_text(standard):
    with Pool() as pool:
        pool.add(rows(a="Change the parking fee", w=WALL))
        assert fates(pool.add(rows(b="Raise the parking fee"))) == {"b": "a"}
        pool.add(rows(a="Lower the parking fee", w=WALL, b="Raise the parking fee"), sync=True)
        assert fates(sound(pool.result())) == {"a": "keep", "w": "keep", "b": "keep"}


@pytest.mark.parametrize("scope", [{"within": ["user"]}, {}], ids=["within", "by owner"])
def test_a_newer_fact_retires_only_its_owners_older_one(standard, scope):
    with Pool(**scope) as pool:
        pool.add(of("ann", MUNICH, "Likes folk") + of("bo", MUNICH))
        added = sound(pool.add(of("ann", BERLIN, "Likes jazz"), supersede=True))
        assert (noted(added, "superseded"), noted(added, "conflict")) == ([["3", "0"]], [])
        assert sound(pool.result()).items == of("ann", "Likes folk") + of("bo", MUNICH) + of(
            "ann", BERLIN, "Likes jazz"
        )
        assert (
            pool.history("3")
            == pool.history("0")
            == [("0", *of("ann", MUNICH), "superseded"), ("3", *of("ann", BERLIN), "current")]
        )
        sound(pool.add(of("ann", MUNICH), supersede=True))
        assert (story(pool, "5"), *of("ann", BERLIN)) == ([MUNICH, BERLIN, MUNICH], pool.history("5")[1].item)
        assert of("ann", BERLIN)[0] not in pool.result().items


@pytest.mark.parametrize("facts", [(MUNICH, BERLIN), (MUNICH, BERLIN, MUNICH), (MUNICH, BERLIN, "Lives in Paris")])
def test_the_last_of_a_batch_holds_however_often_it_is_sent(standard, facts):
    sheet = [{"id": n, "fact": fact} for n, fact in enumerate(facts)]
    with Pool() as pool:
        for _ in range(2):
            sound(pool.add(sheet, supersede=True))
            (survivor,) = pool.survivors
            assert (survivor["fact"], sorted(story(pool, survivor["id"]))) == (facts[-1], sorted(set(facts)))


def test_a_fact_that_two_people_sent_in_one_batch_stays_for_the_one_who_has_not_moved(standard):
    with Pool() as pool:
        added = sound(
            pool.add(
                [{"user_id": u, "fact": f} for u, f in (("u1", MUNICH), ("u2", MUNICH), ("u1", BERLIN))], supersede=True
            )
        )
        assert (fates(added), added.survivors) == ({"0": "remove", "1": "keep", "2": "keep"}, pool.survivors)


def test_without_the_flag_both_stay_and_a_restatement_settles_it(standard):
    with Pool() as pool:
        pool.add(of("ann", MUNICH, PEANUTS))
        assert (noted(sound(pool.add(of("ann", BERLIN))), "conflict"), len(pool)) == ([["2", "0"]], 3)
        sound(pool.add(of("ann", BERLIN), supersede=True))
        assert (pool.survivors, story(pool, "2")) == (of("ann", PEANUTS, BERLIN), [MUNICH, BERLIN])


def test_a_fact_that_a_person_protects_is_not_retired(standard):
    with Pool() as pool:
        pool.add([MUNICH], corrections={"never_remove": ["0"]})
        assert (noted(pool.add([BERLIN], supersede=True), "conflict"), len(pool)) == ([["1", "0"]], 2)


@pytest.mark.parametrize("is_up", [True, False])
def test_a_chat_model_decides_what_is_superseded(is_up):
    def reply(prompt):
        if '"contradicts"' not in prompt:
            return agreeable(prompt)
        if not is_up:
            raise ChatError("fatal", "no key")
        cities = [n for n, item in shown(prompt).items() if "Lives in" in str(item)]
        found = [
            {"item": n, "contradicts": [m for m in cities if n in cities and m != n], "why": "So."}
            for n in shown(prompt)
        ]
        return json.dumps({"rows": found})

    with Pool(model=Scripted(then=reply), within=["user"]) as pool:
        pool.add(of("ann", MUNICH, "Loves Berlin") + of("bo", MUNICH))
        added = sound(pool.add(of("ann", BERLIN), supersede=True))
        expected = ("ok", [["3", "0"]], 3) if is_up else ("degraded", [], 4)
        assert (added.status, noted(added, "superseded"), len(pool)) == expected


def test_the_commands(standard, cli, tmp_path):
    pool, batch = tmp_path / "p.db", tmp_path / "batch.json"
    for facts in (of("ann", MUNICH, PEANUTS) + of("bo", WALL), of("ann", BERLIN)):
        batch.write_text(json.dumps(facts))
        code, out, _ = cli("dedup", batch, "--pool", pool, "--within", "user", "--supersede")
    assert (code, "retired    '3' supersedes '0'" in out) == (0, True)
    munich, peanuts, berlin = map(json.dumps, of("ann", MUNICH, PEANUTS, BERLIN))
    assert cli("pool", "check", pool, munich) == (0, f"conflicts  {berlin} [3]\n", "")
    assert json.loads(cli("pool", "check", pool, peanuts, "--json")[1])["id"] == "1"
    assert cli("pool", "search", pool, "food allergies", "-k", 1, "--where", "user=ann")[1].endswith(f"{peanuts} [1]\n")
    assert cli("pool", "history", pool, 3)[1] == f"superseded {munich} [0]\ncurrent    {berlin} [3]\n"
    assert cli("pool", "remove", pool, "--where", "user=ann")[1] == "Removed 3 item(s).\n"
    assert cli("pool", "remove", pool, 2)[1] == "Removed 1 item(s).\n"
    for wrong in (
        ["history", pool, 3],
        ["remove", pool],
        ["remove", pool, "--where", "ann"],
        ["check", pool, "{"],
        ["check", tmp_path / "typo.db", WALL],
    ):
        code, out, error = cli("pool", *wrong)
        assert (code, out, error.count("\n")) == (2, "", 1)
    assert not (tmp_path / "typo.db").exists()
