"""A field is left out only if it is plainly bookkeeping. The rest is compared, or must be equal."""

import json
import random
from itertools import combinations
from pathlib import Path

import pytest

from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.promises import kinds
from twopass import InputError, Pool, deduplicate
from twopass.files import read_items
from twopass.intake.fields import choose_fields, fact_fields
from twopass.intake.items import content_of, read_contents
from twopass.models.content import body_of, copy_key, heading_of, text_of
from twopass.models.fields import Fields

CASES = json.loads(Path(__file__).with_name("field-cases.json").read_text())
"""Model-written."""
IDEAS = [*DISTINCT[:7], DISTINCT[0]]
REVIEWS = [{"pros": "Battery life", "cons": ""}, {"pros": "", "cons": "Battery life"}, {"pros": "Light", "cons": "Dim"}]


def contents(rows, **arguments):
    return read_contents(rows, choose_fields(rows, **arguments))


def copies(rows, **arguments):
    """How many rows are taken for exact copies of another."""
    return len(rows) - len(set(map(copy_key, contents(rows, **arguments))))


def beside_ideas(name, values, main="Pomysł"):
    return [{name: value, main: idea} for value, idea in zip(values, IDEAS, strict=True)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_only_rows_that_say_the_same_are_copies_and_no_field_parts_them(case):
    read = contents(case["items"], preset=case["preset"])
    same = [pair for group in case["groups"] for pair in combinations(group, 2)]
    assert all(read[a].get("scope") == read[b].get("scope") for a, b in same)
    assert all(copy_key(read[a]) != copy_key(read[b]) for a, b in {*combinations(range(len(read)), 2)} - {*same})


@pytest.mark.parametrize("case", [case for case in CASES if not case["groups"]], ids=lambda case: case["kind"])
def test_rows_that_differ_survive(case, request):
    if "Main stage bands" in json.dumps(case):
        request.applymarker(pytest.mark.xfail(reason="the reader can overlook that two answers have changed places"))
    assert deduplicate(case["items"], preset=case["preset"]).groups() == {}


@pytest.mark.parametrize("preset", ["ideas", "claims"])
@pytest.mark.parametrize("header", [("s", "p", "o"), ("user", "status", "key"), ("主语", "关系", "宾语")])
@pytest.mark.parametrize(
    "values",
    [
        (["mira", "omar"], ["likes", "hates"], ["jazz", "Larch Labs", "long walks by the sea", "Ghent", "old maps"]),
        (["张三", "李四"], ["喜欢", "讨厌"], ["爵士乐", "北京大学", "划船", "国际象棋", "上海"]),
    ],
)
def test_every_part_of_a_triple_counts(values, header, preset):
    rows = [dict(zip(header, (s, p, o), strict=True)) for s in values[0] for p in values[1] for o in values[2]]
    assert copies([*rows, rows[0]], preset=preset) == 1


@pytest.mark.parametrize(
    "form",
    [
        "Tue Mar 1{} 10:12:16 CET 2031",
        "Tue Mar 1{} 2031 10:12:16 GMT+0100 (Central European Time)",
        "Tue, 1{} Mar 2031 10:12:16 +0100",
        "wtorek, 1{} marca 2031 10:12",
        "1{} de marzo de 2031 a las 10:12",
        "1{} марта 2031 г.",
        "2031年3月1{}日 10:12",
        "2031. 3. 1{}.",
        "2031-03-1{}T10:12:16.123+01:00",
    ],
)
def test_a_date_is_known_by_its_form(form):
    assert choose_fields(beside_ideas("Kiedy", map(form.format, range(8)))).left_out == {"Kiedy": "date"}


@pytest.mark.parametrize(
    ("values", "role"),
    [
        (["otwarte", "w toku"] * 4, "label"),
        (["はい", "いいえ"] * 4, "label"),
        (range(1, 9), "key"),
        ([f"ZGL-{n}" for n in (3, 17, 40, 41, 98, 120, 133, 250)], "key"),
        ([3, 0, 12, 7, 7, 1, 0, 40], "quantity"),
    ],
)
def test_bookkeeping_needs_no_known_header(values, role):
    rows = beside_ideas("欄", values)
    assert (choose_fields(rows).left_out, copies(rows)) == ({"欄": role}, 1)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Plik", ["a/cart.go", "b/cart.go"] * 4),
        ("Lek", ["Aspirin", "Heparin", "Insulin", "Codeine", "Quinine", "Lithium", "Digoxin", "Warfarin"]),
        ("name", [f"Acme {thing}" for thing in ("Anvil", "Rope", "Glue", "Net", "Saw", "Fan", "Kite", "Map")]),
        ("user", [f"Tell me about {thing}" for thing in "abcdefgh"]),
        ("Anything else?", [*["No"] * 7, "Only on the north side"]),
        ("Anything else?", [*["No"] * 6, "Cats", "Dogs"]),
        ("rights", [[{"may": "edit", "granted": n < 7}] for n in range(8)]),
        ("where", [{"file": f"src/{'ab'[n // 7]}.py", "line": 3} for n in range(8)]),
    ],
)
def test_what_is_not_plainly_bookkeeping_keeps_rows_apart(name, values):
    assert copies(beside_ideas(name, values)) == 0


def test_one_remark_in_a_long_column_is_seen():
    rows = [{"idea": f"{DISTINCT[n % 10]} in ward {n}", "more": "No"} for n in range(3_000)]
    rows[1_001] = rows[0] | {"more": "Only on the north side"}
    assert copies(rows) == 0


def test_a_survey_is_compared_by_its_open_answers():
    chance = random.Random(0)
    ways = ["I come into the town centre by bus or by train", "I walk or cycle there", "I drive there in my own car"]
    rows = [
        {
            "Wie kommen Sie her?": ",".join(chance.sample(ways, chance.randint(1, 3))),
            "Was fehlt?": chance.choice(["Nothing", "No idea", f"{chance.choice(DISTINCT)} in ward {n}"]),
            "Sonst noch etwas?": f"Thanks for asking street {n}" if n % 9 == 0 else "No",
        }
        for n in range(300)
    ]
    fields = choose_fields(rows)
    assert (fields.left_out, fields.text[0]) == ({"Wie kommen Sie her?": "label"}, "Was fehlt?")
    assert "Sonst noch etwas?" in fields.text + fields.within


def test_two_short_answers_both_count():
    things = ["Battery life", "Bright screen", "Low weight", "Fair price"]
    assert copies([{"Vorteil": one, "Nachteil": other} for one in things for other in things]) == 0


def test_the_text_has_the_names_that_carry_meaning():
    assert list(map(text_of, contents(REVIEWS))) == [
        "pros: Battery life",
        "cons: Battery life",
        "pros: Light\ncons: Dim",
    ]
    quiz = [{"stem": "Which is a mammal?", "choices": [{"text": "Otter", "correct": True}, {"text": "Newt"}]}]
    assert text_of(contents(quiz)[0]) == "stem: Which is a mammal?\nchoices: text: Otter, correct: true\ntext: Newt"


@pytest.mark.parametrize("header", [("title", "description"), ("Tytuł", "Opis")])
def test_a_title_and_its_description_need_no_names(header):
    row = ("Night bus", "Run a night bus from the station to the hospital.")
    (content,) = contents([dict(zip(header, row, strict=True))])
    assert (heading_of(content), body_of(content)) == row


def test_the_result_says_which_field_kept_rows_apart(cli, tmp_path):
    rows = [{"at": {"file": file, "line": 3}, "text": "The error is ignored."} for file in ("a.go", "b.go", "a.go")]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    printed = cli("dedup", tmp_path / "in.json")[1]
    assert "Kept apart by: at.file.\nLeft out: at.line (quantity).\n" in printed
    assert "kept apart by 'at.file', such as '1' from '0'" in printed
    assert deduplicate(rows, text_fields=["text"]).groups() == {"0": ["1", "2"]}
    assert "differing_field" not in kinds(deduplicate(rows, within=["at.file"]))


def test_a_dotted_path_names_a_nested_field():
    rows = [{"doc": {"n": n, "text": DISTINCT[0]}, "meta": {"shelf": "ab"[n // 2], "votes": n}} for n in range(3)]
    names = {"id_field": "doc.n", "text_fields": ["doc.text"], "within": ["Meta.Shelf"], "weight_field": "meta.votes"}
    assert [decision.support for decision in deduplicate(rows, **names).decisions] == [1, None, 2]


def test_a_key_with_a_dot_hides_no_nested_field():
    assert copies([{"a.b": DISTINCT[0], "a": {"b": text}} for text in DISTINCT[1:3]]) == 0


def test_under_claims_an_id_that_repeats_names_a_subject():
    rows = [{"patient_id": patient, "fact": "Has asthma"} for patient in (1, 2, 1)]
    assert deduplicate(rows, preset="claims").groups() == {"0": ["2"]}
    assert deduplicate(rows[:2], preset="claims", id_field="patient_id").groups() == {"1": ["2"]}


def test_an_accepted_set_and_a_pool_are_read_by_the_same_names():
    new = [{"pros": "Battery life", "cons": ""}, {"pros": "Light", "cons": "Dim"}]
    assert deduplicate(new, against=REVIEWS[1:]).redirects() == {"1": "accepted:1"}
    with Pool() as pool:
        pool.add(REVIEWS[1:])
        assert pool.add(new).survivors == new[:1]


def test_fields_saved_without_labels_give_the_text_that_they_gave():
    fields = Fields.model_validate({"text": ["pros", "cons"], "within": ["shop"]})
    content = content_of("0", {"cons": [{"part": "Screen", "bad": True}], "shop": "a_b"}, fields)
    assert content == {"id": "0", "fields": {"cons": "Screen"}, "scope": '{"shop": "a_b"}'}


def test_a_correction_saved_without_labels_finds_its_items():
    corrections = {"must_merge": [["7", "8"]], "texts": {"7": "Light\nDim", "8": "Battery life"}}
    assert deduplicate(REVIEWS, corrections=corrections).redirects() == {"2": "0"}


@pytest.mark.parametrize("item", [{"k" * 5_000_000: "Bus"}, {"text": "Bus", "more": [{"k" * 5_000_000: 1}]}])
def test_keys_count_towards_the_size_of_an_item(item):
    with pytest.raises(InputError, match="position 0 is longer than the limit"):
        deduplicate([item])


@needs_shared
@pytest.mark.parametrize("name", ["consultation-worded-dates.csv", "graph-edges.csv", "survey-closed-questions.csv"])
def test_an_export_is_compared_by_what_it_says(name):
    expected = json.loads((SHARED / "more-files" / "expected.json").read_text())[name]
    items = read_items(SHARED / "more-files" / name)
    groups = [sorted(map(int, (head, *members))) for head, members in deduplicate(items).groups().items()]
    assert (len(items), groups) == (expected["count"], expected["groups"])
    assert "\n".join(contents(items)[0]["fields"].values()) == expected["first_text"]


def test_a_pool_takes_within_beside_the_fields_that_it_chose():
    rows = [{"at": {"file": f"a/{n}.go"}, "city": "Oslo", "text": DISTINCT[0]} for n in range(3)]
    with Pool(within=["city"]) as pool:
        pool.add(rows[:2])
        added = pool.add(rows[1:])
    assert (added.survivors, "unread_fields" in kinds(added)) == (rows[2:], False)


@pytest.mark.parametrize("preset", ["ideas", "claims"])
def test_an_order_may_turn_on_amounts_and_dates_but_not_on_addresses(preset):
    claims = ["The roof leaks over the stage.", "The boiler fails in cold weather.", "The lift stops between floors."]
    rows = [
        {"text": claim, "cost": 900 * n + 50, "due": f"2031-03-1{n}", "contact": f"user{n}@example.org"}
        for n, claim in enumerate(claims)
    ]
    fields = choose_fields(rows, preset=preset)
    assert fields.within == (["cost", "due", "contact"] if preset == "claims" else [])
    assert fact_fields(fields, rows) == ["cost", "due"]
