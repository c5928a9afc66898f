"""Each part of the evidence by itself, and the promise that answers are stable."""

import random

import numpy as np
import pytest

from evals.hard_cases import faults_in
from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.lists import invented
from twopass import Pool, deduplicate, find_contradictions
from twopass.evaluation.suites import load_cases
from twopass.evidence import index
from twopass.evidence.neural.catalogue import MINILM
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import SentenceEncoder
from twopass.evidence.vectors import unit
from twopass.files import read_json
from twopass.review import apply_plan, plan_of


def groups_in(result):
    return {frozenset((survivor, *members)) for survivor, members in result.groups().items()}


@pytest.mark.parametrize("most_compared", [10**9, 0], ids=["exact", "approximate"])
def test_a_search_finds_each_querys_twin_first(monkeypatch, most_compared):
    monkeypatch.setattr(index, "_MOST_PAIRS_COMPARED", most_compared)
    chance = np.random.default_rng(0)
    vectors = unit(chance.standard_normal((2_000, 32), np.float32))
    found = index.nearest(unit(vectors + 0.02 * chance.standard_normal(vectors.shape, np.float32)), vectors, 3)
    assert (found.shape, found[:, 0].tolist()) == ((2_000, 3), list(range(2_000)))


def test_the_encoder_gives_what_pytorch_gives(models):
    """The expected number is from transformers, on the same files."""
    encoder = SentenceEncoder(MINILM, folder_of(MINILM, None, 0))
    one, other, empty = encoder.encode(["Run a night bus", "Keep the buses going after midnight", ""])
    assert (one @ other, empty.any()) == (pytest.approx(0.658, abs=0.02), False)


def absorptions(items, **settings):
    decisions = deduplicate(items, **settings).decisions
    return [(items[int(d.id)], items[int(d.absorbed_into)], d.reason) for d in decisions if d.absorbed_into]


def test_a_claim_goes_into_one_that_adds_a_clause(standard):
    items = ["The museum opens on Sundays and charges no fee", "The museum opens on Sundays", *DISTINCT[:4]]
    assert absorptions(items, preset="claims") == [(items[1], items[0], "subset")]


@pytest.mark.parametrize(
    "pair",
    [
        ("Plant trees", "Plant trees and install benches"),
        ("Extend library hours", "Cut late fees and extend library hours"),
        ("Add dark mode", "Add a dark mode & larger fonts"),
    ],
)
def test_an_idea_with_a_second_point_stays_apart(effort, pair):
    assert absorptions([*pair, "Fund a choir"]) == absorptions([*pair[::-1], "Fund a choir"]) == []


@pytest.mark.parametrize(
    ("narrow", "broad"), [("Plant trees in parks", "Plant trees"), ("Add a night bus", "Add a bus")]
)
def test_an_idea_with_a_detail_goes_into_the_broader(effort, narrow, broad):
    for pair in ([narrow, broad], [broad, narrow]):
        assert absorptions([*pair, "Fund a choir"]) == [(narrow, broad, "subset")]


def test_a_higher_min_score_turns_a_merge_into_a_suggestion(standard):
    items = ["Plant trees on the high street", "Line the high street with trees", *DISTINCT[:3]]
    similarity = deduplicate(items).decisions[1].similarity
    result = deduplicate(items, min_score=similarity + 0.002)
    assert (result.groups(), result.suggestions[0].ids) == ({}, ("0", "1"))


def test_no_min_score_overrules_the_reader(standard):
    assert deduplicate(["Raise the parking fee", "Lower the parking fee"], min_score=0.001).groups() == {}


def test_opposites_do_not_share_a_survivor_across_a_pools_adds(standard):
    with Pool() as pool:
        for verb in ("Change", "Raise", "Lower"):
            pool.add([f"{verb} the parking fee"])
        raised, lowered = pool.result().decisions[1:]
    assert raised.home != lowered.home


def test_long_items_are_read_to_their_end(standard):
    opening = " ".join(f"{text.lower()}," for text in DISTINCT * 3)
    one, other = (f"The committee agreed to {opening} and to {verb} the old school" for verb in ("reopen", "demolish"))
    assert deduplicate([one, other], preset="claims").groups() == deduplicate([one, other]).groups() == {}
    assert deduplicate([one, f"{one}."]).groups() == {"0": ["1"]}


def test_the_reader_finds_opposites(standard):
    found = find_contradictions(["Raise the parking fee downtown.", DISTINCT[0], "Lower the parking fee downtown."])
    assert [pair.ids for pair in found.pairs] == [("0", "2")]


def test_the_reader_finds_that_two_homes_conflict(standard):
    found = find_contradictions(["Lives in Munich", "Likes jazz", "Lives in Berlin", "Likes folk"])
    assert [pair.ids for pair in found.pairs] == [("0", "2")]


def test_the_reader_finds_a_contradiction_in_other_words(standard):
    found = find_contradictions(
        ["The bakery bread contains gluten.", DISTINCT[0], "Bread from the bakery is gluten-free."]
    )
    assert [pair.ids for pair in found.pairs] == [("0", "2")]


def test_order_changes_no_group(effort):
    items = load_cases(only="suggestion-box")[0].inputs["items"]
    first = deduplicate(items)
    assert len(groups_in(first)) >= 3
    assert groups_in(deduplicate(random.Random(0).sample(items, len(items)))) == groups_in(first)
    assert deduplicate(first.survivors).groups() == {}


@pytest.mark.parametrize("with_against", [False, True])
def test_every_rewriting_in_other_case_or_punctuation_merges(with_against):
    texts = [f"Send van {number} to the {text.split()[-1]}, at 5 mph" for number in range(70) for text in DISTINCT]
    changes = (str.upper, str.lower, str.title, "{}.".format, lambda text: text.replace(",", "") + "!")
    copies = [changes[number % 5](text) for number, text in enumerate(texts)]
    result = deduplicate(copies, against=texts) if with_against else deduplicate([*texts, *copies])
    prefix = "accepted:" * with_against
    assert [d.absorbed_into for d in result.decisions[-700:]] == [f"{prefix}{number}" for number in range(700)]


def test_very_long_unspaced_texts_are_compared():
    chance = random.Random(0)
    one, other = ("".join(chr(0x4E00 + chance.randrange(3_000)) for _ in range(20_000)) for _ in range(2))
    assert deduplicate([one, other, one[:-500]]).rewrite("012") in (["0", "1"], ["2", "1"])


def test_a_reason_has_one_score_and_words_from_both():
    decision = next(d for d in deduplicate(**invented(3).inputs).decisions if d.absorbed_into)
    assert decision.justification.startswith(f"Score {int(decision.similarity * 100) / 100:.2f}: both have “")


def test_suggestions_are_near_misses_that_nobody_has_refused():
    items = ["Buy a new fire engine", *DISTINCT, "Purchase a new fire engine", "Cap rents at 3%", "Cap rents at 8%"]
    result = deduplicate(items)
    assert [each.ids for each in result.suggestions] == [("0", "11")]
    assert "“purchase”" in result.suggestions[0].reason
    assert deduplicate(items, corrections={"keep_apart": [["0", "11"]]}).suggestions == []
    lines = [line for line in plan_of(result).splitlines() if not line.startswith("KEEP     11 ")]
    assert apply_plan(result, "\n".join([*lines, "RETRACT 11"])).suggestions == []


@needs_shared
def test_hard_cases(standard):
    cases = read_json(SHARED / "hard-cases.json")
    wrong, missed = np.sum([faults_in(case, "standard") for case in cases], axis=0)
    assert wrong <= 0.03 * len(cases)
    assert missed <= 0.2 * sum(bool(case["groups"]) for case in cases)


@needs_shared
def test_levers_of_different_plans_stay_apart(standard):
    """Most plans have a lever for funding and one for technology, under much the same heading."""
    plans = [case for case in load_cases([SHARED / "lists"]) if case.name.startswith("levers15")]
    plan_of_lever = [plan.name for plan in plans for _ in plan.contents]
    levers = [content["fields"] for plan in plans for content in plan.contents]
    absorbed = deduplicate(levers).redirects().items()
    across = sum(plan_of_lever[int(lever)] != plan_of_lever[int(home)] for lever, home in absorbed)
    assert across <= 0.02 * len(levers)
    assert len(absorbed) >= 0.4 * len(levers)
