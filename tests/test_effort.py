"""Where the models come from, and what happens without them."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from scripts import onnx_graphs
from tests.support.data import DISTINCT
from tests.support.promises import kinds
from twopass import InputError, Pool, build_graph, deduplicate
from twopass.evaluation.scoring import count
from twopass.evaluation.suites import load_cases
from twopass.evaluation.trials import SystemOutput
from twopass.evidence.neural import hub
from twopass.evidence.neural.catalogue import ENCODER, ENGLISH_READER, MULTILINGUAL_READER

ITEMS = DISTINCT[:3]
THREAD = {"configurable": {"thread_id": "twopass"}}


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """The tests' environment forbids the hub, and this folder has no model."""
    monkeypatch.delenv("TWOPASS_EFFORT")
    monkeypatch.setenv("TWOPASS_MODELS_DIR", str(tmp_path / "empty"))


def test_the_default_catches_more_than_fast_and_names_its_models(standard):
    (case,) = load_cases(only="bakery")
    default, fast = deduplicate(**case.inputs), deduplicate(**case.inputs, effort="fast")
    right, fewer = (count(case, SystemOutput.of(result).rows)["right_pairs"] for result in (default, fast))
    assert right > fewer
    assert (default.effort, default.models[1:], kinds(default, "note")) == (
        "standard",
        [ENCODER.name, ENGLISH_READER.name],
        set(),
    )
    assert (fast.effort, fast.models, kinds(fast, "note")) == ("fast", default.models[:1], set())


def test_a_list_in_another_language_gets_the_multilingual_reader(standard):
    result = deduplicate(
        ["Der Server fällt häufig aus", "Es gibt oft Ausfälle des Servers", "Die Kantine ist zu teuer"]
    )
    assert (result.groups(), result.models[-1]) == ({"0": ["1"]}, MULTILINGUAL_READER.name)


def test_offline_an_unset_effort_falls_back_and_says_so(offline, caplog):
    result = deduplicate(ITEMS)
    assert (result.status, result.effort, kinds(result, "note")) == ("ok", "fast", {"effort_fallback"})
    assert "effort_fallback" in caplog.text


def test_offline_standard_is_refused(offline):
    with pytest.raises(InputError, match=f"standard effort needs its models: {ENCODER.name}"):
        deduplicate(ITEMS, effort="standard")


def test_offline_only_nearly_the_same_words_merge_and_the_rest_is_suggested(offline):
    items = ["Plant street trees", "Plant trees on the streets", "Run a bus to the hospital at night"]
    items += ["A night bus service for the hospital is needed", *DISTINCT[:2]]
    result = deduplicate(items)
    assert (result.groups(), result.suggestions[0].ids) == ({"0": ["1"]}, ("2", "3"))
    assert len(deduplicate(items, effort="fast").groups()) == 2


def test_a_pool_that_was_made_offline_gains_the_reader(standard, tmp_path):
    with Pool(tmp_path / "pool.db", models_dir=tmp_path / "empty") as pool:
        assert pool.add(["Buy a new fire engine", *DISTINCT[:2]]).effort == "fast"
    with Pool(tmp_path / "pool.db") as pool:
        result = pool.add(["Purchase a new fire engine"])
    assert (result.effort, result.survivors) == ("standard", [])


def test_without_the_multilingual_reader_its_pairs_are_compared_by_words(standard, tmp_path):
    for model in (ENCODER, ENGLISH_READER):
        (tmp_path / model.name.partition("/")[2]).symlink_to(hub.folder_of(model, None, 0))
    result = deduplicate(["Der Server fällt häufig aus", "Es gibt oft Ausfälle des Servers"], models_dir=tmp_path)
    assert (result.groups(), len(result.suggestions), kinds(result, "note")) == ({}, 1, {"effort_fallback"})


def test_a_single_item_needs_no_model(offline):
    result = deduplicate(ITEMS[:1], effort="standard")
    assert (result.effort, len(result.models), kinds(result, "note")) == ("standard", 1, set())


def test_models_come_from_a_folder_that_the_user_names(standard, tmp_path):
    for model in (ENCODER, ENGLISH_READER):
        (tmp_path / model.name.partition("/")[2]).symlink_to(hub.folder_of(model, None, 0))
    assert deduplicate(ITEMS, effort="standard", models_dir=tmp_path) == deduplicate(ITEMS)


def test_a_resumed_run_keeps_the_effort_that_it_began_with(standard):
    saver = InMemorySaver()
    build_graph(effort="fast", checkpointer=saver).invoke({"items": ITEMS}, THREAD, interrupt_after=["prepare"])
    with pytest.raises(InputError, match="different effort"):
        deduplicate(ITEMS, effort="standard", checkpointer=saver)
    result = deduplicate(ITEMS, checkpointer=saver)
    assert (result.effort, result.survivors) == ("fast", ITEMS)


def test_the_shipped_graphs_are_those_of_the_script():
    assert {path.name: path.read_bytes() for path in onnx_graphs.FOLDER.iterdir()} == onnx_graphs.graphs()
