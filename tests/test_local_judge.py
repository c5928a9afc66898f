import json

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from tests.support.data import DISTINCT, ROOT
from twopass import deduplicate
from twopass.evidence.wordllama import WordLlama

PITFALLS = json.loads((ROOT / "tests" / "pitfalls.json").read_text(encoding="utf-8"))

LONG = (
    "The council will commission an independent survey of every bridge in the district, publish the findings, "
    "and set aside money from the capital budget to {} the {} worst structures before the winter of {}."
)
APART = [
    (
        "The terminal swallows the card after 3 wrong tries",
        "The terminal does not swallow the card after 2 wrong tries",
    ),
    ("The cache is thread-safe", "The cache isn't thread-safe"),
    ("The cache is safe", "The cache is nto safe"),
    ("Visitors may feed the deer", "Visitors may never feed the deer"),
    ("The bridge is safe for lorries", "The bridge is unsafe for lorries"),
    ("Fund the mobile library", "Stop funding the mobile library"),
    ("Deploy with a staging check", "Deploy without a staging check"),
    ("Tax income, not land", "Tax land, not income"),
    ("Das Dach muss repariert werden", "Das Dach muss nicht repariert werden"),
    ("盐会减缓钢铁生锈", "盐不会减缓钢铁生锈"),
    ("Hire three night nurses", "Hire five night nurses"),
    ("Set the gain to 1.5", "Set the gain to 15"),
    ("Keep the store at -5 degrees", "Keep the store at 5 degrees"),
    ("Move the service to Python 3.11", "Move the service to Python 3.12"),
    ("Hire 3 nurses and 5 doctors", "Hire 5 nurses and 3 doctors"),
    ("Raise the grant to 2 million", "Raise the grant to 2 billion"),
    ("把租金涨幅限制在百分之三", "把租金涨幅限制在百分之八"),
    ("Give 5 mg of the drug daily", "Give 5 g of the drug daily"),
    ("Keep logs for 30 days", "Keep logs for 30 months"),
    ("Limit the laser to 5 mW", "Limit the laser to 5 MW"),
    ("Charge $20 for a permit", "Charge €20 for a permit"),
    ("Alert when load > 90", "Alert when load < 90"),
    ("Open a sales office in Austria", "Open a sales office in Australia"),
    ("Open an embassy in Iran", "Open an embassy in Iraq"),
    ("Assign the audit to Joan", "Assign the audit to John"),
    ("Marta leads the audit", "Marty leads the audit"),
    ("store sessions in redis", "store sessions in postgres"),
    ("Add vitamin A to the flour", "Add vitamin D to the flour"),
    ("Close the pool on Mondays", "Close the pool on Tuesdays"),
    ("Hire the night manager", "Fire the night manager"),
    ("Screen patients for hypertension", "Screen patients for hypotension"),
    ("The employer pays the pension fee", "The employee pays the pension fee"),
    ("Back up the files before the upgrade", "Back up the files after the upgrade"),
    ("Turn the street lights on at midnight", "Turn the street lights off at midnight"),
    ("Повысить плату за парковку", "Снизить плату за парковку"),
    ("提高老城区的停车费", "降低老城区的停车费"),
    ("Move the data from Oracle to Postgres", "Move the data from Postgres to Oracle"),
    ("Teachers evaluate the school board", "The school board evaluates teachers"),
    ("Tenants must pay landlords a deposit", "Landlords must pay tenants a deposit"),
    ("Smoking causes stress", "Smoking is caused by stress"),
    ("Replace diesel buses with electric buses", "Replace electric buses with diesel buses"),
    ("调度器调用缓存", "缓存调用调度器"),
    ("Move data from staging to production", "Move data to staging from production"),
    ("Translate it from French into German", "Translate it into French from German"),
    ("Interview the teacher's assistant", "Interview the assistant's teacher"),
    ("A causes B", "B causes A"),
    ("Only admins can delete posts", "Admins can only delete posts"),
    ("Logs are encrypted and backups are not encrypted", "Logs are not encrypted and backups are encrypted"),
    ("The cache is thread-safe", "The cache is not thread-safe when several workers write to it at once"),
    ("Add a night bus", "Do not add a night bus to the town's network as nobody would use it"),
    ("Cap rent increases at 3%", "Cap rent increases at 8% to protect older tenants living near the harbour"),
    ("Ban cars in the old town", "Lift the ban on cars in the old town"),
    ("Sell gluten bread at the market", "Sell gluten-free bread at the market"),
    ("The bridge is safe", "It is false that the bridge is safe"),
    ("Not all tests pass on Windows", "No tests pass on Windows"),
    ("الدواء آمن للأطفال", "الدواء غير آمن للأطفال"),
    ("ยานี้ปลอดภัยสำหรับเด็ก", "ยานี้ไม่ปลอดภัยสำหรับเด็ก"),
    ("この薬は子供に安全です", "この薬は子供に安全ではない"),
    ("Study microeconomic effects", "Study macroeconomic effects"),
    ("Close the pool at 9 am", "Close the pool at 9 pm"),
    ("Cut the boards to 5 in", "Cut the boards to 5 cm"),
    ("Give each school $5k for books", "Give each school $5 for books"),
    ("Hire more IT staff", "Hire more HR staff"),
    ("Open an office in Iceland", "Open an office in Ireland"),
    ("Open an office in Mexico", "Open an office in New Mexico"),
    (":)", ":("),
    ("Voters support the tax", "Few voters support the tax"),
    ("Offer drinks with sugar", "Offer drinks free of sugar"),
    ("Mark the task 👍", "Mark the task 👎"),
    ("扩建市中心的图书馆", "增加夜间公交班次"),
    (LONG.format("repair", "ten", 2027), LONG.format("repair", "ten", 2029)),
    (LONG.format("repair", "ten", 2027), LONG.format("demolish", "ten", 2027)),
]
TOGETHER = [
    ("Extend the library opening hours", "Extend the libary opening hours"),
    ("Hire a night nurse", "Hire a night nruse"),
    ("Fund teh pool adn the gym", "Fund the pool and the gym"),
    ("Run more frequnet buses", "Run more freqeunt buses"),
    ("Buy a second ambulance", "Buy a second ambulence"),
    ("Open an office in London", "Open an office in Londno"),
    ("Subsidise heat pumps", "Subsidize heat pumps"),
    ("Fund rural health care", "Fund rural healthcare"),
    ("On Sundays, open the pool", "Open the pool on Sundays"),
    ("Serve tea and coffee at the library", "Serve coffee and tea at the library"),
    ("Move the data from Oracle to Postgres", "Move the data to Postgres from Oracle"),
    ("Close the pool if it rains", "If it rains, close the pool"),
    ("Audit the pension fund", "Audit the pension fnd"),
    ("Open a café downtown", "Open a cafe downtown"),
    ("Cap rent increases at 3%", "Cap rent increases at 3.0%"),
    ("Plant 1,000 trees", "Plant 1000 trees"),
    ("Do not salt the roads", "Don't salt the roads"),
    ("Ouvrir un café à la gare", "Ouvrir un cafe\u0301 a\u0300 la gare"),
    ("Снизить плату за парковку", "снизить плату за парковку."),
]
EQUIVALENT = [
    ("Buy a new fire engine for the town", "Purchase a new fire engine for the town"),
    (LONG.format("repair", "ten", 2027), LONG.format("fix", "ten", 2027)),
    ("The scheduler calls the cache", "The cache is called by the scheduler"),
    ("Hire three night nurses", "Hire 3 night nurses"),
    ("Hire 21 night nurses", "Hire twenty-one night nurses"),
    ("Borrow $1,500,000 for the pier", "Borrow $1.5 million for the pier"),
    ("Cap rent increases at 3%", "Cap rent increases at 3 percent"),
    ("Tea and coffee are not served here", "Coffee and tea are not served here"),
    ("Open the pool only on Sundays", "Open the pool on Sundays only"),
]


KNOWN_MISTAKES = {
    "standard": {
        "The cache is nto safe",
        "Admins can only delete posts",
        "No tests pass on Windows",
        "Study macroeconomic effects",
        "Cap rent increases at 3.0%",
        "Fund electric-car charging points at every library",
        "misused",
    },
    "fast": {
        "The cache is nto safe",
        "Open an office in New Mexico",
        "Fund the pool and the gym",
        "Run more freqeunt buses",
        "Serve coffee and tea at the library",
        "Audit the pension fnd",
        "Open a cafe downtown",
    },
}
"""By the second text of their case."""


@pytest.fixture
def allow_known_mistake(request):
    def allow(effort, text):
        request.applymarker(pytest.mark.xfail(text in KNOWN_MISTAKES[effort], reason="a known mistake"))

    return allow


def groups_of(items, **arguments):
    result = deduplicate(items, **arguments)
    assert result.status == "ok"
    return sorted(sorted(map(int, [survivor, *members])) for survivor, members in result.groups().items())


@pytest.mark.parametrize("pitfall", PITFALLS, ids=lambda pitfall: pitfall["kind"])
def test_pitfalls(pitfall, standard, allow_known_mistake):
    allow_known_mistake("standard", pitfall["items"][1])
    assert groups_of(pitfall["items"]) == pitfall["groups"]
    for group in groups_of(pitfall["items"], preset="claims") + groups_of(pitfall["items"], effort="fast"):
        assert any(set(group) <= set(right) for right in pitfall["groups"])


@pytest.mark.parametrize("pair", APART, ids=lambda pair: pair[1][:40])
def test_a_small_change_of_meaning_keeps_items_apart(pair, effort, allow_known_mistake):
    allow_known_mistake(effort, pair[1])
    assert groups_of(pair) == groups_of([*pair, *DISTINCT]) == []


@pytest.mark.parametrize(
    ("word", "opposite"), [("safe", "unsafe"), ("liked", "disliked"), ("used", "misused"), ("fair", "unfair")]
)
def test_a_denying_prefix_keeps_other_wordings_apart(word, opposite, standard, allow_known_mistake):
    allow_known_mistake("standard", opposite)
    one = f"Residents say that the old bridge over the river is {word} at night"
    other = "People who live here call the old river bridge {} after dark at night"
    assert groups_of([one, other.format(word), "Plant trees"]) == [[0, 1]]
    assert groups_of([one, other.format(opposite), "Plant trees"]) == []


@pytest.mark.parametrize("pair", TOGETHER, ids=lambda pair: pair[1][:40])
def test_a_typo_or_a_reordering_does_not(pair, effort, allow_known_mistake):
    allow_known_mistake(effort, pair[1])
    assert groups_of(pair) == groups_of([*pair, *DISTINCT[:3]]) == [[0, 1]]


@pytest.mark.parametrize("pair", EQUIVALENT, ids=lambda pair: pair[1][:40])
def test_standard_effort_merges_what_each_implies(pair, standard):
    assert groups_of(pair) == groups_of([*pair, *DISTINCT[:3]]) == [[0, 1]]


def test_in_a_list_with_short_items_the_model_reads_where_long_near_copies_differ(standard):
    text = LONG.format("repair", "ten", 2027) + " Engineers will report their progress at public meetings. {} a crane."
    assert groups_of([text.format("Buy"), text.format("Purchase"), *DISTINCT]) == [[0, 1]]
    assert groups_of([text.format("Buy"), text.format("Paint"), *DISTINCT]) == []


def test_a_vague_item_does_not_bridge_two_that_differ(effort):
    items = ["Cap the yearly rent increases", "Cap yearly rent increases at 3%", "Cap yearly rent increases at 8%"]
    assert not any({1, 2} <= set(group) for group in groups_of(items))


@pytest.mark.parametrize("copy", ["Add a night bus on route {}.", "Add a nigth bus on route {}"])
def test_copies_are_found_among_items_that_differ_only_by_a_number(copy, effort):
    items = [wording.format(number) for number in range(60) for wording in ("Add a night bus on route {}", copy)]
    assert groups_of(items) == [[first, first + 1] for first in range(0, 120, 2)]


def test_long_duplicates_may_differ_in_the_numbers_that_they_quote(effort):
    one = "Bake all bread in a central kitchen and deliver it to the shops by van each morning, saving 15% on labour."
    other = "One central kitchen supplies every shop with bread through morning van deliveries, and waste falls 30%."
    assert groups_of([one, other, *DISTINCT]) == []
    reasons = (
        "The ovens in the shops are old, and each needs a baker of its own from four o'clock. The space that they free "
        "could hold more tables for customers.",
        "Every shop now keeps its own ageing oven and an early baker to run it. Without those ovens there would be "
        "room for customers to sit down at tables.",
    )
    items = [f"Central kitchen\n{text} {why}" for text, why in zip((one, other), reasons, strict=True)]
    assert groups_of([*items, *DISTINCT]) == [[0, 1]]


def test_words_dropped_at_different_places_are_no_replacement():
    text = LONG.format("repair", "ten", 2027) + " Engineers will report progress to residents at public meetings."
    assert groups_of([text.replace("independent ", ""), text.replace("public ", "")]) == [[0, 1]]
    assert groups_of([text, text.replace("residents", "investors")]) == []


def test_only_a_copy_has_a_similarity_of_1():
    text = LONG.format("repair", "ten", 2027)
    decisions = deduplicate([text, f"{text}  ", text.lower(), *DISTINCT], survivor="first").decisions
    assert decisions[1].similarity == 1 > decisions[2].similarity > 0.9


def test_the_claim_with_more_facts_survives(effort):
    claims = ["`close` flushes pending messages.", "`close` flushes pending messages and waits for handlers."]
    result = deduplicate([*claims, *DISTINCT], preset="claims")
    assert (result.decisions[0].absorbed_into, result.decisions[0].reason) == ("1", "subset")


def test_justifications_say_what_was_seen():
    decisions = deduplicate(["Cap rents at 3%", "Cap rents at 8%", "cap rents at 3%!"]).decisions
    assert "“3”" in decisions[1].justification and "“8”" in decisions[1].justification
    assert "nearly the same words" in decisions[2].justification
    assert {decision.priority_source for decision in decisions[:2]} == {"heuristic"}


class Bilingual(Embeddings):
    """Knows one translation, and crowds every text into a narrow cone, as some real models do."""

    def embed_documents(self, texts):
        vectors = WordLlama().encode([text.replace("修理港口围墙", DISTINCT[0]) for text in texts])
        return np.hstack([vectors, np.full((len(texts), 1), 2.0)]).tolist()

    def embed_query(self, text):
        raise NotImplementedError


def test_any_embeddings_can_replace_the_default():
    items = [*DISTINCT[:3], "修理港口围墙"]
    assert (groups_of(items), groups_of(items, embeddings=Bilingual())) == ([], [[0, 3]])
