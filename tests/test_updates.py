"""Whether a newer fact replaces an older one."""

import random

import pytest

from evals.updates import counted
from training import facts
from twopass import effort as effort_module
from twopass.effort import Models
from twopass.evidence.documents import documents_of
from twopass.evidence.matcher import Matcher
from twopass.evidence.merge_rule import MergeRule
from twopass.evidence.neural.catalogue import MULTILINGUAL_READER
from twopass.evidence.neural.hub import Unavailable, folder_of
from twopass.evidence.updates import supersedes
from twopass.models.settings import Settings

UPDATES = [
    ("Lives in Berlin", "Lives in Munich"),
    ("No longer eats meat", "Loves steak"),
    ("Ich wohne jetzt in Leipzig", "Ich wohne in Stuttgart"),
]
BOTH_HOLD = [
    ("Likes jazz", "Likes folk"),
    ("Speaks French", "Speaks German"),
    ("Her sister lives in Berlin", "Lives in Munich"),
    ("Ran a marathon in 2023", "Ran a marathon in 2022"),
    ("Lives in Berlin", "Lives in Munich and has two children"),
    ("Lives in Berlin", "Lives in Berlin"),
    ("Ich spiele gern Gitarre", "Ich spiele gern Fußball"),
]


def decided(pairs, scopes=("", "")):
    """Each pair is a newer text and an older one."""
    contents = [
        {"id": f"{number}.{side}", "fields": {"text": text}, "scope": scopes[side]}
        for number, pair in enumerate(pairs)
        for side, text in enumerate(pair)
    ]
    models = Models(Settings.of())
    toolkit = models.toolkit(models.effort())
    matcher = Matcher([each["id"] for each in contents], documents_of(contents), toolkit, MergeRule("ideas", 0.4))
    return supersedes(matcher, [(f"{number}.0", f"{number}.1") for number in range(len(pairs))])


def test_an_update_replaces_the_older_fact(standard):
    assert decided(UPDATES) == [True] * len(UPDATES)


def test_a_fact_that_still_holds_stays(effort):
    assert decided(BOTH_HOLD) == [False] * len(BOTH_HOLD)


def test_with_no_trained_reader_only_a_denial_replaces():
    assert decided([("Is not a vegetarian", "Is a vegetarian"), *UPDATES]) == [True, False, False, False]


def test_a_missing_multilingual_model_leaves_other_languages_to_denials(standard, monkeypatch):
    def without_it(model, *arguments):
        if model == MULTILINGUAL_READER:
            raise Unavailable("it is not on this machine")
        return folder_of(model, *arguments)

    monkeypatch.setattr(effort_module, "folder_of", without_it)
    denial = "Ich wohne nicht in Stuttgart", "Ich wohne in Stuttgart"
    assert decided([*UPDATES, denial]) == [True, True, False, True]


def test_nothing_is_replaced_across_scopes(effort):
    denial = [("Is not a vegetarian", "Is a vegetarian")]
    assert (decided(denial), decided(denial, scopes=("ann", "bob"))) == ([True], [False])


def test_a_long_note_is_not_retired_for_its_opening(standard):
    note = "Lives in Munich. " + " ".join(f"Has read volume {number} of the encyclopedia." for number in range(20))
    assert decided([("Lives in Berlin", note)]) == [False]


def test_no_pairs(effort):
    assert decided([]) == []


@pytest.mark.parametrize(
    ("newer", "older", "labels"),
    [
        ("c", "a", {True}),
        ("a", "c", {True}),
        ("d", "b", {True}),
        ("a", "d", set()),
        ("a", "b", {False}),
        ("e", "d", {False}),
    ],
)
def test_the_marks_of_the_training_text(newer, older, labels):
    found = facts.examples([facts.Topic("# en: letters", "a | b ~ c > d", ["e"])], random.Random(0))
    assert {each.replaces for each in found if (each.newer[0], each.older[0]) == (newer, older)} == labels


def test_a_fact_retired_before_its_update_came_counts_as_a_true_one():
    sequence = {"facts": list("abcdef"), "retires": [[4, 0], [5, 1]]}
    assert counted(sequence, {0: 4, 1: 3, 2: 5}) == {"outdated": 2, "caught": 1, "true": 4, "wrong": 2}
