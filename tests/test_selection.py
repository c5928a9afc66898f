import random
from collections import Counter

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from tests.support.data import DISTINCT
from twopass import InputError, select_diverse, selection

TOPICS = {"harbour": 12, "school": 6, "orchard": 2}
ITEMS = [{"id": f"{topic}-{n}", "text": f"{topic} {n}"} for topic, size in TOPICS.items() for n in range(size)]


class ByTopic(Embeddings):
    """One direction for each topic, and a little noise."""

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        noise = np.random.default_rng(list(text.encode())).normal(0, 0.03, 16)
        return (noise + np.pad([float(topic in text) for topic in TOPICS], (0, 13))).tolist()


def spread(budget, **arguments):
    chosen = select_diverse(ITEMS, budget, embeddings=ByTopic(), **arguments)
    counts = Counter(item["text"].split()[0] for item in chosen)
    return [counts[topic] for topic in TOPICS]


@pytest.mark.parametrize(
    ("budget", "counts"),
    [(1, [1, 0, 0]), (3, [1, 1, 1]), (4, [2, 1, 1]), (5, [2, 2, 1]), (11, [5, 4, 2]), (19, [11, 6, 2])],
)
def test_clusters_share_the_budget_and_spare_slots_go_to_the_largest(budget, counts):
    assert spread(budget, clusters=3) == counts


def test_a_small_topic_is_reached_by_default():
    assert spread(3) == [1, 1, 1]


def test_a_list_too_long_to_link_whole(monkeypatch):
    monkeypatch.setattr(selection, "_LINKED_AT_MOST", 19)
    assert spread(11, clusters=3) == [5, 4, 2]


@pytest.mark.parametrize(
    "items", [DISTINCT, ITEMS, [{"a": text} if n % 2 else {"b": text, "a": "x"} for n, text in enumerate(DISTINCT)]]
)
def test_the_choice_follows_the_seed_and_not_the_order(items):
    chosen = select_diverse(items, 4, seed=7)
    for order in range(4):
        shuffled = random.Random(order).sample(items, len(items))
        assert select_diverse(shuffled, 4, seed=7) == [item for item in shuffled if item in chosen]
    assert any(select_diverse(items, 4, seed=seed) != chosen for seed in range(4))


def test_duplicates_wait_for_their_clusters_other_items():
    assert sorted(select_diverse([DISTINCT[0]] * 9 + DISTINCT[1:3], 3, clusters=1)) == sorted(DISTINCT[:3])
    assert select_diverse([DISTINCT[0]] * 9, 4) == [DISTINCT[0]] * 4


@pytest.mark.parametrize(("budget", "chosen"), [(0, []), (20, ITEMS), (21, ITEMS)])
def test_nothing_is_embedded_or_loaded_when_there_is_no_choice(budget, chosen):
    assert select_diverse(ITEMS, budget, embedding_model="not-a-model") == chosen


def test_a_model_in_the_environment_plays_no_part(monkeypatch):
    monkeypatch.setenv("TWOPASS_MODEL", "needs-a-key")
    assert len(select_diverse(DISTINCT, 2)) == 2


@pytest.mark.parametrize("arguments", [{"budget": -1}, {"budget": 2.5}, {"budget": 2, "clusters": 0}])
def test_bad_counts(arguments):
    with pytest.raises(InputError, match="whole number"):
        select_diverse(DISTINCT, **arguments)
