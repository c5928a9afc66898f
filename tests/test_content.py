"""A merge rests on what two items say. Metadata, markup and a shared template neither cause one nor block one."""

import json
import random
from itertools import combinations

import pytest

from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.lists import WORDS, invented
from tests.support.promises import fates, kinds
from tests.support.scripted import Scripted, says
from twopass import InputError, deduplicate
from twopass.evaluation.suites import load_cases
from twopass.evidence.text.markup import plain_text
from twopass.evidence.text.templates import without_templates
from twopass.intake.fields import choose_fields
from twopass.models.content import copy_key, text_of

PEOPLE = ["Maria Lopez", "Tom Baker", "Aiko Sato"]
METADATA = {
    "Issue key": ("key", lambda n: f"OPS-{n}"),
    "link": ("link", lambda n: f"https://example.org/issues/{n}"),
    "Contact": ("email", lambda n: f"person{n % 2}@example.org"),
    "Eingang": ("date", lambda n: f"{n + 1}. März 2026"),
    "Seen": ("date", lambda n: f"{n + 2} days ago"),
    "Stamp": ("date", lambda n: f"0{n}/Mar/26 9:11 AM"),
    "Name": ("person", lambda n: PEOPLE[n % 3]),
    "Submitted by": ("person", lambda n: f"user-{'abc'[n % 3]}"),
    "Status": ("status", lambda n: f"Waiting in queue {'AB'[n % 2]}"),
    "association": ("status", lambda n: "NONE"),
    "team": ("label", lambda n: ["customer service and support", "finance and procurement"][n % 2]),
    "author": ("nested", lambda n: {"login": f"tester-{n}", "bio": "Likes long walks by the sea"}),
}


def groups_of(items, **arguments):
    return deduplicate(items, **arguments).raise_for_status().groups()


@pytest.mark.parametrize("column", METADATA)
def test_metadata_is_left_out_and_named(column):
    role, value = METADATA[column]
    result = deduplicate([{column: value(n), "idea": text} for n, text in enumerate([*DISTINCT[:7], DISTINCT[0]])])
    assert (result.fields.text, result.fields.left_out, result.groups()) == (["idea"], {column: role}, {"0": ["7"]})


@pytest.mark.parametrize("count", [300, 600, 1_000, 2_400])
def test_blanks_in_a_long_table_hide_no_column(count):
    ideas = [item["text"] for item in invented(count, size=1).inputs["items"]]
    rows = [
        {"title": idea[:23], "details": idea if n % 30 == 1 else "n/a", "note": "n/a" * (n == count - 1)}
        for n, idea in enumerate(ideas)
    ]
    fields = choose_fields(rows)
    assert (fields.text, fields.left_out) == (["title", "details"], {"note": "status"})


def test_the_name_of_a_thing_is_its_heading():
    items = [{"name": name, "description": "A programming language."} for name in ("Java", "Python")]
    result = deduplicate(items)
    assert (result.fields.heading, result.groups()) == ("name", {})


def test_prose_that_is_nested_is_content_if_nothing_else_is():
    items = [{"key": f"A-{n}", "fields": {"summary": text}} for n, text in enumerate(DISTINCT)]
    assert deduplicate(items).fields.text == ["fields.summary"]


@pytest.mark.parametrize(
    "rows",
    [
        [{"customer_feedback": text, "reply": "Thanks, we have passed this on to the team"} for text in DISTINCT],
        [{"name": name, "notes": "Needs council approval first"} for name in ("Night Bus", "Sea Wall", "Fish Market")],
        [{"task": task, "notes": "To be discussed"} for task in ("Hire 3 nurses in 2025", "Call the dentist at 9:00")],
        [{"title": "Login problem", "fields": {"description": text}} for text in DISTINCT[:3]],
        ["Support the `<table>` tag", "Support the `<img>` tag"],
    ],
    ids=["a name that starts like a person's", "title case", "like a date", "nested", "tags as code"],
)
def test_what_tells_items_apart_is_never_left_out(rows):
    assert groups_of(rows) == {}


def test_a_proposal_with_several_reasons_is_no_template(standard):
    reasons = ("This saves the council money.", "Nobody borrows books anymore.", "The roof leaks badly.")
    items = [*(f"Close the library. {why}" for why in reasons), "Raise parking fees. This will save the council money."]
    assert deduplicate(items).decisions[3].survives


def test_text_fields_override_the_choice():
    items = [{"Name": name, "idea": DISTINCT[0]} for name in PEOPLE]
    assert (groups_of(items), groups_of(items, text_fields=["Name"])) == ({"0": ["1", "2"]}, {})


def test_rows_with_only_metadata_survive_alone():
    items = [{"email": "a@example.org", "idea": text} for text in (*DISTINCT[:3], "", "")]
    assert deduplicate(items).survivors == items


def test_the_summary_says_what_was_compared(cli, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps([{"at": f"2026-03-0{n}", "idea": DISTINCT[n]} for n in (1, 2)]))
    assert "Compared: idea.\nLeft out: at (date).\n" in cli("dedup", tmp_path / "in.json")[1]


@pytest.mark.parametrize(
    ("column", "values", "merges"),
    [
        ("author", ("Ann", "Bob"), False),
        ("status", ("confirmed", "ruled out"), False),
        ("date", ("2024-01-05", "2024-06-17"), False),
        ("weight", ("70 kg", "80 kg"), False),
        ("patient_id", (1, 2), False),
        ("fact_id", (1, 2), True),
        ("source", ("Intake form", "Letter"), True),
        ("dose", (5, 10), False),
        ("amount", ("1,200", "1300"), False),
        ("weight_kg", (70, 80), False),
        ("confirmed", (True, False), False),
        ("confirmed", ("TRUE", "FALSE"), False),
        ("amount", ("1,200", 1200.0), True),
        ("confirmed", (True, "TRUE"), True),
        ("row", (1, 2), True),
        ("confidence", (0.9, 0.4), True),
        ("weight", ("3", "1"), True),
        ("created_at", ("2026-01-02T10:00:00Z", "2026-01-05T11:30:00Z"), True),
        ("uuid", ("ddae3546-7b1e", "7ce84708-7b1e"), True),
    ],
)
def test_a_claim_is_about_its_person_and_its_quantities(column, values, merges):
    items = [{column: value, "fact": "Is allergic to penicillin"} for value in values]
    assert (bool(groups_of(items, preset="claims")), len(groups_of(items))) == (merges, 1)


def test_within_finds_each_scopes_own_duplicate_among_many():
    wordings = ("Is allergic to penicillin", "Is alergic to penicillin")
    items = [{"user_id": user, "memory": text} for user in range(40) for text in wordings]
    assert groups_of(items, within=["user_id"]) == {str(first): [str(first + 1)] for first in range(0, 80, 2)}


def test_within_binds_a_model_too():
    items = [{"text": "Trains run late", "city": "Oslo"}, {"text": "Delays are common", "city": "Bergen"}]
    result = deduplicate(
        items, within=["city"], model=Scripted(then=says({"Delays": ("duplicate", "Trains")})), prioritize=False
    )
    assert (fates(result), kinds(result), result.status) == ({"0": "keep", "1": "keep"}, {"other_scope"}, "ok")


def test_within_applies_to_an_accepted_set():
    accepted = [{"id": city, "city": city, "text": DISTINCT[0]} for city in ("Oslo", "Bergen")]
    new = [{"id": n, "city": city, "text": DISTINCT[0].lower()} for n, city in enumerate(("Bergen", "Narvik"))]
    assert fates(deduplicate(new, against=accepted, within=["city"])) == {"0": "Bergen", "1": "keep"}
    with pytest.raises(InputError, match="within field 'city'"):
        deduplicate(new, against=DISTINCT, within=["city"])


@pytest.mark.parametrize(
    "marked",
    [
        "**{}**",
        "### {}",
        "7. {}",
        "- [x] {}",
        "(2) {}",
        "✅ {}",
        "<p><b>{}</b></p>",
        "[{}](https://example.org)",
        "`{}`",
    ],
)
def test_markup_neither_causes_a_merge_nor_blocks_one(marked):
    assert plain_text(marked.format("Night bus")) == "Night bus"
    assert groups_of([*map(marked.format, ("Night bus", "Harbour wall")), "Night bus"]) == {"0": ["2"]}


@pytest.mark.parametrize(
    "text",
    [
        "Return a List<String>",
        "Alert when 2 * 3 < x",
        "> 90 is too hot",
        "Fix my_long_name",
        "2*3*4",
        "#123 is fixed",
        "❌ Deploy",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert plain_text(text) == text


FORM = "### Checklist\n- [x] I have searched the open tickets for this problem\n### What happened\n{}\n### Logs\n_None_"


@pytest.mark.parametrize("count", [2, 6])
def test_a_template_neither_causes_a_merge_nor_blocks_one(count, effort):
    items = list(map(FORM.format, [*DISTINCT[:count], f"Please {DISTINCT[0].lower()}!"]))
    assert groups_of(items[:-1]) == {}
    assert groups_of(items) == {"0": [str(count)]}


@pytest.mark.parametrize(
    "opening", ["Build a hospital in St.\xa0Albans by the station. ", "Make buses free.\n\u2003\n"]
)
def test_a_shared_proposal_is_no_template_however_it_is_spaced(opening):
    texts = [opening + reason for reason in ("It cuts travel times.", "It helps families.", "Air gets cleaner.")]
    assert without_templates(texts) == texts


def test_a_column_of_some_hundred_labels_is_not_compared():
    chance = random.Random(0)
    areas = [f"{side} {place}" for side in WORDS[:20] for place in WORDS[20:35]]
    rows = [{"text": " ".join(chance.sample(WORDS[35:], 7)), "area": chance.choice(areas)} for _ in range(499)]
    assert choose_fields(rows).left_out == {"area": "label"}


def test_a_prefix_that_names_the_subject_is_no_template(effort):
    facts = ("takes insulin daily", "walks with a stick", "lives beside the harbour")
    assert groups_of([f"Patient {name}: {fact}" for name in ("Ann", "Bob") for fact in facts]) == {}


@needs_shared
@pytest.mark.parametrize("start", [0, 2_000, 4_000])
def test_long_texts_about_other_plans_stay_apart(start):
    plans = load_cases([SHARED / "lists"], "levers15-*")
    texts = [" ".join(map(text_of, case.contents))[start : start + 2_000] for case in plans]
    assert [groups_of(three) for three in combinations(texts, 3)] == [{}] * 10


@pytest.mark.parametrize(
    ("one", "other", "are_copies"),
    [
        ("Raise the fee", " Raise\tthe\n\xa0fee ", True),
        ("Open a café", "Open a cafe\u0301", True),
        ("Draw 5 mW", "Draw 5 MW", False),
        ("Alert if x < 5", "Alert if x > 5", False),
        ("Stock 1 2 litre cans", "Stock 12 litre cans", False),
        ("Use <b>", "Use <i>", False),
        ("Add 10²", "Add 102", False),
    ],
)
def test_exact_copies_differ_only_in_white_space(one, other, are_copies):
    keys = [copy_key({"id": text, "fields": {"text": text}}) for text in (one, other)]
    assert (keys[0] == keys[1]) == are_copies
