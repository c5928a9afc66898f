"""Which rows a pool takes for those that it holds, and what a sync drops."""

import json

import pytest

from tests.support.data import DISTINCT, ROOT
from tests.support.lists import invented
from tests.support.pools import noted, reviewed, rows, sound
from tests.support.promises import fates
from twopass import InputError, Pool, deduplicate

WALL, MIDWIVES, REGISTRY, BLOWERS = DISTINCT[:4]
TEXTS = [item["text"] for item in invented(40, size=1).inputs["items"]]


def support(pool):
    return sum(decision.support or 0 for decision in pool.result().decisions)


@pytest.mark.parametrize("preset", ["ideas", "claims"])
@pytest.mark.parametrize("field", ["user_id", "session_id", "id"])
def test_a_second_fact_under_one_id_does_not_displace_the_first(effort, field, preset):
    facts = [
        {field: "u1", "fact": fact} for fact in ("Lives in Munich", "Allergic to peanuts", "Likes jazz", "Likes folk")
    ]
    with Pool(preset=preset) as pool:
        for fact in facts:
            assert sound(pool.add([fact])).survivors == [fact]
        assert pool.survivors == facts


def test_a_field_that_was_guessed_to_be_the_id_may_repeat_and_makes_no_edit():
    facts = [{"session_id": "s", "fact": f"The parcel with the books weighs {n} kg"} for n in (3, 4, 5)]
    with Pool() as pool, Pool() as people:
        pool.add(facts[:1])
        assert fates(sound(pool.add(facts[1:]))) == {"s~2": "keep", "s~3": "keep"}
        assert (sound(pool.add(facts[::-1])).survivors, pool.result().items) == ([], facts)
        assert people.add([{"user_id": "u1", "fact": WALL}]).fields.id is None


def test_a_second_file_that_is_numbered_from_1_loses_nothing_and_counts_once():
    first, second = (
        [{"id": n, "text": text, "votes": 10 * n} for n, text in enumerate(texts, 1)]
        for texts in (DISTINCT[:4], DISTINCT[4:8])
    )
    with Pool(weight_field="votes") as pool:
        pool.add(first)
        assert noted(sound(pool.add(second)), "reused_id") == [[f"{n}~2", str(n)] for n in (1, 2, 3, 4)]
        for again in (first, second):
            assert (sound(pool.add(again)).survivors, pool.survivors, support(pool)) == ([], first + second, 200)
        with pytest.raises(InputError, match="would drop 8 of"):
            pool.add([row | {"text": text} for row, text in zip(first, TEXTS, strict=False)], sync=True)


@pytest.mark.parametrize(
    "files",
    [
        [["Search"], ["The search page crashes when the list of projects is empty"]],
        [
            [f"Customers ask for an integration with Microsoft {name}" for name in names]
            for names in (["Teams", "Word"], ["Excel", "Visio"])
        ],
    ],
    ids=["a word", "a template"],
)
def test_shared_words_do_not_make_another_file_an_edit(files):
    with Pool() as pool:
        for texts in files:
            pool.add([{"id": n, "text": text} for n, text in enumerate(texts)])
        assert [row["text"] for row in pool.result().items] == [*files[0], *files[1]]


def test_a_column_that_was_not_sent_does_not_make_another_title_an_edit():
    body = "The harbour wall has cracked in three places, and the winter storms will widen every one of those cracks."
    with Pool() as pool:
        pool.add([{"id": 1, "title": "Repair the wall", "description": body}])
        pool.add([{"id": 1, "title": "Ban blowers"}])
        assert pool.survivors == [
            {"id": 1, "title": "Repair the wall", "description": body},
            {"id": 1, "title": "Ban blowers"},
        ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Raise the upload limit to 5 GB", "Raise the upload limit to 10 GB"),
        ("Export to CSV", "Export to CSV and Excel"),
        ("Allergic to peanuts", "Has a peanut allergy"),
    ],
)
def test_an_edit_replaces_its_row_and_is_in_its_history(standard, old, new):
    with Pool() as pool:
        pool.add(rows(a=old, b=WALL))
        assert (noted(sound(pool.add(rows(a=new))), "changed"), pool.survivors) == ([["a"]], rows(a=new, b=WALL))
        assert [(each.item["text"], each.state) for each in pool.history("a")] == [(old, "edited"), (new, "current")]


@pytest.mark.parametrize("others", [[], TEXTS[19:]], ids=["alone", "beside another sheet"])
def test_a_sheet_with_no_ids_counts_once_however_it_grows(others):
    with Pool() as pool:
        pool.add(others)
        pool.add(TEXTS[:10])
        assert (sound(pool.add(TEXTS[:19])).survivors, support(pool)) == (TEXTS[10:19], 19 + len(others))
        pool.add([*TEXTS[18::-1], TEXTS[0]])
        assert support(pool) == 20 + len(others)


def test_the_same_answers_from_other_people_are_more_votes():
    with Pool() as pool:
        for names in (["Ann", "Bo", "Cy"], ["Di", "Ed", "Flo"]):
            pool.add([{"idea": text, "author": name} for text, name in zip(DISTINCT, names, strict=False)])
        assert (len(pool), support(pool)) == (3, 6)


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_sheet_is_told_what_it_lacks_and_a_sync_drops_that(has_ids):
    texts = [WALL, MIDWIVES, REGISTRY, BLOWERS, DISTINCT[4]]
    sheet = [{"text": text, "votes": 1} | ({"id": n} if has_ids else {}) for n, text in enumerate(texts)]
    later = [row | {"votes": 2} for row in sheet[1:]]
    with Pool(weight_field="votes") as pool:
        pool.add(sheet)
        reviewed(pool, merge=[("2", "1")], remove=["3"])
        (finding,) = (each for each in pool.add(later).findings if each.kind == "lacking_rows")
        assert (finding.ids, "lacks 1 held" in finding.message, "--sync" in finding.message) == (["0"], True, True)
        assert (noted(sound(pool.add(later, sync=True)), "lacking_rows"), pool.result().items) == ([["0"]], later)
        whole = sound(pool.result())
        assert (fates(whole), whole.corrections.must_merge) == (
            {"1": "keep", "2": "1", "3": "remove", "4": "keep"},
            [("2", "1")],
        )
        assert support(pool) == 6


def test_a_sync_that_would_drop_most_of_the_pool_must_be_forced(cli, tmp_path):
    flags = ["dedup", sheet := tmp_path / "sheet.txt", "--pool", tmp_path / "p.db"]
    sheet.write_text("\n".join(DISTINCT[:5]))
    cli(*flags)
    sheet.write_text("\n".join(DISTINCT[:2]))
    code, _, error = cli(*flags, "--sync")
    assert (code, "would drop 3 of the pool's 5 items" in error, "--force" in error) == (2, True, True)
    code, out, _ = cli(*flags, "--sync", "--force")
    assert (code, "lacks 3 held item(s): '" in out and "They have left" in out, "2 ideas from 2 items" in out) == (
        0,
        True,
        True,
    )
    assert cli("dedup", sheet, "--sync")[2] == "twopass: --sync needs --pool\n"


@pytest.mark.parametrize("start", range(3))
def test_opposites_share_no_survivor_across_adds(standard, start):
    texts = [f"{verb} the parking fee" for verb in ("Change", "Raise", "Lower")]
    texts = texts[start:] + texts[:start]
    with Pool() as pool:
        for text in texts:
            pool.add([text])
        homes = {text[:5]: decision.home for text, decision in zip(texts, pool.result().decisions, strict=True)}
    assert homes["Raise"] != homes["Lower"]


def test_adding_in_batches_gives_the_groups_of_one_run(effort):
    def pairs(result):
        return {(a.id, b.id) for a in result.decisions for b in result.decisions if a.id < b.id and a.home == b.home}

    items = json.loads((ROOT / "examples" / "town-plan.json").read_text(encoding="utf-8"))
    with Pool() as pool:
        for start in range(0, len(items), 4):
            pool.add(items[start : start + 4])
        grown, once = pairs(pool.result()), pairs(deduplicate(items))
    assert len(grown & once) >= 0.8 * len(grown | once) > 2
