"""Each part of the evidence by itself, and the promise that answers are stable."""

import random

import numpy as np
import pytest

from evals.hard_cases import faults_in
from tests.support.data import DISTINCT, SHARED, needs_shared
from tests.support.lists import invented, similarity_of
from tests.support.promises import fates, kinds
from twopass import deduplicate, find_contradictions
from twopass.evaluation.suites import load_cases
from twopass.evidence import entailment_scorer
from twopass.evidence.clustering import Clustering
from twopass.evidence.index import CellIndex, ExactIndex
from twopass.evidence.neural.catalogue import ENGLISH, ENTAILMENT
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.pairs import Evidence
from twopass.evidence.toolkit import toolkit_of
from twopass.evidence.vectors import unit
from twopass.evidence.word_scorer import WordScorer
from twopass.files import read_json
from twopass.review import apply_plan, plan_of


def groups_in(result):
    return {frozenset((survivor, *members)) for survivor, members in result.groups().items()}


@pytest.mark.parametrize("index", [ExactIndex, CellIndex])
def test_an_index_finds_what_was_added_in_parts(index):
    chance, built = np.random.default_rng(0), index()
    vectors = unit(chance.standard_normal((2_000, 32), np.float32))
    for part in np.split(vectors, 2):
        built.add(part)
    found = built.nearest(unit(vectors + 0.02 * chance.standard_normal(vectors.shape, np.float32)), 3)
    assert (found.shape, found[:, 0].tolist()) == ((2_000, 3), list(range(2_000)))


def test_cells_that_are_themselves_searched_by_cells_find_the_twins():
    chance, built = np.random.default_rng(0), CellIndex(cell_size=5)
    topics = chance.standard_normal((100, 32), np.float32)
    vectors = np.repeat(topics, 60, axis=0) + 0.7 * chance.standard_normal((6_000, 32), np.float32)
    built.add(both := unit(np.vstack([vectors, vectors + 0.1 * chance.standard_normal(vectors.shape, np.float32)])))
    assert np.mean(built.nearest(both, 2)[:6_000, 1] == np.arange(6_000, 12_000)) > 0.99


def test_cells_trained_on_a_growing_sample_find_as_many_neighbours(monkeypatch):
    chance, exact, by_cells = np.random.default_rng(0), ExactIndex(), CellIndex(cell_size=50)
    topics = chance.standard_normal((60, 32), np.float32)[chance.integers(60, size=(2, 8_000))].sum(axis=0)
    exact.add(vectors := unit(topics + chance.standard_normal(topics.shape, np.float32)))
    by_cells.add(vectors)
    closest = exact.nearest(vectors, 2)[:, 1]

    def share_found(**training):
        for name, value in training.items():
            monkeypatch.setattr(f"twopass.evidence.index.{name}", value)
        return np.mean(by_cells.nearest(vectors, 2)[:, 1] == closest)

    on_all, on_parts, untrained = share_found(), share_found(_SMALL_SAMPLE=0), share_found(_SHARES_OF_SAMPLE=())
    assert on_parts > on_all - 0.01 > untrained


def test_the_networks_give_what_pytorch_gives(models):
    """The expected numbers are from transformers, on the same files."""
    toolkit = toolkit_of({model: folder_of(model, None, 0) for model in (ENGLISH, ENTAILMENT)})
    one, other, empty = toolkit.sentences.encode(["Run a night bus", "Keep the buses going after midnight", ""])
    assert (one @ other, empty.any()) == (pytest.approx(0.658, abs=1e-3), False)
    read = toolkit.entailment.read([("A night bus runs", "A bus runs"), ("A bus runs", "No bus runs on any day")])
    assert read == pytest.approx(np.array([[0.0003, 0.9791], [0.9987, 0.0001]]), abs=1e-3)


def test_a_scorer_says_which_covers_which_and_what_conflicts():
    similarity = similarity_of(["Add a bus", "Add a night bus", "Cap rents at 3%", "Cap rents at 8%"])
    narrower, other_number = WordScorer(similarity.encoded, "ideas").score([(0, 1), (2, 3)], similarity)
    assert (narrower.first_is_broader, narrower.conflict, other_number.same, other_number.conflict) == (True, 0, 0, 1)


def test_clustering_takes_any_scorer():
    class Refusing:
        def score(self, pairs, similarity, *, exploring=False):
            return [Evidence(0.0 if 2 in pair else 0.9) for pair in pairs]

    clustering = Clustering(similarity_of(["Add a bus", "Add a night bus", "Add the night buses"]), Refusing())
    assert sorted(sorted([leader, *members]) for leader, members in clustering.clusters.items()) == [[0, 1], [2]]


def absorptions(items, **settings):
    decisions = deduplicate(items, **settings).decisions
    return [(items[int(d.id)], items[int(d.absorbed_into)], d.reason) for d in decisions if d.absorbed_into]


@pytest.mark.parametrize("preset", ["ideas", "claims"])
def test_a_statement_goes_into_one_that_adds_a_clause(standard, preset):
    items = ["The museum opens on Sundays and charges no fee", "The museum opens on Sundays", *DISTINCT[:4]]
    assert absorptions(items, preset=preset) == [(items[1], items[0], "subset")]


@pytest.mark.parametrize(
    ("covered", "covering"),
    [
        ("Plant trees", "Plant trees and install benches"),
        ("Extend library hours", "Cut late fees and extend library hours"),
        ("Add bike lanes", "Add bus and bike lanes"),
        ("Add dark mode", "Add a dark mode & larger fonts"),
        ("Plant trees in parks and streets", "Plant trees"),
        ("Add a night bus", "Add a bus"),
    ],
)
def test_added_words_narrow_an_idea_unless_they_join_something_on(effort, covered, covering):
    for pair in ([covered, covering], [covering, covered]):
        assert absorptions([*pair, "Fund a choir"]) == [(covered, covering, "subset")]


def test_entailment_finds_a_contradiction_in_other_words(standard):
    found = find_contradictions(
        ["The bakery bread contains gluten.", DISTINCT[0], "Bread from the bakery is gluten-free."]
    )
    assert [pair.ids for pair in found.pairs] == [("0", "2")]


def test_a_pair_that_the_model_could_not_read_is_not_merged(standard, monkeypatch):
    monkeypatch.setattr(entailment_scorer, "_TOKENS", (0, 0, 0, 0))
    result = deduplicate(["Buy a new fire engine", "Purchase a new fire engine for the town", "buy a new fire engine."])
    assert (fates(result), kinds(result, "note")) == ({"0": "keep", "1": "keep", "2": "0"}, {"unchecked_pairs"})


def test_order_changes_no_group(effort):
    items = load_cases(only="suggestion-box")[0].inputs["items"]
    first = deduplicate(items)
    assert len(groups_in(first)) >= 3
    assert groups_in(deduplicate(random.Random(0).sample(items, len(items)))) == groups_in(first)
    assert deduplicate(first.survivors).groups() == {}


@pytest.mark.parametrize("with_against", [False, True])
def test_every_copy_but_for_case_and_punctuation_merges(with_against):
    texts = [f"Send van {number} to the {text.split()[-1]}, at 5 Gbps" for number in range(70) for text in DISTINCT]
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
    assert [(each.ids, each.score) for each in result.suggestions] == [(("0", "11"), 0.15)]
    assert "“Purchase”" in result.suggestions[0].reason
    assert deduplicate(items, corrections={"keep_apart": [["0", "11"]]}).suggestions == []
    lines = [line for line in plan_of(result).splitlines() if not line.startswith("KEEP     11 ")]
    assert apply_plan(result, "\n".join([*lines, "RETRACT 11"])).suggestions == []


@needs_shared
def test_hard_cases(standard):
    cases = read_json(SHARED / "hard-cases.json")
    wrong, missed = np.sum([faults_in(case, "standard") for case in cases], axis=0)
    assert wrong <= 0.02 * len(cases)
    assert missed <= 0.1 * sum(bool(case["groups"]) for case in cases)
