"""From pairs to groups: the linkage, the table of checked pairs, and the odds that a crowded list needs."""

import random
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from tests.support.lists import WORDS, homes, invented, similarity_of
from twopass import deduplicate
from twopass.evidence import clustering, leads, proposals
from twopass.evidence.checked import Checked, Table
from twopass.evidence.leads import Leads
from twopass.evidence.linkage import count_joins, linked_groups
from twopass.evidence.pairs import Evidence, sides_of


@pytest.mark.parametrize("seed", range(10))
def test_the_linkage_is_scipys(seed):
    blocks = np.random.default_rng(seed).random((3, 40 * 39 // 2)) ** [[4], [3], [8]]
    trees = (linkage(1 - scores, "average") for scores in blocks)
    labels = [(block, label) for block, tree in enumerate(trees) for label in fcluster(tree, 0.7, "distance")]
    found = linked_groups(np.array(list(map(squareform, blocks))), 0.3).tolist()
    assert found == [labels.index(label) for label in labels] != list(range(120))


@pytest.mark.parametrize(("powers", "dense"), [([2, 12, 3], 2), ([2, 3], 2), ([12], 0)])
def test_dense_blocks_go_to_scipy_and_get_the_same_groups(monkeypatch, powers, dense):
    monkeypatch.setattr(hierarchy, "linkage", spy := Mock(wraps=linkage))
    pairs = np.random.default_rng(0).random((len(powers), 200 * 199 // 2), np.float32) ** np.c_[powers]
    scores = np.pad(list(map(squareform, pairs)), [(0, 0), (0, 5), (0, 5)])
    in_steps = linked_groups(scores, 0.3)
    assert not spy.called
    assert linked_groups(scores, 0.3, repays_import=True).tolist() == in_steps.tolist()
    assert spy.call_count == dense
    assert 6 * len(powers) < len(set(in_steps)) < 150 * len(powers)


def test_a_list_that_repays_the_import_gets_the_same_decisions(monkeypatch):
    monkeypatch.setattr(hierarchy, "linkage", spy := Mock(wraps=linkage))
    chance = random.Random(0)
    texts = [
        " ".join(word for word in idea if chance.random() > 0.2)
        for idea in [chance.sample(WORDS, 60) for _ in range(2)]
        for _ in range(110)
    ]
    in_steps = deduplicate(texts, effort="fast").redirects()
    assert not spy.called
    monkeypatch.setattr(proposals, "_ROWS_THAT_REPAY_SCIPY", len(texts))
    assert deduplicate(texts, effort="fast").redirects() == in_steps
    assert spy.called


@pytest.mark.parametrize("pairs_a_stack", [2_000, 200_000])
def test_blocks_in_a_stack_get_the_proposals_that_each_gets_alone(monkeypatch, pairs_a_stack):
    monkeypatch.setattr(proposals, "_PAIRS_A_STACK", pairs_a_stack)
    chance = np.random.default_rng(0)
    similarity = similarity_of([item["text"] for item in invented(8, size=12).inputs["items"]])
    similarity.encoded.is_fixed[::5] = True
    blocks, followers = np.split(chance.permutation(96), [2, 22, 52]), chance.integers(3, size=96)
    rows, others = np.triu_indices(96, 1)
    checked = Table(rows, others, chance.random(len(rows), np.float32), chance.random(len(rows)))
    checked = checked.where(chance.random(len(rows)) < 0.2)

    def proposed(blocks):
        found = proposals.proposals(list(map(np.sort, blocks)), similarity, checked, followers)
        return set(zip(found.members, found.groups, found.leaders, strict=True))

    assert proposed(blocks) == set().union(*(proposed([block]) for block in blocks))
    assert len(proposed(blocks)) > 60


def test_in_a_long_list_a_wording_without_a_figure_takes_in_only_one_figure(monkeypatch):
    monkeypatch.setattr(leads, "WHOLE_LIST", 100)
    chance = random.Random(0)
    ideas = [chance.sample(WORDS, 12) for _ in range(40)]
    figures = [f"{' '.join(idea)} for {years} years" for idea in ideas for years in chance.sample(range(2, 99), 5)]
    result = deduplicate(figures + [" ".join(idea[:8]) for idea in ideas], effort="fast")
    assert len({decision.home for decision in result.decisions[: len(figures)]}) == len(figures)
    assert len(result.survivors) == len(figures)


@pytest.mark.parametrize("rows", [1, 2, 3, 50])
def test_equal_scores_form_whole_groups(rows):
    kinds = np.arange(rows) % 3
    assert linked_groups(0.9 * (kinds[None, :, None] == kinds), 0.3).tolist() == kinds.tolist()


@pytest.mark.parametrize("pairs", [0, 1, 30, 100, 400])
def test_joins_are_counted_as_scipy_counts_components(pairs):
    a, b = np.random.default_rng(pairs).integers(200, size=(2, pairs))
    components, _ = connected_components(sparse.coo_array((np.ones(pairs), (a, b)), (200, 200)), directed=False)
    assert count_joins(a, b) == 200 - components


def test_a_checked_pair_is_found_from_either_side():
    checked, broader, equal = Checked(), Evidence(0.75, 1, 0), Evidence(0.5)
    checked.add(*sides_of([(4, 7)]), [broader])
    checked.add(*sides_of([(0, 1)]), [equal])
    assert checked.lacks(*sides_of([(7, 4), (0, 1), (0, 0), (4, 8)])).tolist() == [False, False, True, True]
    table, found = checked.between(*sides_of([(7, 4), (1, 0), (4, 7)]))
    assert list(found) == [Evidence(0.75, 0, 1), equal, broader]
    assert [column.tolist() for column in table] == [[7, 1, 4], [4, 0, 7], [0.75, 0.5, 0.75], [-1, 0, 1]]


def worth_of_a_likely_pair(texts, *, by_ideas):
    found = Leads(similarity_of(texts))
    if by_ideas:
        found.discount_by_ideas()
    return found.similarity.discounted_pair(0.9, 0, 1)


def test_more_wordings_of_the_same_ideas_raise_no_odds(monkeypatch):
    monkeypatch.setattr(leads, "WHOLE_LIST", 100)
    texts = [item["text"] for item in invented(150, size=4, words=60).inputs["items"]]
    alone = worth_of_a_likely_pair(texts[:150], by_ideas=False)
    assert worth_of_a_likely_pair(texts, by_ideas=True) == pytest.approx(alone, abs=0.01)
    assert worth_of_a_likely_pair(texts, by_ideas=False) < alone - 0.2


def test_a_chain_of_near_copies_does_not_count_as_one_idea(monkeypatch):
    monkeypatch.setattr(leads, "WHOLE_LIST", 100)
    words = random.Random(0).sample(WORDS, 1_500)
    chain = [" ".join(words[start : start + 60]) for start in range(1_400)]
    assert worth_of_a_likely_pair(chain, by_ideas=True) == worth_of_a_likely_pair(chain[:200], by_ideas=False)


def test_a_crowded_list_keeps_one_item_of_each_idea(monkeypatch):
    monkeypatch.setattr(leads, "WHOLE_LIST", 100)
    monkeypatch.setattr(clustering, "_CROWDED", 400)
    assert homes(deduplicate(**invented(150, size=4, words=60).inputs, effort="fast")) == list(range(150))


def test_a_crowded_list_that_soon_gets_short_is_judged_to_the_end(monkeypatch):
    chance, words = random.Random(0), WORDS[::400]
    wordings = [" ".join(word for word in words if chance.random() > 0.2) for _ in range(1_000)]
    uncrowded = deduplicate(wordings, effort="fast").survivors
    monkeypatch.setattr(clustering, "_CROWDED", 400)
    monkeypatch.setattr(clustering, "_ROUNDS_IF_CROWDED", 1)
    assert deduplicate(wordings, effort="fast").survivors == uncrowded
